"""Making, reading and checking tokens. They are random, and stored only as hashes."""

import hmac
import secrets
from hashlib import sha256


def new_token() -> str:
    # Hex never starts with a dash, which a command line would read as a flag.
    return secrets.token_hex(20)


def bearer_token(authorization: str | None) -> str | None:
    """The token in the value of an `Authorization` header."""
    scheme, _, token = (authorization or "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def hash_token(token: str) -> bytes:
    # A token from a command line may hold bytes that are not UTF-8.
    return sha256(token.encode(errors="replace")).digest()


def token_matches(token: str | None, hashed: bytes) -> bool:
    return token is not None and hmac.compare_digest(hash_token(token), hashed)


def signature(hashed: bytes, text: str) -> str:
    """What only someone who has the token, or its hash, can make of the text."""
    return hmac.new(hashed, text.encode(errors="replace"), sha256).hexdigest()
