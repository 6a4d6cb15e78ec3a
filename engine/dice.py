"""All chance in a match, as keyed hashes of its seed."""

from hashlib import sha256, shake_128


class Dice:
    """A roll depends only on the seed and its labels, never on which rolls came before."""

    def __init__(self, seed: str) -> None:
        self._key = sha256(seed.encode()).digest()

    def roll_bytes(self, count: int, *labels: str | int) -> bytes:
        return shake_128(self._key + "\0".join(map(str, labels)).encode()).digest(count)

    def roll(self, sides: int, *labels: str | int) -> int:
        """A number from 0 to `sides` - 1."""
        return int.from_bytes(self.roll_bytes(8, *labels)) % sides

    def roll_id(self, *labels: str | int) -> str:
        """A version 4 UUID in canonical form, which sorts as its raw bytes do."""
        text = self.roll_bytes(16, *labels).hex()
        variant = "89ab"[int(text[16], 16) % 4]
        return f"{text[:8]}-{text[8:12]}-4{text[13:16]}-{variant}{text[17:20]}-{text[20:]}"
