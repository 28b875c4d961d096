"""Single-use links by which a person chooses a password.

The database holds only a seed. Making the link takes the secret key, so a copy of the tables opens nothing.
"""

import secrets
from datetime import timedelta

from itsdangerous import BadData, URLSafeSerializer
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from datapool.accounts.companies import require_active
from datapool.accounts.models import PasswordLink, User
from datapool.accounts.signing import secret_key
from datapool.accounts.users import actor_of, set_password
from datapool.database import now
from datapool.errors import BadLink
from datapool.pool import Pool
from datapool.settings import Settings


def issue(session: Session, user: User, lifetime: timedelta) -> PasswordLink:
    session.execute(delete(PasswordLink).where(PasswordLink.expires_at <= now()))
    session.add(
        link := PasswordLink(user_id=user.id, seed=secrets.token_hex(16), expires_at=now() + lifetime)
    )
    session.flush()
    return link


def url_of(settings: Settings, session: Session, link_id: int | None) -> str | None:
    """None if it no longer works."""
    seed = session.scalar(
        select(PasswordLink.seed).filter_by(id=link_id).where(PasswordLink.expires_at > now())
    )
    return seed and f"{settings.url}/password?link={_serializer(settings).dumps(seed)}"


def holder(pool: Pool, link: str) -> User:
    with pool.transaction() as session:
        return _holder(pool.settings, session, link)


def choose_password(pool: Pool, link: str, password: str) -> User:
    with pool.transaction() as session:
        # Of two who use a person's links at once, the second waits here and then finds the link gone.
        session.refresh(_holder(pool.settings, session, link), with_for_update=True)
        user = _holder(pool.settings, session, link)
        action = "reset password" if user.password_hash else "accepted invitation"
        set_password(user, password)
        actor_of(user).audit(session, action, user.email, user.supplier_id)
    return user


def _holder(settings: Settings, session: Session, link: str) -> User:
    try:
        seed = _serializer(settings).loads(link)
    except BadData:
        raise BadLink("This link is not valid. Perhaps only a part of it was copied.") from None
    live = (PasswordLink.seed == seed) & (PasswordLink.expires_at > now())
    user = session.scalar(select(User).join(PasswordLink).where(live))
    if not user:
        raise BadLink("This link has been used, or has expired.")
    require_active(session, user.supplier_id)
    return user


def _serializer(settings: Settings) -> URLSafeSerializer:
    return URLSafeSerializer(secret_key(settings), salt="password link")
