"""Tables in text and in `spreadsheets`: as `rows`, and as a `corpus`."""
