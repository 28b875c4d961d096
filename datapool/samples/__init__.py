"""Made-up catalogues, for the demo and the benchmark."""

from datapool.samples.companies import COMPANIES, Company
from datapool.samples.edits import revised, with_doubts, with_faults
from datapool.samples.generator import SampleProduct, products
from datapool.samples.model import MODEL_RELEASE, model_zip
from datapool.samples.pab_writer import write_pab
from datapool.samples.writer import write_catalogue
from datapool.samples.xchange_writer import write_xchange

__all__ = [
    "COMPANIES",
    "MODEL_RELEASE",
    "Company",
    "SampleProduct",
    "model_zip",
    "products",
    "revised",
    "with_doubts",
    "with_faults",
    "write_catalogue",
    "write_pab",
    "write_xchange",
]
