"""From an uploaded file to a delivery. A new format is one package that yields entries."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import NoReturn

from datapool.errors import UnreadableFile
from datapool.formats import bmecat, ketenstandaard, pab, partial_json, xchange
from datapool.formats.delivery import Delivery, Piece, ProvisionType
from datapool.formats.joining import join, naming
from datapool.formats.parameters import Parameters
from datapool.formats.recognition import FileSet, Format, OneFile, with_root
from datapool.formats.skipping import without_skipped
from datapool.formats.unpack import refuse_unread_data, unpack
from datapool.phrases import mark, say
from datapool.scratch import scratch_folder
from datapool.settings import Settings

FORMATS: list[Format] = [
    OneFile(with_root("BMECAT"), bmecat.open_catalogue),
    OneFile(partial_json.recognises, partial_json.open_records),
    OneFile(xchange.recognises, xchange.open_catalogue),
    FileSet(pab.recognises, pab.open_messages),
    OneFile(ketenstandaard.recognises, ketenstandaard.refuse),
]


def _no_piece(piece: Piece) -> NoReturn:
    raise LookupError(piece)


# A mutation whatever the uploader says: with no records, a complete one would remove them all.
_FILES_ALONE = Delivery(mark("Pictures and documents"), "mutation", frozenset({"product"}), {}, [], _no_piece)


@contextmanager
def open_delivery(
    upload: Path,
    settings: Settings,
    overruled: ProvisionType | None = None,
    note: Callable[[Parameters], None] = lambda _: None,
    formats: Sequence[Format] = FORMATS,
    otherwise: Format | None = None,
) -> Iterator[Delivery]:
    """The uploader's type beats parameters.xml's, which beats the file's.

    `note` gets parameters.xml before the data is read, since it also says who must hear of a failure.
    `otherwise` is for files that may as well be a catalogue's documents.
    """
    with scratch_folder() as scratch, ExitStack() as open_files:
        data, source, enclosures = unpack(upload, scratch, settings, formats, otherwise)
        given = None
        if source is not None:
            # Importing xmlschema would slow down every other upload.
            from datapool.formats.parameters_xml import ParameterFile

            given = ParameterFile(source, settings.max_nesting_depth)
            note(given.parameters)
            overruled = overruled or given.parameters.type
        parts = []
        for one in data:
            name, own_scratch = one.members[0].name, Path(mkdtemp(dir=scratch))
            with naming(name if len(data) > 1 else None):
                part = open_files.enter_context(one.open(own_scratch, overruled, settings))
                if part.is_files_alone:
                    raise UnreadableFile(
                        say("The catalogue holds no products or articles. Export it again with its records.")
                    )
            parts.append((name, part))
        delivery = replace(join(parts) if parts else _FILES_ALONE, enclosures=enclosures)
        if given:
            flaws = given.flaws + delivery.flaws
            delivery = replace(delivery, parameters=given.for_type(delivery.type), flaws=flaws)
        wanted = without_skipped(delivery)
        if enclosures and not wanted.enclosures:
            refuse_unread_data(delivery, enclosures.members)
        yield wanted
