"""An export in one line."""

import json
from typing import NamedTuple

from datapool.accounts.actors import COMMAND_LINE
from datapool.consumers.changes import snapshot
from datapool.exports.formats import blocks, content_of
from datapool.exports.losses import Losses
from datapool.exports.selections import Selection


class Exported(NamedTuple):
    file: bytes
    losses: list

    @property
    def left_out(self):
        return {loss.number: loss.remark for loss in self.losses if not loss.field}

    @property
    def altered(self):
        return {loss.field: loss.remark for loss in self.losses if loss.field}


def export(supplier, format, actor=COMMAND_LINE, **options):
    selection, losses = Selection(format, **{"suppliers": [supplier.code]} | options), []
    with snapshot(supplier.pool, actor) as now:
        return Exported(
            b"".join(blocks(content_of(now, selection), selection, Losses(losses.append))), losses
        )


def differences(before, after):
    """Between two lists of records, by kind and number: the fields that differ."""
    old, new = ({one["id"]: one for one in some} for some in (before, after))
    found = {}
    for key in old | new:
        one, other = old.get(key, {}), new.get(key, {})
        if fields := {name for name in one | other if one.get(name) != other.get(name)} - {"modified_at"}:
            either = one or other
            found[either["kind"], either["number"]] = fields if one and other else "new" if other else "gone"
    return found


def records(*items):
    """For the pool's own JSON format, which can say anything."""
    return json.dumps({"items": items})


def changes_by(supplier, content):
    """Publishes it, and says what that changed."""
    before = supplier.records()
    supplier.publish(content)
    return differences(before, supplier.records())
