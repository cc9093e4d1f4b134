"""Understanding input, in four stages. No stage calls a later one, and none knows a feature.

1. Decode: `decoding`, after `detection` has opened the file.
2. Parse into rows of text: `delimited`, `workbook` and `records`; or `lines` and `xml`.
3. Bind columns to roles: `reading` finds the header by the `vocabulary`, and gives a `table`.
4. Join rows to segments: `segments`.
"""
