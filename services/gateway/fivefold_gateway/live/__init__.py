"""Live streams, for SSE and WebSockets alike.

A topic reads the store and encodes each change once, however many follow it. Followers pull from
it at their own pace, so nothing is buffered for a slow one.
"""
