"""Faults at each stage, on real processes. FAULT_ROUNDS says how many, and FAULT_SEED which."""

import os
from contextlib import closing
from itertools import cycle, islice
from random import Random

import pytest

from tests.faults.trade import RECOVERY_SECONDS, Trade
from tests.faults.traps import STAGES
from tests.faults.victim import FAULTS, victim_in
from tests.remotes import Server, http_server
from tests.service.serving import eventually

# The first rounds of this one strike where each fault could do most harm.
SEED = os.environ.get("FAULT_SEED", "6548")
ROUNDS = int(os.environ.get("FAULT_ROUNDS", len(FAULTS)))


def planned():
    """The faults take turns, and each meets every stage before it meets one again."""
    stages = {
        fault: cycle(Random(f"{SEED}/{fault}").sample([*STAGES, None], len(STAGES) + 1)) for fault in FAULTS
    }
    return [
        (number, fault, next(stages[fault])) for number, fault in enumerate(islice(cycle(FAULTS), ROUNDS))
    ]


@pytest.fixture(scope="module")
def trade(tmp_path_factory, certificate):
    receiver = Server("https", "127.0.0.1", tmp_path_factory.mktemp("receiver"))
    with (
        http_server(receiver, certificate, {}) as receiver.port,
        victim_in(tmp_path_factory.mktemp("disk"), certificate) as victim,
    ):
        yield Trade(victim, receiver)


@pytest.mark.parametrize(("number", "fault", "stage"), planned())
def test_a_provision_is_published_whole_and_once(trade, number, fault, stage):
    if fault == "full_disk" and trade.victim.why_not_mounted:
        pytest.skip(f"needs a small disk of its own to fill, and got none: {trade.victim.why_not_mounted}")
    trade.play(fault, stage, Random(f"{SEED}/{number}"))


def test_a_file_that_kills_its_worker_every_time_fails_after_three_tries(trade):
    trade.prepare(20)
    with closing(trade.trap("report")):
        trade.upload()
        for run in (1, 2, 3):
            eventually(lambda run=run: trade.status()["run"] == run, RECOVERY_SECONDS)
            trade.victim.kill_workers()
    eventually(lambda: trade.state() == "failed", RECOVERY_SECONDS)
    assert (trade.status()["run"], trade.status()["findings"]) == (3, {"processing-failed": 1})

    trade.publish(20)
