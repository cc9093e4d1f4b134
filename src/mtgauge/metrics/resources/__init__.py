"""What only metrics read: WordNet, word lists, networks, parses and frames."""
