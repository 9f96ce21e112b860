"""Invitations: a duel offered to whoever has the link. Read `events`, `state`, then `decide`."""
