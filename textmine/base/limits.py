"""The limits on input, all far above real use. Past one, reading stops at once."""

DOCUMENT_CHARACTERS = 50_000_000
UNPACKED_RATIO, UNPACKED_BYTES = 200, 256 << 20
"""A packed file may unpack to the greater of so many times its size and so many bytes."""
RECIPE_CHARACTERS, RECIPE_VALUES, RECIPE_LEVELS = 1_000_000, 100_000, 30
HTML_LEVELS = 10_000
DOCUMENT_BYTES = 500 << 20
"""Of a PDF or a word processor's file."""
MAIL_BYTES = 150 << 20
"""Of one message. Parsing it takes about ten times its size in memory."""
SHEET_CELLS = 4_000_000
"""Up to a sheet's last row and column with a value, or one for each byte of its XML."""
ONTOLOGY_LEVELS = 200
SEARCH_CANDIDATES = 500
UPLOAD_BYTES = 500 << 20
"""Of one file that is dropped on the workbench."""
REQUEST_BYTES, REQUEST_TEXTS = 16 << 20, 10_000


def most_unpacked(size: int) -> int:
    return max(UNPACKED_RATIO * size, UNPACKED_BYTES)


def most_cells(size: int) -> int:
    return max(size, SHEET_CELLS)


TOO_LONG = f"a document or line may have {DOCUMENT_CHARACTERS:,} characters at most. Split it."
TOO_PACKED = (
    f"it unpacks to over {UNPACKED_BYTES >> 20} MB and over {UNPACKED_RATIO} times its size"
)
