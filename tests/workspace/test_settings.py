import re

import pytest

import kb
from kb.workspace.environment import load_environment
from kb.workspace.settings import Settings, parse_settings, setting_names


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[guard]\nmax_round = 3", "Did you mean guard.max_rounds?"),
        ("[gaurd]\nmax_rounds = 3", "Did you mean guard.max_rounds?"),
        ("max_rounds = 3", "Did you mean guard.max_rounds?"),
        ('model = "small"', "Did you mean model.name?"),
        ("[guard]\nmax_rounds = 0", "at least 1"),
        ("[guard]\nmax_rounds = true", "whole number"),
        ("[guard]\nmax_age_days = nan", "a number"),
        ('[guard]\non_limit = "stop"', '"rebuild" or "block"'),
        ('[topics]\nwanted = "Crane"', "a list of strings"),
        ('[checks]\nforbidden = ["("]', "no regular expression"),
        ('[model]\nbase_url = "http://example.invalid"', "OPENAI_BASE_URL"),
        ("[guard", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named(text, said):
    with pytest.raises(kb.UsageError, match=re.escape(said)):
        parse_settings(text)


def test_the_default_file_shows_every_setting_at_its_default(empty):
    text = re.sub(r"^# (\w+ = )", r"\1", empty.read("schema/kb.toml"), flags=re.MULTILINE)
    assert parse_settings(text) == Settings()
    assert len(re.findall(r"^\w+ = ", text, re.MULTILINE)) == len(setting_names())


def test_flags_beat_the_environment_which_beats_the_file(empty, monkeypatch):
    empty.configure('[model]\nname = "file"\n')
    assert empty.wiki.status().model == "file"
    empty.write(".env", "KB_MODEL=dotenv\n")
    assert empty.wiki.status().model == "dotenv"
    monkeypatch.setenv("KB_MODEL", "environment")
    assert empty.wiki.status().model == "environment"
    assert kb.open(empty.root, model="flag").status().model == "flag"


def test_a_tracked_dotenv_cannot_choose_the_server(compiled, standin, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    compiled.write(".env", f"OPENAI_BASE_URL={standin.url}\n")
    compiled.git("add", "-f", ".env")
    with pytest.raises(kb.UsageError, match="tracked by git"):
        compiled.wiki.query("How long is North Quay?")
    compiled.write(".git/index", "damaged, so that git cannot tell")
    with pytest.raises(kb.KbError):
        load_environment(compiled.root)
    assert not standin.requests


def test_a_dotenv_in_another_encoding(empty):
    empty.write(".env", "KB_MODEL=small\n".encode("utf-16"))
    with pytest.raises(kb.UsageError, match="not UTF-8"):
        load_environment(empty.root)
