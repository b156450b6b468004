"""One module for each resource. Routes only delegate."""
