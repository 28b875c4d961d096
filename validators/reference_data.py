"""Which checks lack the reference data that they need."""

from datapool.records.markup import Dialect
from datapool.validators.classification import ETIM_CHECKS
from datapool.validators.framework import Rules
from datapool.validators.structure import XSD_CHECKS


def checks_not_run(dialect: Dialect | None, rules: Rules) -> list[str]:
    without_xsd = XSD_CHECKS if dialect and not rules.reference.schema(dialect) else ()
    without_etim = () if rules.reference.etim_releases else ETIM_CHECKS
    return [check.code for check in (*without_xsd, *without_etim)]
