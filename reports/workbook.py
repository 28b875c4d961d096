"""All of a provision's findings as an XLSX workbook, in flat memory."""

from functools import lru_cache
from itertools import chain, islice
from typing import IO, Any

from datapool.exports.tables.sheets import ROWS_A_SHEET, new_workbook, write_text
from datapool.phrases import mark
from datapool.pool import Pool
from datapool.provisions.models import Provision
from datapool.reports.labels import field_label
from datapool.reports.reviews import all_findings
from datapool.translations import tell, translated
from datapool.validators.framework import CHECKS

_WIDTHS = {
    mark("Line"): 10,
    mark("Record"): 22,
    mark("Severity"): 10,
    mark("New or known"): 16,
    mark("Check"): 24,
    mark("Field"): 28,
    mark("Value"): 24,
    mark("Message"): 80,
}


def write_findings(pool: Pool, provision: Provision, file: IO[bytes]) -> None:
    label = lru_cache(field_label)
    widths = _WIDTHS | ({mark("File"): 30} if provision.summary.data_files else {})
    with new_workbook(file) as workbook:
        rows = all_findings(pool, provision)
        following = list(islice(rows, 1))
        while following or not workbook.worksheets():
            sheet = _add_sheet(
                workbook, tell("Findings {number}", number=len(workbook.worksheets()) + 1), widths
            )
            row = 0
            for row, (one, known) in enumerate(islice(chain(following, rows), ROWS_A_SHEET), 1):
                if one.line:
                    sheet.write_number(row, 0, one.line)
                what = (one.key, translated(one.severity), tell("known") if known else tell("new"), one.check)
                texts = (*what, one.field and label(one.field), one.value, translated(one.message), one.file)
                for column, text in enumerate(texts, 1):
                    write_text(sheet, row, column, text)
            sheet.autofilter(0, 0, row, len(widths) - 1)
            following = list(islice(rows, 1))

        sheet = _add_sheet(
            workbook,
            tell("What to do"),
            {mark("Check"): 24, mark("Findings"): 10, mark("Title"): 50, mark("Remedy"): 100},
        )
        counts = provision.summary.findings | provision.summary.questions
        for row, (code, count) in enumerate(sorted(counts.items()), 1):
            sheet.write_row(
                row, 0, (code, count, translated(CHECKS[code].title), translated(CHECKS[code].remedy))
            )


def _add_sheet(workbook: Any, name: str, widths: dict[str, int]) -> Any:
    sheet, bold = workbook.add_worksheet(name), workbook.add_format({"bold": True})
    for column, (heading, width) in enumerate(widths.items()):
        sheet.set_column(column, column, width)
        sheet.write_string(0, column, translated(heading), bold)
    sheet.freeze_panes(1, 0)
    return sheet
