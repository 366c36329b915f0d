"""How much one import takes. Anything larger is refused before it is read."""

MEGABYTE = 1_000_000

FILE_BYTES = 500 * MEGABYTE
UNPACKED_WORKBOOK_BYTES = 1000 * MEGABYTE
ROWS = 5_000_000
COLUMNS = 2_000
SIDES = 100_000
TITLE_LENGTH = 200
