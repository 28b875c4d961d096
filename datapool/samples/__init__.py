"""Made-up ETIM BMEcat catalogues, for the demo and the benchmark."""

from datapool.samples.companies import COMPANIES, Company
from datapool.samples.edits import revised, with_faults
from datapool.samples.generator import SampleProduct, products
from datapool.samples.writer import write_catalogue

__all__ = ["COMPANIES", "Company", "SampleProduct", "products", "revised", "with_faults", "write_catalogue"]
