"""Run the application, in one process or several."""

import errno
import os
import socket

import msgspec
import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from indexer.errors import InputError
from indexer.web.app import create_app
from indexer.web.site import Settings

_SETTINGS = "CATALOGIST_SERVER_SETTINGS"


def worker_app() -> FastAPI:
    """Each worker is a new process. They map the same model files, and so share that memory."""
    return create_app(msgspec.json.decode(os.environ[_SETTINGS], type=Settings))


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        remedy = (
            "Choose another with --port" if error.errno == errno.EADDRINUSE else "Check --host and --port"
        )
        raise InputError(
            f"The server cannot listen on {host}, port {port}: {error.strerror}. {remedy}."
        ) from error
    # Connections inherit this. Without it, the end of each answer can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(settings: Settings, listener: socket.socket, workers: int) -> None:
    """Serve until interrupted. No request is logged: what patrons look for is their own affair."""
    os.environ[_SETTINGS] = msgspec.json.encode(settings).decode()
    config = uvicorn.Config(
        f"{__name__}:worker_app",
        factory=True,
        workers=workers,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=10,
        timeout_worker_healthcheck=60,
    )
    if workers > 1:
        Multiprocess(config, sockets=[listener]).run()
    else:
        uvicorn.Server(config).run([listener])
