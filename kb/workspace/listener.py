"""How long work tells a front end what it is doing."""


class Listener:
    """Ignores everything. Subclass it to show progress and hints."""

    def progress(self, stage: str, done: int, total: int) -> None:
        """`done` of `total` steps of `stage` are finished."""

    def notice(self, message: str) -> None:
        """Something that the user should hear, and that is no failure."""
