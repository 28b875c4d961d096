"""Who is acting, and what each role may do."""

from dataclasses import dataclass
from typing import Literal, get_args

from sqlalchemy.orm import Session

from datapool.accounts.models import AuditEvent
from datapool.errors import Forbidden
from datapool.phrases import say

Role = Literal["operator", "administrator", "reviewer", "uploader", "consumer"]
ROLES: tuple[Role, ...] = get_args(Role)
REVIEWING_ROLES: tuple[Role, ...] = ("reviewer", "administrator")
SUPPLIER_ROLES: tuple[Role, ...] = ("uploader", *REVIEWING_ROLES)


@dataclass(frozen=True)
class Actor:
    """A person, a token, an e-mailed link or the command line. A supplier's token acts as an uploader."""

    name: str
    role: Role | Literal["link"]
    supplier_id: int | None = None
    consumer_id: int | None = None
    user_id: int | None = None
    # The one provision that a link opens. Its holder has no other right.
    provision_id: int | None = None

    @property
    def email(self) -> str | None:
        return self.name if self.user_id else None

    @property
    def is_operator(self) -> bool:
        return self.role == "operator"

    @property
    def may_upload(self) -> bool:
        return self.is_operator or self.role in SUPPLIER_ROLES

    @property
    def may_review(self) -> bool:
        return self.is_operator or self.role in REVIEWING_ROLES

    @property
    def may_administer(self) -> bool:
        return self.role in ("operator", "administrator")

    @property
    def may_manage(self) -> bool:
        """The company's webhooks and saved selections."""
        return self.may_administer or bool(self.consumer_id)

    def speaks_for(self, supplier_id: int) -> bool:
        return self.is_operator or self.supplier_id == supplier_id

    def require_operator(self) -> None:
        if not self.is_operator:
            raise Forbidden("Only the pool's operator can do this.")

    def require_uploader(self) -> None:
        if not self.may_upload:
            raise Forbidden("Provisions are for suppliers. A consumer reads what has been published.")

    def require_reviewer(self) -> None:
        if not self.may_review:
            raise Forbidden(say("Only a reviewer can do this. Ask one of your company's reviewers."))

    def require_administrator(self) -> None:
        if not self.may_administer:
            raise Forbidden("Only a supplier's administrator or the pool's operator can do this.")

    def require_manager(self) -> None:
        if not self.may_manage:
            self.require_administrator()

    def audit(
        self,
        session: Session,
        action: str,
        detail: str = "",
        supplier_id: int | None = None,
        provision_id: int | None = None,
    ) -> None:
        event = AuditEvent(actor=self.name, action=action, detail=detail)
        event.supplier_id, event.provision_id = supplier_id, provision_id
        session.add(event)


COMMAND_LINE = Actor("command line", "operator")
# Signs what happens by rule or by the clock.
THE_POOL = Actor("the pool", "operator")
