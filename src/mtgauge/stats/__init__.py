"""Statistics that know only arrays."""
