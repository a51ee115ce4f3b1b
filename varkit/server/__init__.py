"""The review tool: a page in `static`, and the JSON API behind it. Each route is one call of the public API."""
