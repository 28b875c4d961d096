"""The public keys with which a supplier's machines sign in to SFTP."""

import base64
import hashlib
from collections.abc import Sequence

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_ssh_public_key
from sqlalchemy import select

from datapool.accounts.actors import Actor
from datapool.accounts.companies import find_supplier, short_note
from datapool.accounts.models import SshKey
from datapool.errors import Conflict, NotFound, PoolError
from datapool.pool import Pool

MIN_RSA_BITS = 2048
_KINDS = ("ssh-ed25519", "ssh-rsa", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521")


def add_ssh_key(pool: Pool, actor: Actor, supplier: str, text: str) -> SshKey:
    """`text` is the content of a .pub file."""
    actor.require_administrator()
    with pool.transaction() as session:
        supplier_id = find_supplier(session, actor, supplier).id
        key = read_key(text)
        if session.scalar(select(SshKey).filter_by(supplier_id=supplier_id, fingerprint=key.fingerprint)):
            raise Conflict("This supplier already has that key.")
        key.supplier_id, key.created_by = supplier_id, actor.name
        session.add(key)
        actor.audit(session, "added SSH key", f"{key.fingerprint} {key.note}".strip(), supplier_id)
    return key


def list_ssh_keys(pool: Pool, actor: Actor, supplier: str) -> Sequence[SshKey]:
    actor.require_administrator()
    with pool.transaction() as session:
        query = select(SshKey).filter_by(supplier_id=find_supplier(session, actor, supplier).id)
        return session.scalars(query.order_by(SshKey.id)).all()


def remove_ssh_key(pool: Pool, actor: Actor, supplier: str, fingerprint: str) -> None:
    actor.require_administrator()
    with pool.transaction() as session:
        supplier_id = find_supplier(session, actor, supplier).id
        key = session.scalar(select(SshKey).filter_by(supplier_id=supplier_id, fingerprint=fingerprint))
        if not key:
            raise NotFound("There is no such key.")
        session.delete(key)
        actor.audit(session, "removed SSH key", f"{key.fingerprint} {key.note}".strip(), supplier_id)


def read_key(text: str) -> SshKey:
    """No message repeats the text, which may be a secret pasted by mistake."""
    if "PRIVATE KEY" in text or "PuTTY-User-Key-File" in text:
        raise PoolError(
            "That is a private key, which must stay on your own machine. It was not stored. "
            "Give the public key: the one line in the file that ends in .pub."
        )
    if "BEGIN SSH2 PUBLIC KEY" in text:
        raise PoolError("That key is in the SSH2 format. Convert it with `ssh-keygen -i -f FILE`.")
    if len(text.strip().splitlines()) > 1:
        raise PoolError("That is more than one line. Give one public key at a time, without line breaks.")
    kind, body, note, *_ = [*text.split(maxsplit=2), "", "", ""]
    if kind not in _KINDS:
        raise PoolError("A public key starts with ssh-ed25519, ssh-rsa or ecdsa-sha2, as in a .pub file.")
    try:
        key = load_ssh_public_key(f"{kind} {body}".encode())
    except ValueError, UnsupportedAlgorithm, NotImplementedError:
        raise PoolError("That public key is damaged. Perhaps only a part of it was copied.") from None
    if isinstance(key, RSAPublicKey) and key.key_size < MIN_RSA_BITS:
        raise PoolError(f"An RSA key needs at least {MIN_RSA_BITS} bits. Make a new one with `ssh-keygen`.")
    blob = base64.b64decode(key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).split()[1])
    digest = base64.b64encode(hashlib.sha256(blob).digest()).decode().rstrip("=")
    return SshKey(kind=kind, fingerprint=f"SHA256:{digest}", note=short_note(note))
