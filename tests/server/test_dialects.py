"""Servers refuse different parts of a request."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from bench.standin.listener import Answer, chat, error

GOOD = chat('{"n": 1}')


def mode(call):
    return call.body.get("response_format", {}).get("type")


def test_the_first_request_is_strict_and_has_only_fields_that_all_servers_know(link):
    client = link(GOOD)
    client.ask()
    body = client.calls[0].body
    assert set(body) == {"model", "messages", "max_tokens", "temperature", "response_format"}
    assert body["response_format"]["json_schema"]["strict"] is True


@pytest.mark.parametrize(
    ("refused", "complaint", "settled"),
    [
        ({"json_schema"}, error(400, "This response_format type is unavailable now"), "json_object"),
        ({"json_schema"}, error(400, "Not permitted here", param="response_format"), "json_object"),
        ({"json_schema"}, Answer({"detail": [{"loc": ["body", "response_format"]}]}, 422), "json_object"),
        (
            {"json_schema"},
            Answer([{"error": {"message": "Bad name in response_schema"}}], 400),
            "json_object",
        ),
        ({"json_schema", "json_object"}, Answer({"error": "'response_format.type' is wrong"}, 400), None),
    ],
)
def test_json_modes_are_given_up_in_turn_and_for_good(link, refused, complaint, settled):
    client = link(lambda call: complaint if mode(call) in refused else GOOD)
    client.ask()
    client.ask()
    assert [mode(call) for call in client.calls[len(refused) :]] == [settled, settled]


def test_threads_that_are_refused_together_give_up_only_one_mode(link):
    client = link(lambda call: error(400, "No json_schema") if mode(call) == "json_schema" else GOOD)
    with ThreadPoolExecutor(16) as pool:
        assert len(list(pool.map(client.ask, "abcdefghijklmnop"))) == 16
    assert client.server.json_mode == "json_object"


def test_a_reasoning_model_is_learnt_from_its_errors(link):
    def reasoning(call):
        for field in ("max_tokens", "temperature"):
            if field in call.body:
                return error(400, "Unsupported parameter.", param=field)
        if call.body["messages"][0]["role"] == "system":
            return error(400, "This model does not support 'system' as a role.")
        return GOOD

    client = link(reasoning)
    client.ask("Describe the lock.")
    body = client.calls[-1].body
    assert (body["max_completion_tokens"], mode(client.calls[-1])) == (500, "json_schema")
    assert "JSON" in body["messages"][0]["content"] and "the lock" in body["messages"][0]["content"]


def test_a_limit_that_is_too_high_is_lowered(link):
    client = link(error(400, "max_tokens is too large: 8000. At most 4096 are supported."), GOOD)
    client.ask(max_tokens=8000)
    assert [call.body["max_tokens"] for call in client.calls] == [8000, 4096]


def test_an_azure_address_keeps_its_path_and_query(link):
    client = link(GOOD, path="/openai/v1/?api-version=preview", key="0123456789abcdef")
    client.ask()
    assert client.calls[0].path == "/openai/v1/chat/completions?api-version=preview"
    assert client.calls[0].headers["authorization"] == "Bearer 0123456789abcdef"
