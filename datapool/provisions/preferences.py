"""How provisions are handled: by the pool, by supplier and by channel."""

from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.channels import channels_of, find_channel
from datapool.accounts.companies import email_address, find_supplier
from datapool.accounts.models import Channel, Supplier
from datapool.addresses import MAX_REPORT_ADDRESSES
from datapool.errors import Forbidden, NotFound, PoolError
from datapool.formats.parameters import Parameters
from datapool.pool import Pool
from datapool.provisions.attributes import attributes_of
from datapool.provisions.models import CheckSeverity, RememberedChoice
from datapool.reference import Reference
from datapool.validators.framework import CHECKS, Answer, Rules, Severity, Thresholds

ADJUSTABLE_SEVERITIES: tuple[Severity, ...] = ("error", "warning", "action")


def rules_for(pool: Pool, session: Session, supplier: Supplier) -> Rules:
    remembered = session.scalars(select(RememberedChoice).filter_by(supplier_id=supplier.id))
    answers = {one.check: Answer(one.choice, mapping=one.mapping, source="remembered") for one in remembered}
    attributes = {one.name: one for one in attributes_of(session, supplier.id)}
    return Rules(Reference(pool.store), _severities(session), answers, thresholds_of(supplier), attributes)


def thresholds_of(supplier: Supplier) -> Thresholds:
    return msgspec.convert(supplier.thresholds, Thresholds)


def severities(pool: Pool) -> dict[str, Severity]:
    """Those that the operator has set, by check."""
    with pool.transaction() as session:
        return _severities(session)


def _severities(session: Session) -> dict[str, Severity]:
    return {one.check: one.severity for one in session.scalars(select(CheckSeverity))}


def set_severity(pool: Pool, actor: Actor, code: str, severity: str) -> None:
    """From the next run on."""
    actor.require_operator()
    if code not in CHECKS:
        raise NotFound(f"There is no check {code}.")
    if not CHECKS[code].adjustable or severity not in ADJUSTABLE_SEVERITIES:
        allowed = ", ".join(ADJUSTABLE_SEVERITIES) if CHECKS[code].adjustable else CHECKS[code].severity
        raise PoolError(f"The severity of {code} can only be {allowed}.")
    with pool.transaction() as session:
        session.execute(delete(CheckSeverity).filter_by(check=code))
        if severity != CHECKS[code].severity:
            session.add(CheckSeverity(check=code, severity=severity))
        actor.audit(session, "set severity", f"{code}: {severity}")


def set_thresholds(pool: Pool, actor: Actor, supplier: str, **changes: Any) -> None:
    actor.require_reviewer()
    with pool.transaction() as session:
        found = find_supplier(session, actor, supplier)
        try:
            thresholds = msgspec.convert(found.thresholds | changes, Thresholds, strict=False)
        except msgspec.ValidationError as error:
            raise PoolError(f"A threshold is wrong: {str(error).replace('$.', '')}") from None
        found.thresholds = msgspec.to_builtins(thresholds)
        actor.audit(session, "set thresholds", str(found.thresholds), found.id)


def allow_automatic_publishing(pool: Pool, actor: Actor, supplier: str, allowed: bool) -> None:
    """It takes the place of the supplier's own review, so not even the operator can switch it on."""
    actor.require_reviewer()
    if allowed and actor.is_operator:
        raise Forbidden("Only one of the supplier's own reviewers can switch automatic publishing on.")
    with pool.transaction() as session:
        found = find_supplier(session, actor, supplier)
        found.automatic_publishing = allowed
        actor.audit(session, "switched automatic publishing " + ("on" if allowed else "off"), "", found.id)


def channels(pool: Pool, actor: Actor, supplier: str) -> Sequence[Channel]:
    with pool.transaction() as session:
        return channels_of(session, find_supplier(session, actor, supplier).id)


def parameters_of(channel: Channel) -> Parameters:
    return msgspec.convert(channel.parameters, Parameters)


def set_channel(pool: Pool, actor: Actor, supplier: str, name: str, parameters: Parameters) -> None:
    """The parameters for files that bring none of their own."""
    actor.require_reviewer()
    if not 0 <= (parameters.error_threshold or 0) <= 100:
        raise PoolError("The error threshold is a percentage from 0 to 100.")
    if len(parameters.report_addresses) > MAX_REPORT_ADDRESSES:
        raise PoolError(f"A report goes to at most {MAX_REPORT_ADDRESSES} addresses.")
    parameters.report_addresses = list(map(email_address, parameters.report_addresses))
    with pool.transaction() as session:
        channel = find_channel(session, actor, supplier, name)
        channel.parameters = msgspec.to_builtins(parameters)
        actor.audit(session, "changed channel", f"{name}: {channel.parameters}", channel.supplier_id)
