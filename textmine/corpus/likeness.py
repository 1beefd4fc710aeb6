"""Which reader wins where several could read a file: the one whose marks prove most."""

NOT_AT_ALL = 0
ANY_TEXT = 10
LINES = 15
TABLE = 20
ARTICLES = 25
ANNIF = 30
FASTTEXT = 40
JSON = 50
ANNOTATIONS = 60

LINE_START = 1000
"""How many characters of a line are searched for marks."""
