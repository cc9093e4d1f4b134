"""One file a format of texts. `files` reads a command's files and puts them together."""
