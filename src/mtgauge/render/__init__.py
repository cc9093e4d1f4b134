"""Tables as text, files, DataFrames and figures. It knows no feature."""
