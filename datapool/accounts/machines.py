"""How a supplier's machines sign in to FTP and SFTP. A suspended supplier's are nobody.

`address` is the client's IP address. It is None for an open connection, whose check is no attempt.
"""

from sqlalchemy import select

from datapool.accounts import attempts
from datapool.accounts.actors import Actor
from datapool.accounts.companies import is_code
from datapool.accounts.models import SshKey, Supplier, Token
from datapool.accounts.ssh_keys import read_key
from datapool.accounts.tokens import actor_of_supplier_token, digest_of
from datapool.errors import PoolError
from datapool.pool import Pool


def actor_by_password(pool: Pool, code: str, token: str, address: str | None) -> Actor | None:
    """The password is a token of that very supplier."""
    attempt = attempts.SignIn(pool, f"supplier {code}", address) if address is not None else None
    if attempt and attempt.is_barred():
        return None
    query = select(Token, Supplier).join(Supplier).where(Token.digest == digest_of(token))
    with pool.transaction() as session:
        found = session.execute(query).first()
    if not found or found.Supplier.code != code:
        if attempt:
            attempt.failed()
        return None
    return None if found.Supplier.suspended_at else actor_of_supplier_token(*found)


def actor_by_ssh_key(
    pool: Pool, code: str, public_key_openssh_line: str, address: str | None
) -> Actor | None:
    """Whose key this is. The SSH server proves that the client holds its private half."""
    allowance = attempts.unknown_keys_from(address) if address is not None else None
    if allowance and allowance.is_spent(pool):
        return None
    key = _known_key(pool, code, public_key_openssh_line)
    if not key:
        if allowance:
            allowance.spend(pool)
        return None
    return Actor(f"SSH key {key.fingerprint[:15]} of {code}", "uploader", supplier_id=key.supplier_id)


def _known_key(pool: Pool, code: str, line: str) -> SshKey | None:
    try:
        query = select(SshKey).filter_by(fingerprint=read_key(line).fingerprint)
    except PoolError:
        return None
    query = query.join(Supplier).where(Supplier.code == code, Supplier.suspended_at.is_(None))
    with pool.transaction() as session:
        return session.scalar(query) if is_code(code) else None
