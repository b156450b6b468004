"""Everything that is kept in Redis. Each change is one atomic command of the script in `lua/`."""
