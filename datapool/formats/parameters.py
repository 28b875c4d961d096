"""parameters.xml: how the supplier wants one upload handled."""

from typing import Literal

import msgspec


class Parameters(msgspec.Struct, omit_defaults=True):
    """What is unset falls to the channel's settings."""

    generated_by: str | None = None
    description: str | None = None
    report_addresses: list[str] = []
    report_language: Literal["en", "nl"] | None = None
    publish_automatically: bool | None = None
    # The largest share of refused records, in per cent, at which it is published automatically.
    error_threshold: float | None = None
    skip_products: bool = False
    skip_articles: bool = False
    skip_prices: bool = False
    skip_media: bool = False
    type: Literal["complete", "mutation"] | None = None
    # Choices made in advance, by the question's code.
    choices: dict[str, str] = {}
    accept_any_gln: bool = False
    show_all_messages: bool = False
