"""The gateway: HTTP, WebSocket, SSE, accounts and the web pages."""
