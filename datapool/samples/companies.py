"""Invented suppliers, and the makers whose products they sell."""

from dataclasses import dataclass

from stdnum import ean


@dataclass(frozen=True)
class Maker:
    name: str
    brand: str
    trade: str
    country: str
    series: tuple[str, ...]


@dataclass(frozen=True)
class Company:
    code: str
    name: str
    # GS1 keeps 200 to 299 for use inside a company, so these numbers name nothing in the real world.
    gs1_prefix: str
    makers: tuple[Maker, ...]

    @property
    def gln(self) -> str:
        return self._gs1_number(9, 0)

    def maker_gln(self, maker: Maker) -> str:
        return self._gs1_number(8, self.makers.index(maker))

    def gtin(self, index: int) -> str:
        return self._gs1_number(0, index)

    def box_gtin(self, index: int) -> str:
        return self._gs1_number(1, index)

    def _gs1_number(self, block: int, index: int) -> str:
        digits = f"{self.gs1_prefix}{block}{index:08}"
        return f"{digits}{ean.calc_check_digit(digits)}"


_VOLTMERE = Maker("Voltmere Electric", "Voltmere", "electrical", "DE", ("Basis", "Linea", "Forte", "Nova"))
_BRINKAQUA = Maker("Brinkaqua Fittings", "Brinkaqua", "plumbing", "IT", ("Delta", "Rivo", "Fonte"))
_WHOLESALE_MAKERS = (
    Maker("Ohmstede Components", "Ohmstede", "electrical", "CZ", ("Domo", "Vector", "Prima")),
    Maker("Amperlund Systems", "Amperlund", "electrical", "SE", ("Fjord", "Polar")),
    Maker("Kranewijk Sanitair", "Kranewijk", "plumbing", "NL", ("Maas", "Waal", "Vecht")),
    Maker("Calorvane Heating", "Calorvane", "heating", "BE", ("Comfort", "Ember", "Solis")),
    Maker("Zefyrholm Climate", "Zefyrholm", "heating", "DK", ("Breeze", "Tempo")),
)

COMPANIES = (
    Company("voltmere", _VOLTMERE.name, "201", (_VOLTMERE,)),
    Company("brinkaqua", _BRINKAQUA.name, "202", (_BRINKAQUA,)),
    Company("tessendam", "Tessendam Technical Wholesale", "203", _WHOLESALE_MAKERS),
)
