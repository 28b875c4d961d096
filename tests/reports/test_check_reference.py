import re
from pathlib import Path

from datapool.reports.catalogue import reference
from datapool.validators.framework import CHECKS


def test_the_page_is_up_to_date():
    page = (Path(__file__).parents[2] / "docs" / "checks.md").read_text(encoding="utf-8")

    assert page == reference(), "Run: python -m datapool.reports.catalogue > docs/checks.md"


def test_every_check_has_a_row_or_a_heading():
    assert set(re.findall(r"^(?:\||###) `(.+?)`", reference(), re.MULTILINE)) >= set(CHECKS)
