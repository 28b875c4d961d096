"""The stored definitions of each supplier's own attributes."""

from sqlalchemy import ForeignKey, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from datapool.accounts.models import Supplier
from datapool.database import Base
from datapool.pool import Pool
from datapool.records.attributes import Attribute


class StoredAttribute(Base):
    __tablename__ = "attributes"

    supplier_id: Mapped[int] = mapped_column(ForeignKey("suppliers.id"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    type: Mapped[str]
    caption: Mapped[str]
    per_language: Mapped[bool]
    rule: Mapped[str | None]


def attributes_of(session: Session, supplier_id: int) -> list[Attribute]:
    """In the order of their names."""
    columns = [getattr(StoredAttribute, field) for field in Attribute.__struct_fields__]
    query = select(*columns).filter_by(supplier_id=supplier_id).order_by(StoredAttribute.name)
    return [Attribute(*row) for row in session.execute(query)]


def attributes_by_code(pool: Pool, supplier: str) -> list[Attribute]:
    """For their captions, on a page that already shows the supplier's records."""
    with pool.transaction() as session:
        return attributes_of(session, session.scalars(select(Supplier.id).filter_by(code=supplier)).one())
