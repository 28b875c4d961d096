import io
import json
import random
import subprocess
from ftplib import FTP, error_perm, error_temp

import pytest

from datapool.accounts import tokens
from datapool.accounts.actors import COMMAND_LINE
from datapool.drop import ftp
from datapool.provisions import lane
from tests.catalogues import article, catalogue

LARGE = random.Random(1).randbytes(3_000_000)


@pytest.mark.parametrize("tls", [True, False])
def test_curl_delivers_and_fetches_the_report(drop, acme, tls):
    content = catalogue(article("A"))
    assert drop.curl("default/", "-T", drop.file("night.xml", content), tls=tls).returncode == 0
    assert drop.delivered() == [("night.xml", content.encode())]
    assert json.loads(drop.curl("reports/latest.json", tls=tls).stdout)["state"] == "queued"
    assert "is queued" in drop.curl("reports/latest.html", tls=tls).stdout

    lane.advance(drop.pool, acme.id)

    status = json.loads(drop.curl("reports/latest.json", tls=tls).stdout)
    assert (status["state"], status["articles"]["new"]) == ("staged", 1)
    page = drop.curl(f"reports/{status['id']}-night.xml.html", tls=tls).stdout
    assert "is ready for review" in page and "link=" not in page


def test_lftp_renames_a_partial_file_and_mirrors_the_reports(drop):
    drop.file("a.zip", LARGE)
    assert drop.lftp("put a.zip -o a.zip.part").returncode == 0
    assert drop.delivered() == []
    done = drop.lftp("mv a.zip.part a.zip; chmod 644 a.zip; cls -l; put a.zip -o b.zip; mirror reports")
    assert done.returncode == 0, done.stderr
    assert "3000000" in done.stdout and "default/" in done.stdout
    assert drop.delivered() == [("a.zip", LARGE), ("b.zip", LARGE)]
    assert (drop.folder / "reports/latest.json").stat().st_mode & 0o400
    assert json.loads((drop.folder / "reports/latest.json").read_text())["file_name"] == "b.zip"


def test_the_same_file_each_night_is_a_provision_each_night(drop):
    for _ in range(2):
        assert drop.curl("", "-T", drop.file("a.xml", "same"), "-C", "-").returncode == 0
    assert drop.delivered() == [("a.xml", b"same")] * 2


@pytest.mark.parametrize("tls", [True, False])
@pytest.mark.parametrize("how", ["killed", "timed out"])
def test_a_client_that_stops_halfway_leaves_nothing(drop, tls, how):
    # Unlike --max-time, this does not count the time that signing in takes.
    patience = ("--speed-limit", "1000000", "--speed-time", "1") if how == "timed out" else ()
    options = ("-T", drop.file("a.zip", LARGE), "--limit-rate", "200k", *patience)
    with subprocess.Popen(drop.curl_command("", *options, tls=tls), cwd=drop.folder) as curl:
        drop.wait_for_first_bytes()
        if how == "killed":
            curl.kill()
    drop.wait_until_nothing_arrives()
    assert curl.returncode and drop.delivered() == []


def test_tls_that_ends_without_close_notify_is_not_whole(drop):
    with drop.ftplib(tls=True) as client:
        with client.transfercmd("STOR a.xml") as data:
            data.sendall(b"half")
        with pytest.raises(error_temp, match="close_notify"):
            client.voidresp()
    assert drop.delivered() == []


@pytest.mark.parametrize("last_word", ["ABOR", "QUIT"])
def test_a_client_that_gives_up_delivers_nothing(drop, last_word):
    client = drop.ftplib()
    with client.transfercmd("STOR a.xml") as data:
        data.sendall(b"half")
        client.putcmd(last_word)
    drop.wait_until_nothing_arrives()
    client.close()
    assert drop.delivered() == []


def test_a_partial_file_is_resumed_after_a_kill(drop):
    client = drop.ftplib()
    with client.transfercmd("STOR a.zip.filepart") as data:
        data.sendall(LARGE[:1_000_000])
        drop.kill()
    client.close()
    renaming = ("-Q", "-RNFR a.zip.filepart", "-Q", "-RNTO a.zip")
    done = drop.curl("a.zip.filepart", "-T", drop.file("a.zip", LARGE), "-C", "-", *renaming)
    assert done.returncode == 0, done.stderr
    assert drop.delivered() == [("a.zip", LARGE)]


def test_only_a_partial_file_is_resumed(drop):
    with drop.ftplib() as client:
        client.storbinary("STOR a.part", io.BytesIO(b"abcXX"))
        client.storbinary("STOR a.part", io.BytesIO(b"d"), rest=3)
        client.rename("a.part", "a")
        with pytest.raises(error_perm, match="from the start"):
            client.storbinary("STOR b", io.BytesIO(b"d"), rest=3)
        with pytest.raises(error_perm, match="taken already"):
            client.storbinary("APPE a", io.BytesIO(b"e"))
    assert drop.delivered() == [("a", b"abcd")]


def test_what_clients_do_after_an_upload_succeeds(drop):
    with drop.ftplib(tls=True) as client:
        client.mkd("default")
        client.storbinary("STOR default/é 1.xml", io.BytesIO(b"12345"))
        assert client.size("default/é 1.xml") == 5
        client.voidcmd("MFMT 20200101000000 default/é 1.xml")
        client.voidcmd("SITE CHMOD 600 default/é 1.xml")
        assert dict(client.mlsd("default"))["é 1.xml"]["size"] == "5"
    assert drop.delivered() == [("é 1.xml", b"12345")]


def test_refusals_give_their_reason(drop, configure):
    configure(max_drop_bytes=10, max_queued_provisions=1)
    with drop.ftplib() as client:
        for command, content, reason in [
            ("STOR a", b"x" * 11, "552 .* limit of 10 bytes"),
            ("STOR nowhere/a", b"x", "550 .* The channels are: default"),
            ("STOR reports/a", b"x", "550 .* cannot be changed"),
        ]:
            with pytest.raises(error_perm, match=reason):
                client.storbinary(command, io.BytesIO(content))
        client.storbinary("STOR a", io.BytesIO(b"x" * 10))
    done = drop.lftp(f"put {drop.file('b', 'x')}")
    assert done.returncode and "The queue is full" in done.stderr
    assert drop.delivered() == [("a", b"x" * 10)]


def test_a_supplier_sees_its_own_folder_only(drop, rival):
    theirs = rival.upload("secret", name="theirs.xml")
    with drop.ftplib() as client:
        client.cwd("../..")
        assert (client.pwd(), client.nlst(), client.nlst("reports")) == ("/", ["default", "reports"], [])
        for path in (f"reports/{theirs.id}-theirs.xml.json", "../../secret-key", __file__):
            with pytest.raises(error_perm, match="550 There is no"):
                client.retrbinary(f"RETR {path}", print)
    with pytest.raises(error_perm, match="530"):
        drop.ftplib(user="rival")


def test_a_revoked_token_stops_an_open_session(drop):
    with drop.ftplib() as client:
        tokens.revoke_token(drop.pool, COMMAND_LINE, drop.token)
        with pytest.raises(error_perm, match="no longer signed in"):
            client.storbinary("STOR a", io.BytesIO(b"x"))


def test_tls_is_needed_off_loopback(drop, monkeypatch):
    addresses = ("127.0.0.1", "::1", "::ffff:127.0.0.1", "192.0.2.1", "::ffff:192.0.2.1", "2001:db8::1")
    assert [ftp.needs_tls(address) for address in addresses] == [False] * 3 + [True] * 3

    monkeypatch.setattr(ftp, "needs_tls", lambda _: True)
    with FTP() as client, pytest.raises(error_perm, match="TLS required"):
        client.connect("127.0.0.1", drop.port("ftp"))
        client.login("acme", drop.token)
    with drop.ftplib(tls=True) as client, pytest.raises(error_perm, match="TLS required"):
        client.prot_c()
        client.nlst()


def test_passive_ports_and_the_public_address_are_settings(drop, configure, free_port):
    configure(ftp_passive_ports=f"{free_port}-{free_port}", ftp_public_address="192.0.2.7")
    with drop.ftplib() as client:
        assert f"(192,0,2,7,{free_port // 256},{free_port % 256})" in client.sendcmd("PASV")
