import os

import pytest

from datapool import parallel


@pytest.mark.parametrize(("cores", "count", "processes"), [(1, 9, 1), (2, 2, 2), (2, 9, 3)])
def test_questions_and_results_keep_their_order(cores, count, processes):
    asked = []

    def answer(batch, question):
        asked.append((batch, question))
        return len(asked)

    done = list(parallel.in_order(lambda n, ask: (n, ask(-n), os.getpid()), range(count), cores, answer))

    assert asked == [(n, -n) for n in range(count)]
    assert [one[:2] for one in done] == [(n, n + 1) for n in range(count)]
    assert len({one[2] for one in done}) == processes
