"""The compose file and the image, as far as they can be checked with no Docker engine."""

import re
from pathlib import Path

import click
import yaml

from indexer.cli import main
from indexer.engine.launch import RELEASE

ROOT = Path(__file__).resolve().parents[2]
SERVICES = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"]
DOCKERFILE = (ROOT / "docker" / "Dockerfile").read_text()


def test_only_the_server_is_published_and_only_to_loopback():
    ports = [(name, port) for name, service in SERVICES.items() for port in service.get("ports", ())]
    assert [(name, port.partition(":")[0]) for name, port in ports] == [("server", "127.0.0.1")]


def test_the_engine_is_the_release_that_is_tested():
    assert SERVICES["opensearch"]["image"].endswith(f":{RELEASE.opensearch}")


def test_the_services_commands_parse(dead_url, monkeypatch):
    monkeypatch.setenv("CATALOGIST_URL", dead_url)
    for service in ("server", "watcher"):
        name, *arguments = (re.sub(r"\$\{\w+:-(.*?)\}", r"\1", word) for word in SERVICES[service]["command"])
        root = click.Context(main)
        assert main.get_command(root, name).make_context(name, arguments, root).params


def test_the_image_has_its_files_and_is_not_root():
    allowed = re.findall(r"^!(.+)", (ROOT / "docker" / "Dockerfile.dockerignore").read_text(), re.MULTILINE)
    copied = [
        name for line in re.findall(r"^COPY (\w.*) \S+$", DOCKERFILE, re.MULTILINE) for name in line.split()
    ]
    assert sorted(copied) == sorted(allowed)
    assert all((ROOT / name).exists() for name in copied)
    assert int(re.findall(r"^USER (\d+)", DOCKERFILE, re.MULTILINE)[-1]) > 0
