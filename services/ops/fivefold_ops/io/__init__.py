"""What commands print, the files that they read and write, and their child processes."""
