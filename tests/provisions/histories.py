"""Random deliveries over so few numbers, products and GTINs that they keep colliding."""

from typing import NamedTuple

from hypothesis import strategies as st

from tests import catalogues

WRONG_GTIN, UNREADABLE = "4006381333932", "ten"


class Line(NamedTuple):
    number: str
    text: str | None
    price: str
    gtin: str | None
    part: str | None
    features: tuple
    delete: bool

    def xml(self, transaction):
        if transaction == "T_UPDATE_PRICES":
            return catalogues.new_prices(self.number, catalogues.price(self.price))
        if self.delete:
            return catalogues.delete(self.number)
        features = catalogues.features(dict(self.features))
        prices = catalogues.price(self.price)
        return catalogues.article(
            self.number, features, text=self.text, gtin=self.gtin, part=self.part, prices=prices
        )


class File(NamedTuple):
    transaction: str
    lines: list[Line]

    def xml(self):
        return catalogues.catalogue(
            *(line.xml(self.transaction) for line in self.lines), transaction=self.transaction
        )


lines = st.builds(
    Line,
    number=st.sampled_from("ABCD"),
    text=st.sampled_from(["one", "one", "one", "two", "two", None]),
    price=st.sampled_from(["10", "10", "11", UNREADABLE]),
    gtin=st.sampled_from([None, catalogues.gtin(1), catalogues.gtin(2), WRONG_GTIN]),
    part=st.sampled_from([None, "X", "Y", "Z"]),
    features=st.sampled_from([(), (("EF1", "1"),), (("EF1", "2"),), (("EF2", "1"),)]),
    delete=st.sampled_from([False] * 5 + [True]),
)
files = st.builds(
    File,
    st.sampled_from(
        ["T_NEW_CATALOG", "T_NEW_CATALOG", "T_UPDATE_PRODUCTS", "T_UPDATE_PRODUCTS", "T_UPDATE_PRICES"]
    ),
    st.lists(lines, min_size=1, max_size=4, unique_by=lambda line: line.number),
)
