"""How `records.words` is laid out, for publishing and for searching.

Pool ids fall into blocks, and each word is indexed under its block's number: `12_valve`. So a search can go
through the blocks in order and stop when it has enough, however common its words are and wherever they lie.
Words that start with `@` are tags, by which the index narrows a search to a supplier, a brand or a class.
"""

from typing import Any

from sqlalchemy import ColumnElement, Text, cast, func, literal_column

BLOCK_BITS = 15

# An article that has a product.
LINKED = "@linked"
# The run of the version that MASTER holds of the product of the version `v`.
PRODUCTS_RUN = "(SELECT run_id FROM records WHERE id = v.product_id)"


def supplier_tag(supplier_id: ColumnElement[Any]) -> ColumnElement[str]:
    return "@s" + cast(supplier_id, Text)


def brand_tag(brand: ColumnElement[str]) -> ColumnElement[str]:
    return "@b" + func.left(func.md5(func.lower(brand)), 8, type_=Text)


def class_tag(etim_class: ColumnElement[str]) -> ColumnElement[str]:
    return "@c" + func.left(func.md5(etim_class), 8, type_=Text)


def indexed_words(supplier_id: str, *runs: str) -> str:
    """SQL for the `words` of the version `v`, whose product is looked for in each of `runs`.

    An article is also found by its product's words. Most repeat their product's texts, and leave those out.
    """
    products = ", ".join(
        f"(SELECT words FROM versions WHERE run_id = {run} AND record_id = v.product_id)" for run in runs
    )
    tagged = {supplier_tag: supplier_id, brand_tag: "v.brand", class_tag: "v.etim_class"}
    tags = ", ".join(
        str(tag(literal_column(value)).compile(compile_kwargs={"literal_binds": True}))
        for tag, value in tagged.items()
    )
    return rf"""replace(' ' || concat_ws(' ',
        nullif(split_part(v.words, E'\n', 1), ''),
        CASE WHEN v.product_id IS NULL
            OR split_part(v.words, E'\n', 2) IS DISTINCT FROM split_part(coalesce({products}), E'\n', 2)
            THEN nullif(split_part(v.words, E'\n', 2), '') END,
        CASE WHEN v.product_id IS NOT NULL THEN '{LINKED}' END,
        {tags}
    ), ' ', ' ' || (v.record_id >> {BLOCK_BITS}) || '_')::tsvector"""
