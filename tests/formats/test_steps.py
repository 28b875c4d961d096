import pytest

from datapool.formats.steps import ABREAST, finish, in_step, one_step


def work(name, steps, taken):
    for step in range(steps):
        taken.append((name, step))
        yield
    return name


def test_each_step_is_taken_for_all_before_the_next():
    taken = []

    assert in_step([work("a", 2, taken), work("b", 0, taken), work("c", 3, taken)]) == ["a", "b", "c"]
    assert taken == [("a", 0), ("c", 0), ("a", 1), ("c", 1), ("c", 2)]


@pytest.mark.parametrize("count", [0, ABREAST, 2 * ABREAST + 1])
def test_results_keep_their_order_whichever_ends_first(count):
    assert in_step([work(n, n % 5, []) for n in range(count)]) == list(range(count))


def test_a_plain_function_is_one_step_and_its_error_comes_through():
    assert finish(one_step(int)("7")) == 7
    with pytest.raises(ValueError, match="seven"):
        in_step([one_step(int)(text) for text in ("7", "seven")])
