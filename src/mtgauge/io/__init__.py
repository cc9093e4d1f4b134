"""Understanding input in four stages: decode, parse, bind and join. It knows no feature."""
