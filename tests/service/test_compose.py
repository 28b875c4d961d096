"""`docker-compose.yml`, as far as it can be checked without an engine."""

import json
import shutil
import subprocess
from pathlib import Path

import msgspec

from datapool.servers.programs import program
from datapool.service.roles import SERVICES
from datapool.settings import Settings, load_settings

SECRETS = ("DATAPOOL_SECRET_KEY", "DATAPOOL_S3_SECRET_KEY", "POSTGRES_PASSWORD", "VALKEY_PASSWORD")


def test_it_needs_every_secret_and_runs_each_service_with_valid_settings(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).parents[2] / "docker-compose.yml", tmp_path)
    command = [program("docker-compose", {"docker-compose": "5"}), "config", "--format=json"]

    def config(secrets):
        (tmp_path / ".env").write_text("".join(f"{name}=chosen\n" for name in secrets))
        return subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True)

    for missing in SECRETS:
        refused = config(set(SECRETS) - {missing})
        assert refused.returncode and missing in refused.stderr
    services = json.loads(config(SECRETS).stdout)["services"]
    for name in SERVICES:
        assert services[name]["command"] == [name]
        assert services[name]["healthcheck"]["test"] == ["CMD", "datapool", "health", name]
    known = {field.encode_name for field in msgspec.structs.fields(Settings)}
    for name, value in services["web"]["environment"].items():
        assert name in known or name in SECRETS
        monkeypatch.setenv(name, value)
    assert load_settings().store_folder == Path(services["web"]["volumes"][0]["target"])
