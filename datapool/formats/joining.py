"""Several data files as one delivery."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs
from xxhash import xxh3_128_digest

from datapool.errors import UnreadableFile
from datapool.formats.delivery import DataFile, Delivery, Parsed, Piece
from datapool.formats.steps import Steps
from datapool.phrases import all_of, phrase_of, say
from datapool.records.entry import Flaw
from datapool.records.places import line_before

# Offsets put the pieces in order, so each file has a stretch of its own.
_BYTES_A_FILE = 1 << 52


@contextmanager
def naming(file_name: str | None) -> Iterator[None]:
    try:
        yield
    except UnreadableFile as error:
        problem = phrase_of(error)
        named = say("{file}: {problem}", file=file_name, problem=problem)
        raise UnreadableFile(named if file_name else problem, error.line) from None


def join(parts: list[tuple[str, Delivery]]) -> Delivery:
    if len(parts) == 1:
        return parts[0][1]
    _require_alike(parts)
    files: list[DataFile] = []
    shifts = []
    for name, part in parts:
        # A part of several files has counted its lines on through them already.
        shifts.append(line_before(len(files)) - (line_before(0) if part.data_files else 0))
        folder = name[: name.rfind("/") + 1]
        files += [one._replace(name=folder + one.name) for one in part.data_files] or [
            DataFile(name, part.schema)
        ]

    def reading(piece: Piece) -> Steps[Parsed]:
        position, offset = divmod(piece.offset, _BYTES_A_FILE)
        (name, part), lines = parts[position], shifts[position]
        in_part = structs.replace(piece, line=piece.line - lines, offset=offset)
        with naming(name):
            entry, source = yield from part.reading(in_part)
        entry.line += lines
        entry.flaws = _shifted(entry.flaws, lines)
        entry.spellings = {value: (spelt, line + lines) for value, (spelt, line) in entry.spellings.items()}
        return entry, source

    pieces, flaws = [], []
    glns: dict[str, int] = {}
    for position, (_, part) in enumerate(parts):
        lines, start = shifts[position], position * _BYTES_A_FILE
        # The first file's context is the whole delivery's.
        other = part.context != parts[0][1].context and xxh3_128_digest(part.context)
        for one in part.pieces:
            digest = xxh3_128_digest(other + one.digest) if other and one.digest else one.digest
            line, offset = one.line + lines, one.offset + start
            pieces.append(structs.replace(one, line=line, offset=offset, digest=digest))
        flaws += _shifted(part.flaws, lines)
        glns = {gln: line + lines for gln, line in part.supplier_glns.items()} | glns
    return replace(
        parts[0][1],
        kinds=frozenset().union(*(part.kinds for _, part in parts)),
        supplier_glns=glns,
        # An article may name a product of a later file.
        pieces=sorted(pieces, key=lambda piece: piece.kind == "article"),
        reading=reading,
        flaws=flaws,
        data_files=files,
    )


def _shifted(flaws: list[Flaw], lines: int) -> list[Flaw]:
    return [structs.replace(flaw, line=flaw.line + lines) for flaw in flaws]


def _require_alike(parts: list[tuple[str, Delivery]]) -> None:
    """Nothing says which of two files is the later, so one cannot amend the other."""
    by_type = {part.type: name for name, part in reversed(parts)}
    if len(by_type) > 1:
        raise UnreadableFile(
            say(
                "{complete} is a complete catalogue, and {mutation} is a mutation. Send the "
                "catalogue first, and the mutation in an upload of its own.",
                complete=by_type["complete"],
                mutation=by_type["mutation"],
            )
        )
    if withdrawing := [name for name, part in parts if part.withdrawn]:
        raise UnreadableFile(
            say("{file} withdraws the whole range. Send it in an upload of its own.", file=withdrawing[0])
        )
    # A catalogue would remove the articles of a file that has only their products, and the other way round.
    by_kinds = {part.kinds: name for name, part in reversed(parts)}
    if "complete" in by_type and len(by_kinds) > 1 and not parts[0][1].has_own_products:
        raise UnreadableFile(
            say(
                "{files} hold different kinds of record, so they cannot be one complete provision. "
                "Send each in an upload of its own.",
                files=all_of(sorted(by_kinds.values())),
            )
        )
    named = [(name, part.supplier_glns.keys()) for name, part in parts if part.supplier_glns]
    for name, glns in named:
        if glns.isdisjoint(named[0][1]):
            raise UnreadableFile(
                say(
                    "{first} names the supplier with GLN {first_gln}, and {name} with {gln}. Send one "
                    "supplier's files at a time.",
                    first=named[0][0],
                    first_gln=min(named[0][1]),
                    name=name,
                    gln=min(glns),
                )
            )
