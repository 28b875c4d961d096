"""What consumers see of a supplier's records once a provision is published, by today's access."""

from collections.abc import Sequence

from datapool.accounts.actors import THE_POOL
from datapool.consumers.grants import standings
from datapool.phrases import Phrase, all_of, say
from datapool.pool import Pool
from datapool.provisions.models import Provision
from datapool.records.model import PUBLIC_PRICE_TYPES
from datapool.reports.labels import word

MAX_NAMES = 10


def audience(pool: Pool, provision: Provision) -> list[Phrase]:
    named = [one for one in standings(pool, THE_POOL, provision.supplier.code) if one.named]
    if not provision.supplier.named_only:
        lines = [say("All consumers see this supplier's records.")]
    elif named:
        lines = [
            say(
                "This supplier's records are visible only to {names}.",
                names=_some([one.name for one in named]),
            )
        ]
    else:
        return [say("No consumer sees this supplier's records: they are for named ones, and none is named.")]

    articles, products = provision.summary.articles.filled.after, provision.summary.products.filled.after
    types = sorted(field.removeprefix("prices.") for field in articles if field.startswith("prices."))
    if public := [word(one) for one in types if one in PUBLIC_PRICE_TYPES]:
        lines.append(say("Public prices: {types}.", types=_some(public)))
    if restricted := [word(one) for one in types if one not in PUBLIC_PRICE_TYPES]:
        granted = _granted([one.name for one in named if one.prices])
        lines.append(say("Restricted prices: {types}. {granted}", types=_some(restricted), granted=granted))
    if count := articles.get("extra", 0) + products.get("extra", 0):
        granted = _granted([one.name for one in named if one.extra])
        lines.append(say("Records with extra values: {count:,}. {granted}", count=count, granted=granted))
    return lines


def _granted(names: Sequence[str]) -> Phrase:
    if not names:
        return say("These are hidden from all consumers.")
    return say("These are granted only to {names}.", names=_some(names))


def _some(names: Sequence[str]) -> str | Phrase:
    if len(names) > MAX_NAMES:
        return say(
            "{names} and {count:,} more", names=", ".join(names[:MAX_NAMES]), count=len(names) - MAX_NAMES
        )
    return all_of([", ".join(names[:-1]), names[-1]] if names[1:] else names)
