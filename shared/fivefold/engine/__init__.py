"""The event-sourcing engine. It knows no game, and imports no feature.

Its five parts are `streams`, `worker`, `sender`, `subscription` and `schedule`.
"""
