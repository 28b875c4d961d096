import os
import signal
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import psycopg
import pytest
import redis

from datapool.errors import PoolError
from datapool.servers import programs, running
from datapool.settings import Settings

AWKWARD = "Jürgen's pool, 100% " + "long" * 30
STRANGER = {"user": 65534, "group": 65534, "extra_groups": []}
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")

USER = """
import sys
from datapool.servers import running
from datapool.settings import load_settings
with running(load_settings()) as addresses:
    print(addresses.database_url, flush=True)
    sys.stdin.read()
"""

FORKING_USER = """
import os, sys, psycopg, redis
from datapool.servers import running
from datapool.settings import load_settings
with running(load_settings()) as addresses:
    if os.fork() == 0:
        redis.Redis.from_url(addresses.redis_url).set("child", "was here")
        sys.exit()
    os.wait()
    with running(load_settings()):  # would stop the servers, had the child released the hold
        pass
    psycopg.connect(addresses.database_url).close()
    print(redis.Redis.from_url(addresses.redis_url).get("child").decode())
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("pool") / AWKWARD


@pytest.fixture
def settings(home):
    yield Settings(home=home)
    assert not server_processes(home)


def start_user(home, script=USER):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DATAPOOL_")}
    return subprocess.Popen(
        [sys.executable, "-c", script],
        env=environment | {"DATAPOOL_HOME": str(home)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def server_processes(home):
    return [p for p in psutil.process_iter(["cwd"]) if Path(p.info["cwd"] or "/").is_relative_to(home)]


def value(url, query):
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchone()[0]


def test_first_users_arrive_together_and_the_last_to_leave_stops_the_servers(tmp_path):
    users = [start_user(tmp_path) for _ in range(3)]
    urls = [user.stdout.readline().strip() for user in users]
    assert len({value(url, "SELECT pg_postmaster_start_time()") for url in urls}) == 1
    for user, url in zip(users, urls, strict=True):
        assert value(url, "SELECT 1") == 1
        user.communicate(timeout=30)  # would hang if a server held the pipes
        assert user.returncode == 0
    assert not server_processes(tmp_path)


def test_the_database_is_durable_and_knows_letters_beyond_ascii(settings):
    with running(settings) as (url, _), psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE other")
        connection.execute("CREATE EXTENSION pg_trgm")
        assert value(url.replace("/postgres?", "/other?"), "SELECT lower('ÄRGER')") == "ärger"
        assert value(url, "SELECT similarity('Шуруп', 'шуруп')") == 1
        for setting in ("fsync", "synchronous_commit", "full_page_writes"):
            assert value(url, f"SHOW {setting}") == "on"


def test_the_servers_are_private(settings):
    with running(settings) as (url, redis_url):
        assert value(url, "SHOW listen_addresses") == ""
        assert value(url, "SELECT array_agg(auth_method) FROM pg_hba_file_rules") == ["peer"]
        assert redis.Redis.from_url(redis_url).config_get("port", "save") == {"port": "0", "save": ""}
    for folder in (settings.home, settings.home / "servers"):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@as_root
def test_another_user_cannot_connect_even_where_home_is_open():
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        Path(home).chmod(0o755)
        with running(Settings(home=Path(home))) as (url, _):
            psql = [programs.program("psql"), url, "-c", "SELECT 1"]
            refused = subprocess.run(psql, capture_output=True, text=True, env={}, cwd="/", **STRANGER)
    assert "Permission denied" in refused.stderr


def test_ctrl_c_in_the_first_user_leaves_the_servers_to_the_others(settings):
    first = start_user(settings.home)
    first.stdout.readline()
    with running(settings) as addresses:
        os.killpg(first.pid, signal.SIGINT)
        first.communicate(timeout=30)
        assert value(addresses.database_url, "SELECT 1") == 1
        assert redis.Redis.from_url(addresses.redis_url).ping()


def test_a_forked_child_that_exits_leaves_the_servers_running(settings):
    assert start_user(settings.home, FORKING_USER).communicate(timeout=30) == ("was here\n", "")


def test_the_servers_of_a_killed_user_are_adopted(tmp_path):
    user = start_user(tmp_path)
    url = user.stdout.readline().strip()
    started = value(url, "SELECT pg_postmaster_start_time()")
    user.kill()
    user.communicate()
    with running(Settings(home=tmp_path)) as addresses:
        assert value(addresses.database_url, "SELECT pg_postmaster_start_time()") == started
    assert not server_processes(tmp_path)


def test_killed_servers_come_back_with_what_was_committed(settings):
    with running(settings) as before:
        with psycopg.connect(before.database_url) as connection:
            connection.execute("CREATE TABLE kept AS SELECT 7 AS number")
        pid_file = settings.home / "servers/postgresql/postmaster.pid"
        pid, rest = pid_file.read_text().split("\n", 1)
        valkey = psutil.Process(redis.Redis.from_url(before.redis_url).info()["process_id"])
        os.kill(int(pid), signal.SIGKILL)
        valkey.kill()
        # After a reboot the old pid can be another program's.
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=pid_file.stat().st_uid) as bystander:
            pid_file.write_text(f"{bystander.pid}\n{rest}")
            with running(settings) as after:
                assert value(after.database_url, "SELECT number FROM kept") == 7
                assert redis.Redis.from_url(after.redis_url).ping()
            assert bystander.poll() is None


def test_a_server_that_cannot_start_says_why(settings):
    with running(settings):
        pass
    overrides = settings.home / "servers/postgresql/postgresql.auto.conf"
    overrides.write_text("max_connections = many\n")
    try:
        with pytest.raises(PoolError, match=r"(?s)did not start.*max_connections"), running(settings):
            pass
    finally:
        overrides.write_text("")


def test_external_servers_replace_embedded_ones_each_by_itself(tmp_path):
    home = tmp_path / "home"
    with running(Settings(home=home, database_url="postgresql:///own", redis_url="unix:///own")) as addresses:
        assert addresses == ("postgresql:///own", "unix:///own")
    assert not home.exists()
    with running(Settings(home=home, database_url="postgresql:///own")) as addresses:
        assert addresses.database_url == "postgresql:///own"
        assert redis.Redis.from_url(addresses.redis_url).ping()
    assert not (home / "servers/postgresql").exists()


def test_a_home_that_cannot_be_made_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(PoolError, match="DATAPOOL_HOME"), running(Settings(home=tmp_path / "file")):
        pass


def test_a_failed_install_is_explained(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(programs, "cache", lambda: tmp_path / "file")
    with pytest.raises(PoolError, match=r"(?s)could not be installed.*File exists.*DATAPOOL_DATABASE_URL"):
        programs.program("postgres")
