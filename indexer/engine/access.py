"""Where a cluster is and how to sign in to it. Secrets stay here, out of messages and stored settings."""

import os
import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from opensearchpy import Urllib3AWSV4SignerAuth

from indexer.engine.node import LocalNode
from indexer.errors import EngineUnavailableError, InputError

Headers = dict[str, str]
Signer = Callable[[str, str, bytes | None], Headers]
"""Gives the headers that authorize a request, from its method, URL and body."""


@dataclass(frozen=True)
class Access:
    """The nodes of one cluster, as URLs free of credentials, and what is needed to talk to them."""

    urls: tuple[str, ...]
    sign: Signer | None = field(default=None, repr=False)
    ca_file: str | None = None


class Cluster:
    """The nodes in a comma-separated list, with credentials from the URLs or the environment."""

    remedy = "Check that it is running and that --url or CATALOGIST_URL is right."

    def __init__(self, urls: str) -> None:
        # A comma inside a password is not followed by a scheme, and has an @ after it.
        nodes = [_split(url) for url in re.split(r"[,\s]+(?=\w+://|[^@]*$)", urls.strip(", \t\r\n"))]
        login = next((login for _, login in nodes if login), ("", ""))
        ca_file = os.environ.get("CATALOGIST_CA_FILE") or None
        self._access = Access(tuple(url for url, _ in nodes), _signer(*login), ca_file)

    def locate(self, first: bool) -> Access:
        return self._access


class OwnNode:
    """A home's local node. It needs no credentials, and is sent none."""

    def __init__(self, node: LocalNode) -> None:
        self._node = node
        self.remedy = f"Start it with `{node.command('start')}`, or run the command again."

    def locate(self, first: bool) -> Access:
        """Only the first need starts the node: a server must not undo its administrator's `node stop`."""
        url = self._node.start() if first else self._node.url()
        if url is None:
            raise EngineUnavailableError(f"The local node has stopped. {self.remedy}")
        return Access((url,))


def _split(url: str) -> tuple[str, tuple[str, str] | None]:
    """A node's URL without its user and password, and those two."""
    # The URL is never quoted back: a mistyped one may hold a password anywhere.
    wrong = InputError(
        "The engine's URL (--url or CATALOGIST_URL) is not valid. Write it like "
        "https://example.org:9200, with commas between several nodes, and a password in CATALOGIST_PASSWORD."
    )
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        raise wrong from None
    if not valid or parts.query or parts.fragment or "@" in parts.path:
        raise wrong
    login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}", login


def _signer(user: str, password: str) -> Signer:
    if region := os.environ.get("CATALOGIST_AWS_REGION"):
        return _aws_signer(region)
    user = user or os.environ.get("CATALOGIST_USER", "")
    password = password or os.environ.get("CATALOGIST_PASSWORD", "")
    headers = {}
    if key := os.environ.get("CATALOGIST_API_KEY", "").strip():
        if not re.fullmatch(r"[!-~]+", key):
            raise InputError("CATALOGIST_API_KEY has characters that no key has. Give the encoded key alone.")
        headers["Authorization"] = f"ApiKey {key}"
    elif user:
        headers["Authorization"] = "Basic " + b64encode(os.fsencode(f"{user}:{password}")).decode()
    elif password:
        raise InputError("CATALOGIST_PASSWORD is set, but no user is named. Set CATALOGIST_USER too.")
    return lambda method, url, body: headers


def _aws_signer(region: str) -> Signer:
    """Signs with AWS Signature Version 4, finding credentials as AWS's own tools do."""
    try:
        from botocore.exceptions import BotoCoreError
        from botocore.session import Session
    except ImportError:
        raise InputError(
            "CATALOGIST_AWS_REGION is set, but signing for AWS needs botocore. "
            "Install catalogist with its `aws` extra."
        ) from None
    try:
        credentials = Session().get_credentials()
    except BotoCoreError as error:
        raise InputError(f"The AWS credentials cannot be read: {error}. Check the AWS profile.") from None
    if credentials is None:
        raise InputError(
            "CATALOGIST_AWS_REGION is set, but no AWS credentials were found. "
            "Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    return Urllib3AWSV4SignerAuth(credentials, region)
