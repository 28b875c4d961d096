"""The pool's secret key, and the e-mailed links that are signed with it."""

import secrets
from datetime import timedelta
from functools import cache

from itsdangerous import BadData, SignatureExpired, URLSafeTimedSerializer

from datapool.accounts.actors import Actor
from datapool.errors import BadLink
from datapool.settings import Settings
from datapool.storage import Store, made_once, store_of

SECRET_KEY_FILE = "secret-key"
# As long as a provision can wait for an answer.
LINK_LIFETIME = timedelta(days=14)


def secret_key(settings: Settings) -> str:
    return settings.secret_key or _generated_key(store_of(settings))


@cache
def _generated_key(store: Store) -> str:
    return made_once(store, SECRET_KEY_FILE, lambda: secrets.token_hex(32).encode()).decode()


def sign_link(settings: Settings, provision_id: int, mail_id: int) -> str:
    """It names no run, so it outlives a provision's being staged again."""
    return _serializer(settings).dumps([provision_id, mail_id])


def link_holder(settings: Settings, link: str) -> Actor:
    try:
        provision_id, mail_id = _serializer(settings).loads(link, int(LINK_LIFETIME.total_seconds()))
    except SignatureExpired:
        raise BadLink(f"This link has expired: a link works for {LINK_LIFETIME.days} days.") from None
    except BadData:
        raise BadLink("This link is not valid. Perhaps only a part of it was copied.") from None
    return Actor(f"the link in e-mail {mail_id}", "link", provision_id=provision_id)


def _serializer(settings: Settings) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(secret_key(settings), salt="provision link")
