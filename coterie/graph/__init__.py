"""The graph: its type, its readers and its writers."""
