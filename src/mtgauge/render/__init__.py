"""Tables as text and as files. It knows no feature."""
