"""Adding, changing and deleting own attributes. What that does to MASTER is a provision like any other."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import msgspec
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.channels import channels_of
from datapool.accounts.companies import find_supplier
from datapool.errors import Conflict, NotFound, PoolError
from datapool.master.tables import records
from datapool.pool import Pool
from datapool.provisions.attributes import StoredAttribute, attributes_of
from datapool.provisions.earlier import last_published_run
from datapool.provisions.intake import queue_recalculation, take_turns
from datapool.provisions.models import HOLDS_LANE, Provision
from datapool.provisions.plans import version_in_force
from datapool.records import values
from datapool.records.attributes import Attribute, name_of
from datapool.scripts import ScriptError, World, field_names
from datapool.scripts.rules import Calculator, Rule

MAX_ATTRIBUTES = 200
MAX_RULES = 50
MAX_CAPTION_LENGTH = 100

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,49}")


class InUse(Conflict):
    """The change may break plans or rules, and is made only when it is forced."""

    def __init__(self, name: str, uses: list[str]) -> None:
        super().__init__(f"The attribute {name} is used by {'; '.join(uses)}.")
        self.uses = uses


def list_attributes(pool: Pool, actor: Actor, supplier: str) -> list[Attribute]:
    actor.require_uploader()
    with pool.transaction() as session:
        return attributes_of(session, find_supplier(session, actor, supplier).id)


def uses_of(pool: Pool, actor: Actor, supplier: str, name: str) -> list[str]:
    actor.require_uploader()
    with pool.transaction() as session:
        supplier_id = find_supplier(session, actor, supplier).id
        return _uses(pool, session, supplier_id, attributes_of(session, supplier_id), name)


def save_attribute(
    pool: Pool, actor: Actor, supplier: str, attribute: Attribute, is_new: bool = True, force: bool = False
) -> Provision | None:
    """Returns the provision that it queues, if published products are affected."""
    return _change(pool, actor, supplier, None if is_new else attribute.name, attribute, force)


def delete_attribute(
    pool: Pool, actor: Actor, supplier: str, name: str, force: bool = False
) -> Provision | None:
    return _change(pool, actor, supplier, name, None, force)


def recalculate(pool: Pool, actor: Actor, supplier: str) -> Provision:
    """For rules with a look-up or the date, and after such a provision was rejected."""
    actor.require_reviewer()
    with pool.transaction() as session:
        supplier_id = find_supplier(session, actor, supplier).id
        provision = queue_recalculation(pool, session, actor, supplier_id, cleared=[])
    pool.wake("lanes", supplier_id)
    return provision


def _change(
    pool: Pool, actor: Actor, supplier: str, old_name: str | None, new: Attribute | None, force: bool
) -> Provision | None:
    actor.require_reviewer()
    with pool.transaction() as session:
        supplier_id = find_supplier(session, actor, supplier).id
        take_turns(session, supplier_id)
        new = new and _tidied(new)
        before = attributes_of(session, supplier_id)
        old = find_attribute(before, old_name) if old_name else None
        after = [one for one in before if one != old] + ([new] if new else [])
        uses = _uses(pool, session, supplier_id, before, old.name) if old and _may_break(old, new) else []
        if old and uses and not force:
            raise InUse(old.name, uses)
        _require_sound(pool, after)
        session.execute(delete(StoredAttribute).filter_by(supplier_id=supplier_id, name=old_name))
        if new:
            session.add(StoredAttribute(supplier_id=supplier_id, **msgspec.structs.asdict(new)))
        action = "added" if not old else "changed" if new else "deleted"
        actor.audit(session, f"{action} attribute", msgspec.json.encode(new or old).decode(), supplier_id)
        if not _affects_products(session, supplier_id, old, new):
            return None
        cleared = [old.name] if old and (not new or (old.rule and not new.rule)) else []
        provision = queue_recalculation(pool, session, actor, supplier_id, cleared)
    pool.wake("lanes", supplier_id)
    return provision


def find_attribute(attributes: Sequence[Attribute], name: str) -> Attribute:
    for attribute in attributes:
        if attribute.name == name:
            return attribute
    raise NotFound(f"There is no attribute {name}.")


def _tidied(attribute: Attribute) -> Attribute:
    name, caption = attribute.name.strip(), values.line(attribute.caption) or ""
    if not _NAME.fullmatch(name):
        raise PoolError("A name is up to 50 letters, digits and underscores, and starts with a letter.")
    if name.lower() in map(name_of, field_names("product", (), ())):
        raise PoolError(f"Every product has a field {name.lower()}. Choose another name.")
    if len(caption) > MAX_CAPTION_LENGTH:
        raise PoolError(f"A caption has at most {MAX_CAPTION_LENGTH} characters.")
    rule = (attribute.rule or "").strip().replace("\r\n", "\n") or None
    return msgspec.structs.replace(attribute, name=name, caption=caption, rule=rule)


def _require_sound(pool: Pool, attributes: list[Attribute]) -> None:
    for one, other in combinations(attributes, 2):
        if one.name.lower() == other.name.lower():
            raise PoolError(f"There is already an attribute {one.name}.")
        if (one.caption or one.name) == (other.caption or other.name):
            raise PoolError(f"The attribute {one.name} already has this caption.")
    if len(attributes) > MAX_ATTRIBUTES or sum(bool(one.rule) for one in attributes) > MAX_RULES:
        raise PoolError(f"A supplier has at most {MAX_ATTRIBUTES} attributes, and {MAX_RULES} with a rule.")
    try:
        _rules(pool, attributes)
    except ScriptError as error:
        raise PoolError(f"Nothing is changed: {error}.") from None


def _rules(pool: Pool, attributes: list[Attribute]) -> list[Rule]:
    return Calculator(World(pool.settings.today(), lambda *_: None, attributes=attributes)).rules


def _may_break(old: Attribute, new: Attribute | None) -> bool:
    return (
        not new
        or (old.type, old.per_language) != (new.type, new.per_language)
        or bool(new.rule and not old.rule)
    )


def _affects_products(
    session: Session, supplier_id: int, old: Attribute | None, new: Attribute | None
) -> bool:
    if old and new and old == msgspec.structs.replace(new, caption=old.caption):
        return False
    changed = list(filter(None, (old, new)))
    if any(one.rule for one in changed):
        # A provision in the lane may have been staged by the old rule.
        in_lane = exists().where(Provision.supplier_id == supplier_id, Provision.state.in_(HOLDS_LANE))
        published = exists().where(records.c.supplier_id == supplier_id, records.c.kind == "product")
        return bool(session.scalar(select(in_lane | published)))
    run = last_published_run(session, supplier_id)
    filled = run.summary.products.filled.after if run else {}
    return any(_mention(changed[0].name).fullmatch(field) for field in filled)


def _mention(name: str) -> re.Pattern[str]:
    return re.compile(rf"\battributes[._]{name}(\.\w+)?\b", re.IGNORECASE)


def _uses(
    pool: Pool, session: Session, supplier_id: int, attributes: list[Attribute], name: str
) -> list[str]:
    mention = _mention(find_attribute(attributes, name).name)
    uses = [
        f"the rule of {rule.attribute.name}"
        for rule in _rules(pool, attributes)
        if name in rule.reads or any(map(mention.fullmatch, rule.script.looked_up))
    ]
    for channel in channels_of(session, supplier_id):
        version = version_in_force(session, channel.id)
        for plan in version.transfer_plan.plans if version else ():
            if any(map(mention.search, _texts(msgspec.to_builtins(plan)))):
                uses.append(f"plan {plan.name} of channel {channel.name}")
    return uses


def _texts(part: Any) -> Iterator[str]:
    """The targets and scripts in a part of a plan, among others. An assignment that is off has none."""
    if isinstance(part, str):
        yield part
    elif isinstance(part, list):
        for item in part:
            yield from _texts(item)
    elif isinstance(part, dict) and ("target" not in part or part.get("on")):
        yield from _texts(list(part.values()))
