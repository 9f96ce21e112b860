"""What every Fivefold process needs: logs, metrics, and a clean way to stop."""
