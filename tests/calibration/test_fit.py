from random import Random

import pytest

from kb.calibration.fit import fit


def simulated(random, p, pages=16, writes=20):
    return {str(page): [[random.random() > p for _ in range(writes)]] for page in range(pages)}


@pytest.mark.parametrize("p", [0.75, 0.9, 0.98])
def test_the_interval_holds_the_true_p_about_95_times_in_100(p):
    random = Random(1)
    fits = [fit(simulated(random, p)) for _ in range(600)]
    assert 0.93 <= sum(each.low <= p <= each.high for each in fits) / len(fits) <= 0.98
    assert sum(bool(each.warnings) for each in fits) / len(fits) < 0.05


def test_no_damage_is_not_certainty():
    found = fit({"a": [[False] * 200]})
    assert (found.p, found.low, found.high) == (1, 0.9811, 1)
    assert found.logit_slope is None and not found.warnings


def test_without_writes_p_is_unknown():
    found = fit({"a": [[]]})
    assert (found.p, found.low, found.high) == (None, 0, 1)
    assert "unknown" in found.warnings[0]


def test_a_small_sample_is_called_small():
    assert "small: 199 of the 200" in fit({"a": [[False] * 199]}).warnings[0]


def test_horizons_stand_beside_the_geometric_law():
    found = fit(simulated(Random(2), 0.9, pages=2000))
    assert [(each.name, each.writes) for each in found.horizons] == [
        ("short", 2),
        ("medium", 10),
        ("long", 20),
    ]
    for each in found.horizons:
        assert each.observed == pytest.approx(0.9**each.writes, abs=0.03)
        assert each.predicted == pytest.approx(0.9**each.writes, abs=0.02)
    assert found.logit_slope == pytest.approx(-0.92, abs=0.08)


def test_damage_that_comes_late_is_a_bad_fit():
    found = fit({str(page): [[False] * 15 + [True] * 5] for page in range(16)})
    assert "fits badly" in found.warnings[0]


def test_damage_on_a_few_pages_widens_the_interval():
    spread = fit({str(page): [[True] * 2 + [False] * 18] for page in range(10)})
    gathered = fit({str(page): [[page == 0] * 20] for page in range(10)})
    assert spread.p == gathered.p
    assert gathered.low < spread.low - 0.1
