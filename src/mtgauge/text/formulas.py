"""Keeping text from being taken for a formula by a spreadsheet."""

import re

_FORMULA = re.compile(r"'*\s*[-=+@]")


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before a text that looks like a formula, or like one so guarded."""
    return f"'{text}" if _FORMULA.match(text) else text


def workbook_text(text: str) -> str:
    """Guard only what `plain_text` would change: a workbook's text is never a formula."""
    return spreadsheet_text(text) if text.startswith("'") else text


def plain_text(cell: str) -> str:
    """Remove the apostrophe that `spreadsheet_text` added."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
