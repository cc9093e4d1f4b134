"""One file a format of texts. `inputs` puts a command's files together."""
