import pytest

from bench.standin.listener import chat
from kb.engines.exchange import TooLong

GOOD = chat('{"n": 1}')


def listing(**fields):
    return {"/v1/models": {"data": [{"id": "other", "max_model_len": 1}, {"id": "heron", **fields}]}}


OLLAMA = listing(id="heron:latest", owned_by="library")
TRAINED = {"model_info": {"general.architecture": "llama", "llama.context_length": 8192}}
SERVERS = {
    "vllm": (listing(max_model_len=6000), 6000),
    "openrouter": (listing(context_length=200_000), 200_000),
    "llama.cpp": (
        listing(id="a.gguf", owned_by="llamacpp")
        | {"/props": {"default_generation_settings": {"n_ctx": 512}}},
        512,
    ),
    "lm studio": (
        listing(owned_by="organization_owner")
        | {"/api/v0/models": {"data": [{"id": "heron", "loaded_context_length": 4000}]}},
        4000,
    ),
    "ollama, set": (OLLAMA | {"/api/show": {"parameters": "top_k 9\nnum_ctx    3000", **TRAINED}}, 3000),
    "ollama, set too high": (OLLAMA | {"/api/show": {"parameters": "num_ctx 99999", **TRAINED}}, 8192),
    "ollama, default": (
        OLLAMA
        | {"/api/show": TRAINED, "/api/ps": {"models": [{"name": "heron:latest", "context_length": 4096}]}},
        4096,
    ),
    "openai": (listing(owned_by="system"), None),
    "no list": ({}, None),
    "nonsense": (listing(max_model_len="big"), None),
    "web page": ({"/v1/models": b"<html>"}, None),
}


@pytest.mark.parametrize(("routes", "size"), SERVERS.values(), ids=SERVERS)
def test_the_window_is_detected(link, routes, size):
    assert link(routes=routes).server.context_tokens() == size


def test_the_setting_wins(link):
    assert link(routes=listing(max_model_len=6000), context_tokens=3000).server.context_tokens() == 3000


def test_a_prompt_that_cannot_fit_is_not_sent(link):
    client = link(GOOD, routes=listing(max_model_len=1000))
    with pytest.raises(TooLong):
        client.ask("word " * 900)
    assert client.calls == []


def test_the_reply_limit_fits_in_the_window(link):
    client = link(GOOD, context_tokens=2000)
    used = client.ask("word " * 800, max_tokens=8000).prompt_tokens
    assert 500 < client.calls[0].body["max_tokens"] < 2000 - used
