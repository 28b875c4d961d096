"""Opening a provision's file, and what is decided before any record is read."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec
from psycopg import Connection
from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.accounts.models import Gln
from datapool.errors import UnreadableFile
from datapool.formats.delivery import Delivery
from datapool.formats.packing import Packed, packed_if_large
from datapool.formats.parameters import Parameters
from datapool.parallel import in_order
from datapool.phrases import say
from datapool.plans.opening import open_upload
from datapool.pool import Pool
from datapool.provisions.models import Provision
from datapool.provisions.planning import planning_for
from datapool.provisions.queries import uploaded_file
from datapool.provisions.staging.batch import in_batches
from datapool.records.places import line_before, locate
from datapool.validators.framework import Answer, Finding, Rules
from datapool.validators.package import PROCESSING_FAILED, check_sender, unreadable
from datapool.validators.questions import MISSING_COLUMN
from datapool.validators.structure import check_top


class Fatal(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


@contextmanager
def opened(
    pool: Pool,
    session: Session,
    provision: Provision,
    connection: Callable[[], Connection[Any]],
    answers: Mapping[str, Answer],
) -> Iterator[Delivery]:
    """Notes the provision's format, type and parameters."""

    def note(parameters: Parameters) -> None:
        provision.stored_parameters = provision.channel.parameters | msgspec.to_builtins(parameters)

    if not pool.store.find(uploaded_file(provision)):
        raise Fatal(PROCESSING_FAILED.finding(say("The uploaded file is not in the pool's file store.")))
    planning = planning_for(pool, session, provision.channel, connection)
    if (answer := answers.get(MISSING_COLUMN.code)) and answer.choice == "map":
        planning = replace(planning, renames=answer.mapping)
    # The channel's type may have changed since an earlier run.
    overruled = provision.chosen_type if planning.transfer_plan else provision.type
    try:
        with (
            pool.store.local(uploaded_file(provision)) as path,
            open_upload(path, pool.settings, planning, overruled, note) as delivery,
        ):
            provision.format, provision.type = delivery.format, delivery.type
            note(delivery.parameters)
            relevant = (Gln.supplier_id == provision.supplier_id) | Gln.gln.in_(delivery.supplier_glns)
            owners = {row.gln: row.supplier_id for row in session.scalars(select(Gln).where(relevant))}
            session.commit()
            names = [one.name for one in delivery.data_files]
            wrong = check_sender(delivery.supplier_glns, owners, provision.supplier_id)
            if wrong and names:
                name, line = locate(wrong.line, names)
                wrong.message.values["line"] = wrong.line = line
                wrong.message = say("{file}: {problem}", file=name, problem=wrong.message)
            if wrong and not delivery.parameters.accept_any_gln:
                raise Fatal(wrong)
            yield packed_if_large(delivery)
    except UnreadableFile as error:
        raise Fatal(unreadable(error)) from None


def read_through(delivery: Delivery, cores: int) -> None:
    """Raises what staging would, if a record is broken."""

    def work(pieces: Packed, _: object) -> None:
        delivery.read_all(list(pieces))

    list(in_order(work, list(in_batches(delivery.pieces)), cores))


def check_tops(delivery: Delivery, rules: Rules) -> list[Finding]:
    """The root and the header of each data file."""
    if not delivery.data_files:
        return list(check_top(delivery.schema, rules))
    return [
        msgspec.structs.replace(finding, line=(finding.line or 0) + line_before(position))
        for position, file in enumerate(delivery.data_files)
        for finding in check_top(file.schema, rules)
    ]
