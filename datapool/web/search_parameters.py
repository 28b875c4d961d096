"""A search's address, which is the same on the page and in the API."""

from typing import Annotated

import msgspec

from datapool.consumers.criteria import Criteria, FeatureFilter
from datapool.consumers.search import CURSOR_PATTERN
from datapool.web.parameters import Text, described

PAGE_SIZE = 25

Words = Annotated[
    Text | None, described("A GTIN, a number with any punctuation, or the beginnings of words.")
]
SupplierCode = Annotated[Text | None, described("A supplier's code.")]
_FEATURE = (
    "Within a class, and as often as needed: `EF000007:EV000270`, `EF000227:16`, or a range such as "
    "`EF000227:10..16`, of which one end may be left out."
)


class SearchParameters(msgspec.Struct, kw_only=True):
    q: Words = None
    supplier: SupplierCode = None
    brand: Annotated[Text | None, described("In any case. A product without one has its manufacturer.")] = (
        None
    )
    etim_class: Annotated[Text | None, described("Such as `EC000042`.")] = None
    feature: Annotated[list[Text], described(_FEATURE)] = []
    expired: Annotated[bool, described("Also find expired products.")] = False
    cursor: Annotated[str, msgspec.Meta(pattern=CURSOR_PATTERN)] | None = None

    def criteria(self) -> Criteria:
        features = tuple(dict.fromkeys(map(FeatureFilter.parse, self.feature)))
        return Criteria(self.q, self.supplier, self.brand, self.etim_class, features, self.expired)
