"""The errors of the core that are more than a ValueError."""


class TooLargeError(MemoryError, ValueError):
    """The job would not fit in memory. Nothing large was allocated."""


class NotFiniteError(ValueError):
    """X holds a NaN or an infinity at `row` and `column`."""

    def __init__(self, message: str, row: int = -1, column: int = -1) -> None:
        super().__init__(message)
        self.row, self.column = row, column
