"""Tokenisers, and what they need to know of languages and scripts."""
