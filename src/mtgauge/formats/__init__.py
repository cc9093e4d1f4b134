"""One file a format. `inputs` puts the files of a command together."""
