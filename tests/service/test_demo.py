from datapool.accounts.actors import COMMAND_LINE
from datapool.provisions import queries
from datapool.service.demo import prepare_demo


def test_the_demo_has_a_provision_to_approve_and_one_with_questions(pool):
    welcome = prepare_demo(pool)
    [staged], [waiting] = (
        queries.list_provisions(pool, COMMAND_LINE, supplier=code, limit=1)
        for code in ("voltmere", "brinkaqua")
    )
    assert (staged.state, waiting.state) == ("staged", "waiting")
    assert {"etim-value-not-allowed", "etim-wrong-type", "gtin-check-digit"} <= set(staged.summary.findings)
    assert set(waiting.summary.questions) == {"mass-removal", "price-jump", "renumbering"}
    assert "reviewer@brinkaqua.example" in welcome
