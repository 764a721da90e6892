"""How to start a nats-server of our own, on one machine."""

import json
import os
import shutil
from pathlib import Path

from arrs.broker.keys import SERVER_ACCOUNTS, read_key
from arrs.errors import ConfigurationError
from arrs.settings import Settings


def find_server(settings: Settings) -> str:
    program = shutil.which(
        settings.nats_server or "nats-server", path=f"{os.getenv('PATH', '')}{os.pathsep}/usr/sbin"
    )
    if program is None:
        raise ConfigurationError(
            f"{settings.nats_server or 'nats-server'} is not installed",
            "Use `make up`, or install it (`apt-get install nats-server`), or set ARRS_NATS_SERVER",
        )
    return program


def server_command(settings: Settings) -> list[str]:
    """Writes its configuration. Everything under HOME/nats can be lost without harm."""
    program, folder = find_server(settings), settings.home.absolute() / "nats"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "server.conf").write_text(
        f'listen: "127.0.0.1:{settings.base_port}"\n'
        f"jetstream {{ store_dir: {_quoted(folder)} }}\n"
        f"resolver {{ type: full, dir: {_quoted(folder / 'accounts')} }}\n"
        + read_key(settings.keys_folder / SERVER_ACCOUNTS),
        encoding="utf-8",
    )
    return [program, "--config", str(folder / "server.conf")]


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)
