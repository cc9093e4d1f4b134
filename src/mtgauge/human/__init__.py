"""What people said of the systems: rankings, errors, effort and agreement."""
