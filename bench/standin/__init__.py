"""An OpenAI-compatible server that derives its replies from the prompt alone. It imports nothing from kb."""

from bench.standin.server import Request, StandIn

__all__ = ["Request", "StandIn"]
