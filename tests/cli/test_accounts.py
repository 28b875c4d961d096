from rq import Worker

from datapool.accounts import people
from datapool.accounts.actors import COMMAND_LINE
from datapool.reports import outbox
from tests.accounts.keys import KEY, public
from tests.cli.running import run


def test_people_keys_and_suspension_from_the_shell(pool, acme, tmp_path):
    def datapool(line):
        done = run(*line.split(), folder=tmp_path, home=pool.settings.home)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "mailbox" in datapool("user add a@acme.example --role uploader --supplier acme --invite")
    datapool("user set a@acme.example --role administrator")
    assert [one.role for one in people.list_people(pool, COMMAND_LINE, supplier="acme")] == ["administrator"]
    datapool("user remove a@acme.example")
    assert not people.list_people(pool, COMMAND_LINE, supplier="acme")

    (tmp_path / "erp.pub").write_text(f"{public(KEY)} erp\r\n", encoding="utf-8-sig")
    fingerprint = datapool("key add erp.pub --supplier acme").strip()
    assert datapool("key list --supplier acme") == f"{fingerprint}\tssh-ed25519\terp\n"
    datapool(f"key remove {fingerprint} --supplier acme")

    datapool("supplier set acme --suspend")
    assert datapool("supplier list").endswith("\tsuspended\n")


def test_an_invitation_is_left_to_live_workers(pool, tmp_path):
    worker = Worker([pool.queue("lanes"), pool.queue("mail")], connection=pool.redis)
    worker.register_birth()
    try:
        line = "user add a@pool.example --role operator --invite"
        done = run(*line.split(), folder=tmp_path, home=pool.settings.home)
    finally:
        worker.register_death()
    assert "The running pool sends" in done.stdout
    assert outbox.is_due(pool)
