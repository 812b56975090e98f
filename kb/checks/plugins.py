"""Domain checks from other packages."""

from collections.abc import Callable, Iterable

from kb.checks.model import Claim, Finding
from kb.errors import UsageError

Plugin = Callable[[Claim], Iterable[Finding]]
GROUP = "kb.checks"


def load_plugin(name: str) -> Plugin:
    """Only installed entry points load, so a workspace's settings cannot bring code of their own."""
    from importlib.metadata import entry_points

    installed = entry_points(group=GROUP)
    if name not in installed.names:
        known = ", ".join(sorted(installed.names)) or "none"
        raise UsageError(
            f"checks.plugins names {name!r}, which is not installed (installed: {known}). "
            "Install its package, or take it out of schema/kb.toml."
        )
    try:
        plugin: Plugin = installed[name].load()
    except (ImportError, AttributeError) as error:
        raise UsageError(f"The check {name!r} does not load: {error}. Install its package again.") from error
    return plugin
