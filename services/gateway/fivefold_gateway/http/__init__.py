"""What all routes share: the request, errors, server-sent events and the API's descriptions."""
