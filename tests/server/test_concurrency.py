import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from bench.standin.listener import chat, error
from kb.engines.exchange import ServerError

GOOD = chat('{"n": 1}')
PATIENCE = 30  # seconds; only a failing test waits this long


class Crowd:
    """Answers calls in groups of `size`, so a client that sends fewer at once gets no answer."""

    def __init__(self, size):
        self.regroup(size, GOOD)
        self._present = 0
        self._lock = threading.Lock()

    def regroup(self, size, answer):
        self._barrier, self._answer, self.peak = threading.Barrier(size, timeout=PATIENCE), answer, 0

    def __call__(self, call):
        with self._lock:
            self._present += 1
            self.peak = max(self.peak, self._present)
        self._barrier.wait()
        threading.Event().wait(0.02)  # lets a call over the limit arrive
        with self._lock:
            self._present -= 1
        return self._answer


def ask_together(client, count):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(client.ask, map(str, range(count))))


def test_the_limit_is_reached_and_never_passed(link):
    crowd = Crowd(4)
    ask_together(link(crowd, concurrency=4), 24)
    assert crowd.peak == 4


def test_a_wave_of_429s_halves_the_concurrency_once_and_it_recovers(link):
    refused = Crowd(8)
    refused.regroup(8, error(429, "Busy", {"Retry-After-Ms": "50"}))
    served = Crowd(4)
    client = link(*[refused] * 8, served, concurrency=8)
    ask_together(client, 8)
    assert served.peak in (4, 5)

    served.regroup(1, GOOD)
    for _ in range(20):
        client.ask()
    served.regroup(8, GOOD)
    ask_together(client, 16)
    assert served.peak == 8


def test_stop_ends_calls_in_flight_waiting_and_later(link):
    arrived, release = threading.Event(), threading.Event()
    client = link(lambda _: arrived.set() or (release.wait() and GOOD), concurrency=1)
    with ThreadPoolExecutor(3) as pool:
        try:
            calls = [pool.submit(client.ask) for _ in range(3)]
            assert arrived.wait(PATIENCE)
            client.server.stop()
            assert all(isinstance(call.exception(PATIENCE), ServerError) for call in calls)
        finally:
            release.set()
    with pytest.raises(ServerError, match="Stopped"):
        client.ask()
    assert len(client.calls) == 1


@pytest.mark.parametrize("status", [429, 503])
def test_stop_ends_a_pause(link, status):
    arrived = threading.Event()
    client = link(lambda _: arrived.set() or error(status, "Busy", {"Retry-After": "100"}))
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(client.ask)
        assert arrived.wait(PATIENCE)
        with pytest.raises(TimeoutError):
            call.exception(0.1)
        client.server.stop()
        assert isinstance(call.exception(PATIENCE), ServerError)
    assert len(client.calls) == 1


def test_a_paid_call_in_flight_survives_a_fatal_error(link):
    arrived, release = threading.Event(), threading.Event()
    client = link(lambda _: arrived.set() or (release.wait(PATIENCE) and GOOD), error(402, "Pay up"))
    with ThreadPoolExecutor(1) as pool:
        paid = pool.submit(client.ask)
        assert arrived.wait(PATIENCE)
        with pytest.raises(ServerError):
            client.ask()
        release.set()
        assert paid.result().reply == {"n": 1}
