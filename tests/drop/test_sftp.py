import asyncio
import json
import random
import signal
import subprocess

import asyncssh
import psutil
import pytest

LARGE = random.Random(2).randbytes(3_000_000)


def with_sftp(drop, act):
    async def run():
        async with drop.ssh() as connection, connection.start_sftp_client() as client:
            return await act(client)

    drop.port("sftp")
    return asyncio.run(run())


def test_openssh_delivers_with_a_key_and_fetches_the_report(drop):
    drop.file("a.zip", LARGE)
    done = drop.sftp("put -pf a.zip default/", "chmod 600 default/a.zip", "ls -l default", "get -r reports")
    assert done.returncode == 0, done.stderr
    assert "3000000" in done.stdout
    assert drop.delivered() == [("a.zip", LARGE)]
    assert json.loads((drop.folder / "reports/latest.json").read_text())["file_name"] == "a.zip"
    assert len(list((drop.folder / "reports").iterdir())) == 4


def test_a_partial_file_outlasts_a_restart_and_waits_for_its_rename(drop):
    assert drop.sftp(f"put {drop.file('a.zip', LARGE[:1000])} a.zip.part").returncode == 0
    drop.kill()
    # The client also insists on the host key that it saw before.
    assert drop.sftp(f"reput {drop.file('a.zip', LARGE)} a.zip.part").returncode == 0
    assert drop.delivered() == []
    assert drop.sftp("rename a.zip.part a.zip").returncode == 0
    assert drop.delivered() == [("a.zip", LARGE)]
    assert drop.sftp("rename a.zip.part a.zip").returncode == 1


@pytest.mark.parametrize("with_ssh", [False, True])
def test_a_killed_client_leaves_nothing(drop, with_ssh):
    with subprocess.Popen(drop.sftp_command("-l", "2000"), stdin=subprocess.PIPE, cwd=drop.folder) as sftp:
        sftp.stdin.write(f"put {drop.file('a.zip', LARGE)}\n".encode())
        sftp.stdin.flush()
        drop.wait_for_first_bytes()
        # Left alone, ssh ends the session in good order.
        for process in [*(psutil.Process(sftp.pid).children() if with_ssh else ()), sftp]:
            process.kill()
    drop.wait_until_nothing_arrives()
    assert drop.delivered() == []


def test_ctrl_c_delivers_nothing_though_openssh_closes_the_file(drop):
    with subprocess.Popen(drop.sftp_command("-l", "4000"), stdin=subprocess.PIPE, cwd=drop.folder) as sftp:
        sftp.stdin.write(f"put {drop.file('a.zip', LARGE)}\n".encode())
        sftp.stdin.flush()
        drop.wait_for_first_bytes()
        sftp.send_signal(signal.SIGINT)
    drop.wait_until_nothing_arrives()
    assert sftp.returncode and drop.delivered() == []


def test_openssh_shows_why_a_file_is_refused(drop, configure):
    configure(max_drop_bytes=1_000_000, max_queued_provisions=1)
    for name in ("a.zip", "a.zip.part"):
        done = drop.sftp(f"put {drop.file(name, LARGE)}")
        assert done.returncode and "over the limit of 1,000,000 bytes" in done.stderr
    assert drop.sftp("rename a.zip.part a.zip").returncode
    done = drop.sftp(f"put {drop.file('b', 'x')}", "put b")
    assert done.returncode and "The queue is full" in done.stderr
    assert drop.delivered() == [("b", b"x")]


def test_a_token_is_the_password_of_its_own_supplier_only(drop, rival):
    async def deliver(client):
        await client.put(drop.folder / drop.file("a.xml", "x"), preserve=True)
        await client.get("reports/latest.json", drop.folder)
        return await client.listdir("../..")

    async def as_rival():
        await drop.ssh(user="rival")

    assert with_sftp(drop, deliver) == ["default", "reports", "a.xml"]
    assert json.loads((drop.folder / "latest.json").read_text())["supplier"] == "acme"
    with pytest.raises(asyncssh.PermissionDenied):
        asyncio.run(as_rival())


@pytest.mark.parametrize(("announced", "offset"), [(9, 0), (None, 5)])
def test_a_file_with_bytes_missing_is_refused_though_it_is_closed(drop, announced, offset):
    async def deliver(client):
        async with client.open("a.xml", "wb", asyncssh.SFTPAttrs(size=announced)) as file:
            await file.write(b"half", offset)

    with pytest.raises(asyncssh.SFTPFailure, match="Only 4 of 9 bytes"):
        with_sftp(drop, deliver)
    assert drop.delivered() == []


def test_there_are_no_links_commands_or_outside_files(drop):
    async def look(client):
        for refused in (client.symlink("a", "b"), client.link("a", "b"), client.rmdir("default")):
            with pytest.raises(asyncssh.SFTPOpUnsupported):
                await refused
        assert not await client.exists(__file__)
        async with drop.ssh() as connection:
            with pytest.raises(asyncssh.ChannelOpenError):
                await connection.run("true")

    with_sftp(drop, look)
