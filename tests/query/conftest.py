from tests.support.templates import compiled, modelled

__all__ = ["compiled", "modelled"]
