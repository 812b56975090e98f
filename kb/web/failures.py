"""What the reader and the terminal are told when a request or a job fails."""

import logging

from kb.errors import KbError, bug_message

_LOG = logging.getLogger("kb")


def explain(error: Exception) -> str:
    if isinstance(error, KbError | OSError):
        return str(error)
    message = bug_message(error)
    _LOG.error("%s", message, exc_info=_LOG.isEnabledFor(logging.DEBUG))
    return message
