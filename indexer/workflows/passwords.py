"""Hashes of what staff prove themselves with."""

import hashlib
import hmac
import secrets
import unicodedata

# One of the scrypt settings that OWASP recommends. It needs 16 MiB, so many logins at once do no harm.
_COST = (2**14, 8, 5)


def _scrypt(password: str, salt: str, n: int, r: int, p: int) -> str:
    typed = unicodedata.normalize("NFKC", password).encode()
    return hashlib.scrypt(typed, salt=salt.encode(), n=n, r=r, p=p, dklen=32).hex()


def hash_password(password: str) -> str:
    """`scrypt$n$r$p$salt$hash`, with a new salt."""
    salt = secrets.token_hex(16)
    return "$".join(("scrypt", *map(str, _COST), salt, _scrypt(password, salt, *_COST)))


def is_password(password: str, stored: str) -> bool:
    """With no stored hash it is false, and takes as long, so the time does not tell which names exist."""
    if not stored:
        hash_password(password)
        return False
    _, n, r, p, salt, expected = stored.split("$")
    return hmac.compare_digest(_scrypt(password, salt, int(n), int(r), int(p)), expected)


def new_secret() -> str:
    return "cat_" + secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    """A random secret of 256 bits cannot be guessed, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()
