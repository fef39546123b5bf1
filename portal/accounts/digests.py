"""Random secrets, of which only a digest is stored."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_hex(24)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
