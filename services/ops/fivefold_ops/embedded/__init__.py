"""The embedded store: a real Redis or Valkey server, run as a child on a private socket."""
