"""Builds the API's views from the store, for routes and live streams alike."""
