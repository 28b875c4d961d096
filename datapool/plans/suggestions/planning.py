"""A plan for each record set that holds articles."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from datapool.formats.tables import Table
from datapool.formats.tables.layout import Layout, RecordSet
from datapool.plans.model import Items, Plan, Rows, TransferPlan
from datapool.plans.suggestions.fields import BY_LANGUAGE, field_offers, number_offers
from datapool.plans.suggestions.headers import mentions
from datapool.plans.suggestions.lists import category_items, feature_items, media_items
from datapool.plans.suggestions.model import Offer, Question, Suggested, adopt
from datapool.plans.suggestions.prices import file_currency, holds_prices, price_offers, scale_of
from datapool.plans.suggestions.sample import Sample
from datapool.plans.suggestions.sources import Source, meaning_so
from datapool.plans.targets import Target, record_targets
from datapool.records.attributes import Attribute

_MAX_FILTER_COLUMNS = 4


def suggest(layout: Layout, tables: Mapping[str, Table], attributes: Iterable[Attribute]) -> Suggested:
    sample = Sample(layout, tables)
    holders = sample.holders
    everything = [source for sources in sample.sources.values() for source in sources]
    language, *further = _languages([source for one in holders for source in sample.with_inherited(one)])
    transfer_plan = TransferPlan(layout, language=language, languages=further)
    transfer_plan.currency = file_currency(everything) or transfer_plan.currency
    targets = record_targets(transfer_plan, "both", attributes)
    questions: list[Question] = []
    for record_set in holders:
        plan = Plan(record_set.name if holders[1:] else "Articles", rows=Rows(record_set.name))
        transfer_plan.plans.append(plan)
        questions += _fill(plan, record_set, sample, transfer_plan, targets)
    return Suggested(transfer_plan, questions)


def _fill(
    plan: Plan, record_set: RecordSet, sample: Sample, transfer_plan: TransferPlan, targets: dict[str, Target]
) -> list[Question]:
    own, sources = sample.sources[record_set.name], sample.with_inherited(record_set)
    offers = list(field_offers(sources, targets, transfer_plan.language))
    if not any(offer.target == "number" for offer in offers):
        offers += number_offers(own, targets["number"])
    is_classified = any(offer.target.startswith("classifications.") for offer in offers)
    offers += price_offers(sources, record_set.name, transfer_plan.currency)
    plan.rows.filter = _heading_filter(own, offers)
    plan.grouped = scale_of(sources) is not None
    lists = [*media_items(sources), *category_items(sources)]
    for child, key in sample.belonging_to(record_set):
        theirs = [source for source in sample.sources[child.name] if source.name != key]
        # Nested rows can also be other products, such as accessories, with their prices and pictures.
        if key or holds_prices(child.name):
            priced = price_offers(theirs, child.name, transfer_plan.currency)
            offers += [_placed(offer, child, key) for offer in priced]
        if key or mentions("media", child.name.rpartition("/")[2]):
            lists += [_in(items, child, key) for items in media_items(theirs)]
        if is_classified:
            lists += [_in(items, child, key) for items in feature_items(theirs)]
    questions = list(_settle(offers, transfer_plan, plan))
    plan.items += lists
    return questions


def _languages(sources: list[Source]) -> list[str]:
    """First that of the headers, unless each text names its own. Then the others that texts name."""
    votes = Counter({"en": 0.1})
    for source in sources:
        votes.update(dict.fromkeys(sorted(source.header.spoken_in), 1 / (len(source.header.spoken_in) or 1)))
    named = [source.header.language for source in meaning_so(sources, *BY_LANGUAGE)]
    main = votes.most_common(1)[0][0]
    if named and None not in named and main not in named:
        main = named[0] or main
    return list(dict.fromkeys([main, *filter(None, named)]))


def _in(items: Items, record_set: RecordSet, key: str | None) -> Items:
    items.rows, items.parent_key = Rows(record_set.name), [key] if key else []
    return items


def _placed(offer: Offer, record_set: RecordSet, key: str | None) -> Offer:
    for items in offer.candidate.items:
        _in(items, record_set, key)
    offer.candidate.column = f"{record_set.name}: {offer.candidate.column}"
    return offer


def _settle(offers: list[Offer], transfer_plan: TransferPlan, plan: Plan) -> Iterator[Question]:
    """Adopts each target's only candidate, and asks about the others."""
    for target in dict.fromkeys(offer.target for offer in offers):
        own = [offer for offer in offers if offer.target == target]
        own = [offer for offer in own if offer.candidate.samples] or own
        lowest = min(offer.rank for offer in own)
        best = [offer for offer in own if offer.rank == lowest]
        if best[1:] or best[0].doubtful:
            yield Question(plan.name, target, best[0].caption, [offer.candidate for offer in best])
        else:
            adopt(transfer_plan, plan.name, best[0].candidate)


def _heading_filter(sources: list[Source], offers: list[Offer]) -> str | None:
    """Between articles, a category's name stands alone in the column of their numbers or of their texts."""

    def columns(*targets: str) -> list[Source]:
        names = {offer.candidate.column for offer in offers if offer.target.startswith(targets)}
        return [source for source in sources if source.name in names and source.texts]

    numbers, texts, others = columns("number"), columns("texts."), columns("prices.", "gtin")
    scripts = []
    for lacking in (texts, numbers):
        blank = [*lacking, *(one for one in others if one not in lacking)][:_MAX_FILTER_COLUMNS]
        rows = zip(*(source.cells for source in blank), strict=True)
        if lacking and any(not "".join(cells).strip() for cells in rows):
            scripts.append(" and ".join(f"is_empty({source.in_script})" for source in blank))
    return " or ".join(scripts) or None
