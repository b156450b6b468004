"""Results: as columns for storage, and as the documents and tables that users fetch."""
