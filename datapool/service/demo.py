"""A pool to look around in: made-up suppliers, published catalogues, and provisions that need a person."""

import io
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from msgspec.structs import replace

from datapool import samples
from datapool.accounts import companies, tokens, users
from datapool.accounts.actors import COMMAND_LINE, Role
from datapool.errors import Conflict, NotFound
from datapool.pool import Pool
from datapool.provisions import intake, queries, review
from datapool.provisions.models import SUBJECTS
from datapool.provisions.reference_data import add_reference
from datapool.reference import Reference
from datapool.samples import COMPANIES, Company, SampleProduct
from datapool.samples.pictures import files_of
from datapool.service.follow import follow
from datapool.settings import Settings

SEED, CATALOGUE_SIZE = 1, 240
CONSUMER = "Demo Installations"
_REVIEWED, _ASKED = COMPANIES[:2]
# Its lane is free.
_DELIVERING = COMPANIES[2]
_LOGINS: list[tuple[Role, str, str | None]] = [
    ("reviewer", f"reviewer@{_REVIEWED.code}.example", _REVIEWED.code),
    ("uploader", f"uploader@{_REVIEWED.code}.example", _REVIEWED.code),
    ("reviewer", f"reviewer@{_ASKED.code}.example", _ASKED.code),
    ("administrator", f"admin@{_REVIEWED.code}.example", _REVIEWED.code),
    ("consumer", "buyer@installer.example", None),
    ("operator", "operator@pool.example", None),
]


def demo_settings(settings: Settings) -> Settings:
    """On loopback, sending no mail, and by default beside a real pool and not in it."""
    usual = Settings().home
    home = usual.with_name(f"{usual.name}-demo") if settings.home == usual else settings.home
    return replace(
        settings,
        home=home,
        # A store goes with its database.
        store_folder=settings.store_folder if settings.database_url else None,
        s3_url=settings.s3_url if settings.database_url else None,
        host="127.0.0.1",
        drop_host=None,
        ftp_public_address=None,
        public_url=None,
        smtp_url=None,
    )


def prepare_demo(pool: Pool) -> str:
    """Fills a new pool, and gives a demo that is started again new passwords. Returns the welcome."""
    present = {supplier.code for supplier in companies.list_suppliers(pool, COMMAND_LINE)}
    if present and _REVIEWED.code not in present:
        raise Conflict("This pool has real suppliers. For the demo, set DATAPOOL_HOME to another folder.")
    for company in COMPANIES:
        if company.code not in present:
            companies.add_supplier(
                pool,
                COMMAND_LINE,
                company.code,
                company.name,
                [company.gln],
                [f"data@{company.code}.example"],
            )
    if not Reference(pool.store).etim(samples.MODEL_RELEASE):
        model = io.BytesIO(samples.model_zip())
        add_reference(pool, COMMAND_LINE, model, "demo-model.zip", samples.MODEL_RELEASE)
    logins = [
        f"  {role:13} {email:28} {_password(pool, role, email, supplier)}"
        for role, email, supplier in _LOGINS
    ]
    for company in COMPANIES:
        if not queries.list_provisions(pool, COMMAND_LINE, supplier=company.code, limit=1):
            _deliver_catalogues(pool, company)
    token = tokens.add_token(pool, COMMAND_LINE, consumer=CONSUMER)
    drop_token = tokens.add_token(pool, COMMAND_LINE, supplier=_DELIVERING.code)
    (host, ftp_port), (_, sftp_port) = pool.settings.ftp_address, pool.settings.sftp_address
    return "\n".join(
        [
            f"\nThe demo is at {pool.settings.url}. Sign in as a reviewer.",
            f"{_REVIEWED.name} has a provision to approve, and {_ASKED.name} one with questions.\n",
            *logins,
            f"\nThe API:  curl -H 'Authorization: Bearer {token}' \\",
            f"            '{pool.settings.url}/api/v1/articles?q=breaker'",
            f"The drop: curl -T FILE ftp://{_DELIVERING.code}:{drop_token}@{host}:{ftp_port}/",
            f"          sftp -P {sftp_port} {_DELIVERING.code}@{host}  (the same password)",
            f"The data: DATAPOOL_HOME={pool.settings.home}\nCtrl-C stops it.",
        ]
    )


def _password(pool: Pool, role: Role, email: str, supplier: str | None) -> str:
    try:
        return users.reset_password(pool, COMMAND_LINE, email)
    except NotFound:
        return users.add_user(
            pool, COMMAND_LINE, email, role, supplier, CONSUMER if role == "consumer" else None
        )


def _deliver_catalogues(pool: Pool, company: Company) -> None:
    first = _deliver(pool, company, samples.products(company, CATALOGUE_SIZE, SEED), "catalogue")
    review.approve(pool, COMMAND_LINE, first, None, ticking=SUBJECTS)
    follow(pool, COMMAND_LINE, first)
    if company is _REVIEWED:
        # Six products have gone, twelve are new, some have changed, and a few are faulty.
        later = samples.products(company, CATALOGUE_SIZE + 6, SEED, start=6)
        _deliver(pool, company, samples.with_faults(samples.revised(later, 0.15, SEED)), "catalogue-revised")
    elif company is _ASKED:
        later = samples.with_doubts(samples.products(company, CATALOGUE_SIZE, SEED))
        _deliver(pool, company, later, "catalogue-new-system")


def _deliver(pool: Pool, company: Company, products: Iterable[SampleProduct], name: str) -> int:
    products, archive = list(products), io.BytesIO()
    files = {file: content for product in products for file, content in files_of(product).items()}
    with TemporaryDirectory() as folder, ZipFile(archive, "w", ZIP_DEFLATED) as packing:
        path = Path(folder) / "catalogue.xml"
        samples.write_catalogue(path, company, products, categories=True, release=samples.MODEL_RELEASE)
        packing.write(path, path.name)
        for file, content in files.items():
            packing.writestr(f"media/{file}", content, ZIP_STORED)
    archive.seek(0)
    provision = intake.submit_file(pool, COMMAND_LINE, company.code, archive, f"{company.code}-{name}.zip")
    return follow(pool, COMMAND_LINE, provision.id).id
