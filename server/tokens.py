"""Tokens are random, and kept only as hashes."""

import hmac
import secrets
from hashlib import sha256


def new_token() -> str:
    # Hex never starts with a dash, which a command line would read as a flag.
    return secrets.token_hex(20)


def hash_token(token: str) -> bytes:
    return sha256(token.encode(errors="replace")).digest()


def token_matches(token: str | None, hashed: bytes) -> bool:
    return token is not None and hmac.compare_digest(hash_token(token), hashed)
