"""What users may ask for, what it will cost, and the shapes of the answers."""
