"""The columns of PAB 2.0's files, under their Dutch names."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from operator import itemgetter

ENCODING = "cp1252"


class Layout:
    def __init__(self, name: str, widths: dict[str, int]) -> None:
        self.name, self.width = name, sum(widths.values())
        edges = pairwise(accumulate(widths.values(), initial=0))
        self.columns = {column: slice(*edge) for column, edge in zip(widths, edges, strict=True)}
        self._cut: Callable[[str], tuple[str, ...]] = itemgetter(*self.columns.values())

    def read(self, row: bytes) -> dict[str, str]:
        """Without the blank columns."""
        cells = map(str.strip, self._cut(text_of(row)))
        return {column: cell for column, cell in zip(self.columns, cells, strict=True) if cell}

    def span(self, first: str, last: str) -> slice:
        return slice(self.columns[first].start, self.columns[last].stop)


def text_of(row: bytes) -> str:
    """Programs pad with zero bytes too."""
    return row.decode("ascii" if row.isascii() else ENCODING, "replace").replace("\0", " ")


PRODUCT_HEADER = Layout("HProduct.txt", {"Bericht versie": 3, "Mutatiecode": 1, "other columns": 64})
PRODUCTS = Layout(
    "Product.txt",
    {
        "Mutatiecode": 1,
        "Productcode fabrikant": 20,
        "GLN fabrikant": 13,
        "GTIN product": 14,
        "Ingangsdatum": 8,
        "Productomschrijving": 70,
        "Statuscode": 3,
        "GTIN product opvolger": 14,
        "Productcode opvolger": 20,
        "GTIN product voorganger": 14,
        "Productcode voorganger": 20,
        "Netto gewicht": 19,
        "Eenheid gewicht": 3,
        "Fabrikaat": 35,
        "Productserie": 35,
        "Producttype": 35,
        "Code productgroep": 4,
        "Volgnummer productklasse": 3,
        "Versie normblad": 2,
        "Status normblad": 1,
        "Deeplink": 512,
    },
)
FEATURES = Layout(
    "ProdSpec.txt",
    {
        "Productcode fabrikant": 20,
        "GLN fabrikant": 13,
        "feature": 8,
        "value": 8,
        "columns 50-117": 68,
        "reason": 2,
        "number": 20,
        "logical": 3,
        "from": 20,
        "to": 20,
    },
)
ARTICLE_HEADER = Layout(
    "HArtLev.txt",
    {
        "Bericht versie": 3,
        "Bericht type": 3,
        "Artikelberichtnummer": 17,
        "Berichtdatum": 8,
        "Mutatiecode": 1,
        "Indicatie prijswijziging": 3,
        "GLN leverancier": 13,
        "GLN afnemer": 13,
        "GLN centraal artikelbestand": 13,
    },
)
ARTICLES = Layout(
    "ArtLev.txt",
    {
        "Mutatiecode": 1,
        "Artikelcode leverancier": 20,
        "GLN leverancier": 13,
        "GTIN": 14,
        "Ingangsdatum prijsneutrale gegevens": 8,
        "Code bestelbaarheid": 3,
        "Code verwerkbaar": 3,
        "Statuscode": 3,
        "GTIN opvolger": 14,
        "Artikelcode opvolger": 20,
        "GTIN voorganger": 14,
        "Artikelcode voorganger": 20,
        "Aantal gebruikseenheden": 16,
        "Gebruikseenheid": 3,
        "GLN fabrikant": 13,
        "Productcode fabrikant": 20,
        "GTIN product": 14,
        "Artikelcode fabrikant artikel": 20,
        "GTIN fabrikant artikel": 14,
        "Afnamegroep code": 17,
        "CBS-nummer": 17,
        "Artikelomschrijving": 70,
        "Code verpakkingsvorm": 3,
        "Bruto gewicht": 19,
        "Eenheid gewicht": 3,
        "Hoogte verpakking": 19,
        "Lengte verpakking": 19,
        "Breedte verpakking": 19,
        "Eenheid afmeting": 3,
        "Eenheid afname": 3,
        "Minimum afname": 16,
        "Stapgrootte afname": 16,
        "Levertijd": 15,
        "Eenheid levertijd": 6,
        "Ingangsdatum prijsinformatie": 8,
        "Code BTW-tarief": 1,
        "BTW-percentage": 18,
        "Indicatie fabrikantprijs volgen": 3,
        "Bruto prijs bewerkingstoeslag": 16,
        "Kortingsgroep": 35,
        "Bruto prijs": 16,
        "Aantal prijsbasis": 10,
        "Prijseenheid": 3,
        "Netto prijs": 16,
        "Omrekenfactor prijs- naar besteleenheid": 16,
        "Valutacode": 3,
    },
)
PRICES = Layout(
    "ArtPr2.txt",
    {
        "Mutatiecode": 1,
        "Artikelcode leverancier": 20,
        "GLN leverancier": 13,
        "Ingangsdatum prijsinformatie": 8,
        "Bruto prijs": 16,
        "Netto prijs": 16,
        "Aantal prijsbasis": 10,
        "Prijseenheid": 3,
        "Valutacode": 3,
        "Bruto prijs bewerkingstoeslag": 16,
        "Indicatie fabrikantprijs volgen": 3,
        "Code BTW-tarief": 1,
        "BTW-percentage": 18,
    },
)
PARTIES = Layout("Relatie.txt", {"GLN": 13, "name": 35, "address": 81})

LAYOUTS = (PRODUCT_HEADER, PRODUCTS, FEATURES, ARTICLE_HEADER, ARTICLES, PRICES, PARTIES)
# Their columns are not established.
NOT_READ = ("ArtPlus.txt", "ArtIn.txt", "ArtToKo.txt")
PAB_1_ARTICLE_WIDTH = 375
