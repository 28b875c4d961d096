"""The check reference, as Markdown: `python -m datapool.reports.catalogue > docs/checks.md`."""

from collections.abc import Iterable, Iterator

from datapool.validators.framework import CHECKS, LEVELS, SEVERITIES, Check

_INTRODUCTION = """\
# Checks

Every provision goes through these checks. Only Level 9, the questions, is 2BA's idea. The other levels are
ours, and their numbers and codes are not 2BA's.

This page is the output of `python -m datapool.reports.catalogue`."""

_USE = """\
The operator can set an adjustable check to `error`, `warning` or `action`, for all suppliers:
`datapool severity zero-price error`. A value that is known to be wrong is left out at any severity.

[`datapool check`](reviewing.md#checking-before-you-upload) goes by the severities on this page, and leaves
out what needs MASTER or an account, such as Level 8."""


def reference() -> str:
    return "\n\n".join(_blocks()) + "\n"


def _blocks() -> Iterator[str]:
    yield _INTRODUCTION
    yield _table(("Severity", "What it does"), SEVERITIES.items())
    yield _USE
    for level, name in LEVELS.items():
        checks = [check for _, check in sorted(CHECKS.items()) if check.level == level]
        if checks:
            yield f"## Level {level}: {name}"
        if plain := [check for check in checks if not check.choices]:
            yield _table(("Check", "Found when", "Severity", "Adjustable", "What to do"), map(_row, plain))
        for question in (check for check in checks if check.choices):
            yield f"### `{question.code}`"
            yield f"{question.title}. {question.remedy}"
            yield _table(("Choice", "What it does"), _choices(question))


def _row(check: Check) -> tuple[str, ...]:
    return f"`{check.code}`", check.title, check.severity, "yes" if check.adjustable else "no", check.remedy


def _choices(question: Check) -> Iterator[tuple[str, str]]:
    for choice, effect in question.choices.items():
        yield f"`{choice}`" + (" (until answered)" if choice == question.harmless else ""), effect


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


if __name__ == "__main__":
    print(reference(), end="")
