"""Opening a provision's file, and what is decided before any record is read."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.accounts.models import Gln
from datapool.errors import UnreadableFile
from datapool.formats import open_delivery
from datapool.formats.delivery import Delivery, Piece
from datapool.formats.parameters import Parameters
from datapool.parallel import in_order
from datapool.phrases import say
from datapool.pool import Pool
from datapool.provisions.models import Provision
from datapool.provisions.plans import version_in_force  # noqa: F401
from datapool.provisions.queries import uploaded_file
from datapool.provisions.staging.batch import in_batches
from datapool.records.places import line_before, locate
from datapool.validators.framework import Finding, Rules
from datapool.validators.package import PROCESSING_FAILED, check_sender, unreadable
from datapool.validators.structure import check_top


class Fatal(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


@contextmanager
def opened(pool: Pool, session: Session, provision: Provision) -> Iterator[Delivery]:
    """Notes the provision's format, type and parameters."""

    def note(parameters: Parameters) -> None:
        provision.stored_parameters = provision.channel.parameters | msgspec.to_builtins(parameters)

    if not uploaded_file(pool, provision).exists():
        raise Fatal(
            PROCESSING_FAILED.finding(say("The uploaded file is not in this process's DATAPOOL_HOME."))
        )
    try:
        with open_delivery(uploaded_file(pool, provision), pool.settings, provision.type, note) as delivery:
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
            yield delivery
    except UnreadableFile as error:
        raise Fatal(unreadable(error)) from None


def read_through(delivery: Delivery, cores: int) -> None:
    """Raises what staging would, if a record is broken."""

    def work(pieces: list[Piece], _: object) -> None:
        for piece in pieces:
            delivery.read(piece)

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
