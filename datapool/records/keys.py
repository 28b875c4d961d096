"""The keys of a file's records. An article's is its number, and a product's also names its manufacturer."""

from functools import lru_cache

from stdnum import ean

# White space, to Python: it cannot occur in a cleaned name or number.
SEPARATOR = "\x1f"
BY_ARTICLE = 2 * SEPARATOR
# Keys are indexed, so they must be short.
MAX_MAKER_LENGTH = 200


def product_key(gln: str | None, manufacturer: str | None, number: str | None) -> str | None:
    """Takes cleaned values. It never equals an article's key."""
    return f"{maker_of(gln, manufacturer)}{SEPARATOR}{number}" if number else None


def key_by_article(number: str) -> str:
    """For a product of its own without a number. Only its articles tell which it is."""
    return BY_ARTICLE + number


def number_of(key: str | None) -> str | None:
    """What people know the record by."""
    return key and key.rpartition(SEPARATOR)[2]


@lru_cache(maxsize=4096)
def maker_of(gln: str | None, name: str | None) -> str:
    """A GLN that is not valid names nobody."""
    if gln and len(gln) == 13 and gln.isdecimal() and ean.is_valid(gln):
        return gln
    return (name or "").casefold()[:MAX_MAKER_LENGTH]
