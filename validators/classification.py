"""Level 5: ETIM classes and features, against the release that the product names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal

from datapool.phrases import Phrase, say
from datapool.records.entry import Entry, Partial
from datapool.records.model import ETIM, Feature, Product, is_etim
from datapool.reference.etim import LIST, LOGICAL, NUMBER, RANGE, ClassFeature, EtimClass, EtimModel
from datapool.reference.wording import with_code
from datapool.validators.framework import Breach, Check, Finding, Rules, declare, on_entries
from datapool.validators.survey import Survey

IMPERIAL = "EFI"
# Of one check, for one class of one product.
MAX_NAMED_FEATURES = 10
MAX_NAMED_RELEASES = 10
KEPT_FEATURES = 100_000

UNKNOWN_CLASS = declare(
    "etim-unknown-class",
    5,
    "warning",
    "An ETIM class is not in its release",
    "Check the class code, and the release that the product names.",
)
FEATURE_NOT_IN_CLASS = declare(
    "etim-feature-not-in-class",
    5,
    "warning",
    "An ETIM feature is not in the product's class",
    "Leave the feature out, or check the class and the release.",
)
VALUE_NOT_ALLOWED = declare(
    "etim-value-not-allowed",
    5,
    "warning",
    "An ETIM value is not allowed for its feature",
    "Choose one of the values that the class lists for this feature.",
)
WRONG_TYPE = declare(
    "etim-wrong-type",
    5,
    "warning",
    "An ETIM value is of the wrong type",
    "Give a value code, a number without its unit, true or false, or two numbers, as the feature asks.",
)
REVERSED_RANGE = declare(
    "etim-reversed-range", 5, "warning", "An ETIM range runs backwards", "Give the lower number first."
)
RELEASE_NOT_LOADED = declare(
    "etim-release-not-loaded",
    5,
    "action",
    "An ETIM release could not be checked",
    "Deliver in a release that the pool has, or ask its operator to add yours.",
    adjustable=False,
)
ETIM_CHECKS = (UNKNOWN_CLASS, FEATURE_NOT_IN_CLASS, VALUE_NOT_ALLOWED, WRONG_TYPE, REVERSED_RANGE)

_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
# A country's own feature, such as EFNL0001, is not in the international release.
_NATIONAL = re.compile(r"EF[A-Z]{2}[0-9]{4}")
_VALUE_CODE = re.compile(r"EV\w+")
_TYPES = {
    LIST: say("one value code"),
    NUMBER: say("one number"),
    LOGICAL: say("true or false"),
    RANGE: say("a range of two numbers"),
}


class _Sound:
    """Readers share features between records, so one that was found sound is known by its identity."""

    def __init__(self) -> None:
        self._ids: dict[int, set[int]] = {}
        # An object's id is its own only while it lives.
        self._alive: list[object] = []

    def holds(self, etim_class: EtimClass, features: list[Feature]) -> bool:
        known = self._ids.get(id(etim_class))
        return known is not None and known.issuperset(map(id, features))

    def faulty(self, etim_class: EtimClass, features: list[Feature]) -> Iterator[tuple[Feature, Check]]:
        if len(self._alive) > KEPT_FEATURES:
            self._ids, self._alive = {}, []
        if id(etim_class) not in self._ids:
            self._alive.append(etim_class)
        known, alive = self._ids.setdefault(id(etim_class), set()), self._alive
        for feature in features:
            if id(feature) in known:
                continue
            if check := _judge(feature, etim_class.features.get(feature.code or "")):
                yield feature, check
            else:
                alive.append(feature)
                known.add(id(feature))


_sound = _Sound()


@on_entries(UNKNOWN_CLASS, having="product")
def etim_model(entry: Entry, rules: Rules) -> Iterable[Breach]:
    breaches: list[Breach] = []
    if product := entry.product:
        for system, classification in list(product.record.classifications.items()):
            if (model := rules.reference.etim(classification.release)) and is_etim(system):
                etim_class = model.etim_class(classification.code)
                if etim_class and not _sound.holds(etim_class, classification.features):
                    breaches += _drop_faulty(product, system, model, etim_class)
                elif classification.code and not etim_class:
                    breaches.append(_drop_class(product, system, model))
    return breaches


def check_releases(survey: Survey, rules: Rules) -> Iterator[Finding]:
    """Once for each release. A pool that has none lists these checks as not run."""
    if not (loaded := rules.reference.etim_releases):
        return
    named = survey.tally.etim_releases
    unloaded = sorted(release for release in named if release is not None and release not in loaded)
    for release in unloaded[:MAX_NAMED_RELEASES]:
        message = say(
            "Products in {release} are taken unchecked: {count}. The pool has ETIM {loaded}.",
            release=f"ETIM {release}" if release else say("an unnamed ETIM release"),
            count=named[release],
            loaded=", ".join(loaded),
        )
        yield RELEASE_NOT_LOADED.finding(message, None, f"classifications.{ETIM}", release)


def _judge(feature: Feature, declared: ClassFeature | None) -> Check | None:
    if not feature.code or feature.code.startswith(IMPERIAL):
        return None
    if declared is None:
        return None if _NATIONAL.fullmatch(feature.code) else FEATURE_NOT_IN_CLASS
    if not (values := feature.values):
        return None
    if declared.type == RANGE:
        if len(values) != 2 or not all(map(_NUMBER.fullmatch, values)):
            return WRONG_TYPE
        return REVERSED_RANGE if Decimal(values[0]) > Decimal(values[1]) else None
    # The same value may come once for each language.
    if values.count(value := values[0]) < len(values):
        return WRONG_TYPE
    if declared.type == LIST:
        if value in declared.values:
            return None
        return VALUE_NOT_ALLOWED if _VALUE_CODE.fullmatch(value) else WRONG_TYPE
    fits = value in ("true", "false") if declared.type == LOGICAL else _NUMBER.fullmatch(value)
    return None if fits else WRONG_TYPE


def _drop_class(product: Partial[Product], system: str, model: EtimModel) -> Breach:
    code = product.record.classifications.pop(system).code or ""
    product.hold(f"classifications.{system}")
    message = say(
        "ETIM {release} has no class {code}. The class and its features are left out.",
        release=model.release,
        code=code[:40],
    )
    return Breach(message, f"classifications.{system}", code)


def _drop_faulty(
    product: Partial[Product], system: str, model: EtimModel, etim_class: EtimClass
) -> Iterator[Breach]:
    classification, field = product.record.classifications[system], f"classifications.{system}"
    if not (faulty := list(_sound.faulty(etim_class, classification.features))):
        return
    dropped = {id(feature) for feature, _ in faulty}
    classification.features = [one for one in classification.features if id(one) not in dropped]
    if system != ETIM:
        # Only the product's main class is merged feature by feature.
        product.hold(field)
    in_class = with_code(etim_class.name, classification.code)
    counts: Counter[str] = Counter()
    for feature, check in faulty:
        counts[check.code] += 1
        if counts[check.code] <= MAX_NAMED_FEATURES:
            problem = _problem(check, feature, in_class, etim_class, model)
            value = f"{feature.code} = {' | '.join(feature.values) or '-'}"
            yield Breach(say("{problem} It is left out.", problem=problem), field, value, check=check)
    for check in ETIM_CHECKS:
        if (more := counts[check.code] - MAX_NAMED_FEATURES) > 0:
            message = say("More features with this fault are left out: {count}.", count=more)
            yield Breach(message, field, check=check)


def _problem(
    check: Check, feature: Feature, in_class: str, etim_class: EtimClass, model: EtimModel
) -> Phrase:
    name = with_code(model.feature_name(feature.code), feature.code)
    if check is FEATURE_NOT_IN_CLASS:
        return say("{feature} is not a feature of {etim_class}.", feature=name, etim_class=in_class)
    value = " | ".join(with_code(model.value_name(one), one) for one in feature.values[:3])
    declared = etim_class.features[feature.code or ""]
    if check is VALUE_NOT_ALLOWED:
        return say(
            "{value} is not allowed for {feature} in {etim_class}.",
            value=value,
            feature=name,
            etim_class=in_class,
        )
    if check is REVERSED_RANGE:
        return say(
            "{feature} in {etim_class} runs from {start} down to {end}.",
            feature=name,
            etim_class=in_class,
            start=feature.values[0][:40],
            end=f"{feature.values[1][:40]} {declared.unit or ''}".strip(),
        )
    takes = _TYPES[declared.type]
    return say(
        "{feature} in {etim_class} takes {type}, not {value}.",
        feature=name,
        etim_class=in_class,
        type=say("{type} in {unit}", type=takes, unit=declared.unit) if declared.unit else takes,
        value=value,
    )
