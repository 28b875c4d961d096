"""Which checks lack the reference data that they need."""

from datapool.records.json_markup import JsonDialect
from datapool.records.markup import Dialect
from datapool.validators.classification import ETIM_CHECKS
from datapool.validators.framework import Check, Rules
from datapool.validators.structure import JSON_SCHEMA_CHECKS, XSD_CHECKS


def checks_not_run(dialect: Dialect | JsonDialect | None, rules: Rules) -> list[str]:
    without_schema: tuple[Check, ...]
    if isinstance(dialect, JsonDialect):
        without_schema = () if rules.reference.json_schema(dialect.standard) else JSON_SCHEMA_CHECKS
    else:
        without_schema = XSD_CHECKS if dialect and not rules.reference.schema(dialect) else ()
    without_etim = () if rules.reference.etim_releases else ETIM_CHECKS
    return [check.code for check in (*without_schema, *without_etim)]
