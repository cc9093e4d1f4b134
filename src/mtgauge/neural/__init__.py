"""Running published models. `files` and `cache` work without PyTorch; the rest imports it."""
