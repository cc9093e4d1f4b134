"""Running published models. `files` and `cache` work without PyTorch, and the rest imports it."""
