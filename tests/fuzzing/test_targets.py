"""The fuzzer's targets keep working, without atheris."""

from random import Random

import pytest

from datapool.provisions.dry_run import check_file
from tests.fuzzing.mutation import mutated
from tests.fuzzing.seeds import seeds
from tests.fuzzing.targets import Targets


@pytest.fixture(scope="module")
def fuzzing(tmp_path_factory):
    home = tmp_path_factory.mktemp("fuzzing")
    return Targets(home), seeds(home)


def test_each_target_takes_its_seeds_and_a_few_changes_to_them(fuzzing):
    targets, sound = fuzzing
    chance = Random(1)
    for name, contents in sound.items():
        for content in [*contents, *(mutated(chance.choice(contents), chance) for _ in range(10))]:
            getattr(targets, name)(content)


@pytest.mark.parametrize("name", ["bmecat", "xchange", "pab", "records", "archives"])
def test_the_seeds_reach_the_records(fuzzing, name):
    targets, sound = fuzzing
    for content in sound[name]:
        getattr(targets, name)(content)
        result = check_file(targets.path, targets.settings, targets.rules, None)
        assert result.records > result.refused, result.findings
