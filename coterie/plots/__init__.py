"""Pictures of results. `kinds` says which there are, and `drawing` makes them."""
