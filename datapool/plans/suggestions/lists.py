"""Suggestions for media, categories and features."""

import re
from collections.abc import Iterator

from datapool.plans.model import EACH_VALUE, Assignment, Items
from datapool.plans.suggestions.fields import split_script
from datapool.plans.suggestions.sources import Source, fixed, meaning_so, the_one

_PICTURE = re.compile(r"[^,;|]+\.(jpe?g|png|gif|webp|avif|tiff?|svg)(\?\S*)?", re.IGNORECASE).fullmatch
_FILE = re.compile(r"(https?|ftp)://(?!.*[,;|] ?http)\S+|[^,;|]+\.[a-z]{3,4}", re.IGNORECASE).fullmatch
_PURPOSES = {"picture": "normal", "document": "data_sheet"}


def media_items(sources: list[Source]) -> Iterator[Items]:
    for meaning, purpose in _PURPOSES.items():
        # A plain `URL` is a picture only by its extension.
        found = [
            one
            for one in meaning_so(sources, meaning)
            if (one.texts and one.mostly(_PICTURE) if one.header.vague else one.mostly(_FILE))
        ]
        if any(one.texts for one in found):
            names = [one.name for one in sorted(found, key=lambda one: one.header.number)]
            source = Assignment("source", True, EACH_VALUE if names[1:] else names[0])
            replicate = names if names[1:] else []
            yield Items(
                "media", [source, fixed("purpose", purpose)], replicate=replicate, only_if_filled=True
            )


def category_items(sources: list[Source]) -> Iterator[Items]:
    """Columns are levels if their headers say which lies under which."""
    levels: dict[tuple[bool, int], list[Source]] = {}
    for source in meaning_so(sources, "category", "subcategory"):
        if source.is_a("text") and source.mostly(re.compile(r"[^\W\d]").search):
            levels.setdefault((source.header.meaning == "subcategory", source.header.number), []).append(
                source
            )
    chosen = [the_one(levels[level]) for level in sorted(levels)]
    if chosen and all(chosen):
        assignments = [one.into("names", split_script(one, (">",))) for one in chosen if one]
        for assignment in assignments:
            assignment.accumulate = True
        yield Items("categories", assignments, only_if_filled=True)


def feature_items(sources: list[Source]) -> Iterator[Items]:
    """Of a record set with a row for each ETIM feature."""
    code = the_one([one for one in sources if one.texts and one.mostly(re.compile(r"EF\d{6}").fullmatch)])
    value = the_one(meaning_so(sources, "value"))
    if code and value:
        yield Items("features", [code.into("code"), value.into("values")], only_if_filled=True)
