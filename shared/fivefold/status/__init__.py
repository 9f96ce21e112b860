"""How the store and its workers are doing, for `fivefold status` and for metrics."""
