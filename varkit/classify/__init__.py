"""Verifiers for place, date and any other label: features, methods, calibration and measures."""
