"""docs/python.md is run as it stands."""

import asyncio
import inspect
import re
from importlib.resources import files
from pathlib import Path

import pytest

import kb

MANUAL = (Path(__file__).parents[1] / "docs/python.md").read_text("utf-8")
EXAMPLES = re.findall(r"^```python\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(examples):
        names = {}
        for number, example in enumerate(examples, 1):
            exec(compile(example, f"example {number} of docs/python.md", "exec"), names)
        return names

    return run


def test_the_examples_run(run, capsys):
    assert run(EXAMPLES)["load"].answered
    assert "immutable" in capsys.readouterr().out


def test_they_run_with_a_model_inside_a_running_event_loop(run, standin, capfd):
    async def notebook():
        return run(EXAMPLES[:3])

    assert asyncio.run(notebook())["compiled"].model_calls > 0
    assert capfd.readouterr() == ("", "")


def test_the_manual_gives_every_method_as_it_is():
    for name, method in inspect.getmembers(kb.Wiki, inspect.isfunction):
        if not name.startswith("_"):
            parameters = list(inspect.signature(method).parameters.values())[1:]
            written = ", ".join(str(each.replace(annotation=each.empty)) for each in parameters)
            assert f"`{name}({written})`" in MANUAL


def test_every_public_name_is_there_and_typed():
    assert all(getattr(kb, name) for name in kb.__all__)
    assert files("kb").joinpath("py.typed").is_file()


def test_a_folder_that_is_no_workspace_says_how_to_make_one(tmp_path):
    with pytest.raises(kb.UsageError, match="kb init"):
        kb.open(tmp_path)
