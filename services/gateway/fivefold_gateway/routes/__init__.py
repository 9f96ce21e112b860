"""The HTTP routes. Each module's `ROUTES` is registered in `http/app.py`."""
