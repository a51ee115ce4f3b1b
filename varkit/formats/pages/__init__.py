"""Transcribed pages: `page_xml` and `alto` read them into `blocks`."""
