"""The formats of human judgments, one file each. `reading` tells them apart."""
