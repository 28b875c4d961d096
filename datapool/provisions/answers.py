"""Answers to Level-9 questions: given for one provision, or remembered for a supplier's later ones."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import delete, select, text
from sqlalchemy.orm import Session

from datapool.accounts.actors import Actor
from datapool.accounts.companies import find_supplier
from datapool.database import now
from datapool.errors import Conflict, Forbidden, PoolError
from datapool.phrases import say
from datapool.pool import Pool
from datapool.provisions.models import UNDECIDED, Provision, RememberedChoice, State, findings
from datapool.provisions.queries import load
from datapool.provisions.review import require_current
from datapool.provisions.states import move
from datapool.provisions.summary import Summary
from datapool.validators.codes import fits
from datapool.validators.framework import CHECKS, Answer, Check
from datapool.validators.questions import DRASTIC_CHOICES, MISSING_COLUMN, UNKNOWN_VALUE

# The inner query names only what the index of keys has, so that no other index tempts the planner.
_AFFECTED = text("""
    SELECT DISTINCT key FROM unnest(CAST(:keys AS text[])) AS wanted, LATERAL (
        SELECT key, "check" FROM findings WHERE run_id = :run AND coalesce(key, '') = wanted OFFSET 0
    ) found
    WHERE "check" = :code
""")


def open_questions(summary: Summary, given: Mapping[str, Any]) -> list[Check]:
    def is_open(code: str) -> bool:
        if code in given:
            # Another answer can bring more records under a drastic choice than it was made for.
            drastic = given[code]["choice"] == DRASTIC_CHOICES.get(code)
            return drastic and bool(summary.questions[code] > given[code]["records"])
        # A map made in advance does not answer for a value that it lacks.
        advance = summary.answers.get(code)
        return not advance or (
            advance.choice == "map" and not advance.mapping.keys() >= set(summary.to_map(code))
        )

    return [check for code, check in CHECKS.items() if code in summary.questions and is_open(code)]


def given_answers(provision: Provision) -> dict[str, Answer]:
    return msgspec.convert(provision.answers, dict[str, Answer])


def answer(
    pool: Pool,
    actor: Actor,
    provision_id: int,
    run: int | None,
    code: str,
    given: Answer,
    remember: bool = False,
) -> None:
    """An answer that changes the result stages the provision again. It can be changed until approval."""
    if remember and not (actor.user_id or actor.is_operator):
        raise Forbidden(say("Sign in to have a choice remembered."))
    # It would hold for all of the supplier's channels.
    if remember and code == MISSING_COLUMN.code:
        raise PoolError(say("This answer is not remembered. Change the channel in its schema review."))
    with pool.transaction() as session:
        provision = load(session, actor, provision_id, lock=True, by_link=True)
        if provision.state not in UNDECIDED:
            raise Conflict(
                say(
                    "Provision {id} is {state}, so it takes no answer now.",
                    id=provision_id,
                    state=say(provision.state),
                )
            )
        require_current(provision, run)
        summary = provision.summary
        question = _asked(summary, code)
        applied = summary.answers.get(code) or Answer(question.harmless)
        given = _settled(question, given, applied)
        if strange := sorted(given.exceptions.keys() - affected(session, provision, code, given.exceptions)):
            raise PoolError(
                say(
                    "This question does not affect {names}. Check what you typed.",
                    names=", ".join(strange[:5]),
                )
            )
        newly_mapped = dict(given.mapping.items() - applied.mapping.items())
        if question is MISSING_COLUMN:
            _check_columns(summary, newly_mapped)
        else:
            _check_codes(session, provision, newly_mapped)

        provision.answers = provision.answers | {
            code: msgspec.to_builtins(given) | {"records": summary.questions[code]}
        }
        detail = f"{code}: {given.choice}" + (f", except {len(given.exceptions)}" if given.exceptions else "")
        actor.audit(session, "answered", detail, provision.supplier_id, provision.id)
        if remember:
            _remember(session, actor, provision, code, given)
        if given != msgspec.structs.replace(applied, source="given"):
            move(session, actor, provision, State.processing)
        elif provision.state == State.waiting and not open_questions(summary, provision.answers):
            move(session, actor, provision, State.staged, reminded=False)
    pool.wake("lanes", provision.supplier_id)
    pool.wake("mail")


def _asked(summary: Summary, code: str) -> Check:
    if code not in summary.questions:
        asked = ", ".join(summary.questions) or "none"
        raise Conflict(
            say("This provision does not ask {code}. Its questions are: {asked}.", code=code, asked=asked)
        )
    return CHECKS[code]


def _settled(question: Check, given: Answer, applied: Answer) -> Answer:
    """Checked, and with the values that were mapped before."""
    for choice in (given.choice, *given.exceptions.values()):
        if choice not in question.choices:
            raise PoolError(
                say(
                    "The choices for {code} are: {names}.",
                    code=question.code,
                    names=", ".join(question.choices),
                )
            )
    if any("\0" in text for text in (*given.exceptions, *given.mapping)):
        raise PoolError(say("No number or value holds a NUL character."))
    exceptions = {key: choice for key, choice in given.exceptions.items() if choice != given.choice}
    if "map" not in (given.choice, *exceptions.values()):
        if given.mapping:
            raise PoolError(say("Values are mapped only with the choice map."))
        return Answer(given.choice, exceptions)
    if not (mapping := applied.mapping | given.mapping):
        if question is MISSING_COLUMN:
            raise PoolError(say("Say which column each missing one has become, such as Price=Prijs."))
        raise PoolError(say("Say which code each value stands for, such as bundle=BE."))
    return Answer(given.choice, exceptions, mapping)


def affected(session: Session, provision: Provision, code: str, numbers: Collection[str]) -> set[str]:
    """Those of the numbers that the question is about."""
    return set(session.scalars(_AFFECTED, {"keys": list(numbers), "run": provision.run_id, "code": code}))


def _check_columns(summary: Summary, mapping: Mapping[str, str]) -> None:
    for old, new in mapping.items():
        if old not in summary.missing_columns:
            names = ", ".join(summary.missing_columns)
            raise PoolError(say("{name} is not among the missing columns: {names}.", name=old, names=names))
        if new not in summary.new_columns:
            names = ", ".join(summary.new_columns) or "-"
            raise PoolError(
                say("{name} is not among the file's new columns: {names}.", name=new, names=names)
            )


def _check_codes(session: Session, provision: Provision, mapping: Mapping[str, str]) -> None:
    """Each code must be in the list of the field in which its value was found."""
    met = select(findings.c.value, findings.c.field).distinct()
    met = met.filter_by(run_id=provision.run_id, check=UNKNOWN_VALUE.code).where(
        findings.c.value.in_(mapping)
    )
    fields: dict[str, list[str]] = {value: [] for value in mapping}
    for value, field in session.execute(met):
        fields[value].append(field)
    for value, code in mapping.items():
        if not fields[value]:
            raise PoolError(say("The file has no unknown value {value}. Check what you typed.", value=value))
        if not fits(code, fields[value]):
            raise PoolError(
                say(
                    "{code} is not a code for {value}. Codes are in capitals, such as C62 or EUR.",
                    code=code,
                    value=value,
                )
            )


def _remember(session: Session, actor: Actor, provision: Provision, code: str, given: Answer) -> None:
    """Exceptions are about this provision's records, so they are not remembered."""
    earlier = session.get(RememberedChoice, (provision.supplier_id, code))
    mapping = (earlier.mapping if earlier else {}) | given.mapping if given.choice == "map" else {}
    choice = RememberedChoice(
        supplier_id=provision.supplier_id, check=code, choice=given.choice, mapping=mapping
    )
    choice.by, choice.at = actor.name, now()
    session.merge(choice)
    actor.audit(session, "remembered", f"{code}: {given.choice}", provision.supplier_id, provision.id)


def remembered_choices(pool: Pool, actor: Actor, supplier: str) -> Sequence[RememberedChoice]:
    with pool.transaction() as session:
        query = select(RememberedChoice).filter_by(supplier_id=find_supplier(session, actor, supplier).id)
        return session.scalars(query.order_by(RememberedChoice.check)).all()


def forget(pool: Pool, actor: Actor, supplier: str, code: str) -> None:
    """Switches the question back on."""
    with pool.transaction() as session:
        supplier_id = find_supplier(session, actor, supplier).id
        if code not in CHECKS or not CHECKS[code].choices:
            raise PoolError(say("There is no question {code}.", code=code))
        session.execute(delete(RememberedChoice).filter_by(supplier_id=supplier_id, check=code))
        actor.audit(session, "switched a question back on", code, supplier_id)
