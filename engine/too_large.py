"""The error for input that would cost more than its reader allows."""


class TooLarge(ValueError):
    def __init__(self, what: str, most: int, unit: str) -> None:
        super().__init__(f"{what} more than {most:,} {unit}")
