"""The checkout's own raw/, schema/ and wiki/. `make example` runs this to bring them up to date."""

import shutil
import tempfile
from pathlib import Path

from tests.support.workspaces import Workspace

CHECKOUT = Path(__file__).parents[2]


def compile_example(root):
    workspace = Workspace.make(root)
    shutil.copytree(CHECKOUT / "raw", root / "raw", dirs_exist_ok=True)
    assert not workspace.wiki.compile().failed
    return workspace


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        made = compile_example(Path(scratch)).root
        for folder in ("schema", "wiki", ".kb"):
            shutil.rmtree(CHECKOUT / folder, ignore_errors=True)
            shutil.copytree(made / folder, CHECKOUT / folder, ignore=shutil.ignore_patterns("cache"))
