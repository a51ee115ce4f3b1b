"""The methods that score a text against labels, beside the default in `learn/ridge.py`."""
