"""Keeping text from being taken for a formula by a spreadsheet."""

_STARTS = ("=", "+", "-", "@")


def spreadsheet_text(text: str) -> str:
    """With a leading apostrophe if a spreadsheet would take the text for a formula."""
    return f"'{text}" if text.lstrip().startswith(_STARTS) else text


def plain_text(cell: str) -> str:
    """Without the apostrophe that `spreadsheet_text` added."""
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(_STARTS) else cell
