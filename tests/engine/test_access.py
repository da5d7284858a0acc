"""TLS and signing in, through a proxy on loopback that demands them."""

import hashlib
import hmac
import json
import logging
import ssl
import traceback
from base64 import b64encode
from urllib.parse import quote, urlsplit

import pytest
import trustme

from indexer.engine.access import Cluster
from indexer.engine.client import Engine, path
from indexer.errors import CatalogistError, EngineUnavailableError, InputError
from tests.proxy import proxy

SECRET = "s3cr3t,p@ss/wörd"
BASIC = "Basic " + b64encode(f"ada:{SECRET}".encode()).decode()


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


def serving_as(authority, name):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    return context


@pytest.fixture
def guarded(engine_url, authority, tmp_path, monkeypatch):
    """The URL of an engine behind TLS, which takes one password or one API key."""

    def handle(request):
        given = request.headers["Authorization"]
        if given in (BASIC, "ApiKey s3cr3tKey=="):
            return request.forward()
        return 401, {"error": {"type": "security_exception", "reason": f"bad header {given}"}}

    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("CATALOGIST_CA_FILE", str(tmp_path / "ca.pem"))
    with proxy(engine_url, handle, serving_as(authority, "127.0.0.1")) as url:
        yield url


def with_login(url, password=SECRET):
    return url.replace("://", f"://ada:{quote(password, safe=',@')}@")


@pytest.mark.parametrize(
    "variables", [{"USER": "ada", "PASSWORD": SECRET}, {"API_KEY": "s3cr3tKey==\n"}], ids=["password", "key"]
)
def test_credentials_come_from_the_environment(guarded, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(f"CATALOGIST_{name}", value)
    assert Engine(guarded).version().startswith("OpenSearch")


def test_a_login_in_the_url_serves_every_node_and_is_not_shown(guarded, dead_url):
    engine = Engine(f"{with_login(dead_url)},{guarded}")
    assert engine.version().startswith("OpenSearch")
    assert engine.url == f"{dead_url},{guarded}"


def test_an_unknown_authority_is_refused(guarded, monkeypatch):
    monkeypatch.delenv("CATALOGIST_CA_FILE")
    with pytest.raises(EngineUnavailableError, match=r"certificate verify failed.*CATALOGIST_CA_FILE"):
        Engine(with_login(guarded), patience=0).version()


def test_a_certificate_for_another_name_is_refused(guarded, engine_url, authority):
    with (
        proxy(engine_url, lambda request: request.forward(), serving_as(authority, "other.test")) as url,
        pytest.raises(EngineUnavailableError, match="mismatch"),
    ):
        Engine(url, patience=0).version()


def test_a_missing_ca_file_is_named(guarded, monkeypatch, tmp_path):
    monkeypatch.setenv("CATALOGIST_CA_FILE", str(tmp_path / "absent.pem"))
    with pytest.raises(InputError, match=r"absent\.pem"):
        Engine(guarded).version()


def test_no_failure_shows_the_secret(guarded, dead_url, caplog):
    caplog.set_level(logging.DEBUG)
    wrong = SECRET + "2"
    urls = [with_login(guarded, wrong), with_login(dead_url), dead_url.replace("://", f"://ada:{SECRET}@")]
    for url in [*urls, "ftp" + with_login(dead_url)[4:], f"{dead_url}?key={SECRET}"]:
        with pytest.raises(CatalogistError) as failure:
            Engine(url, patience=0).version()
        assert "s3cr3t" not in "".join(traceback.format_exception(failure.value)) + caplog.text
        assert "Basic" not in str(failure.value)


def test_a_library_keeps_no_secret(guarded, cli, new_library, engine, tmp_path, home):
    library = new_library()
    (tmp_path / "one.jsonl").write_text('{"id": "1", "title": "Tides", "categories": ["sea"]}\n')
    commands = [
        ["ingest", library.name, tmp_path / "one.jsonl"],
        ["status", library.name, "--format", "json"],
        ["status"],
    ]
    for command in commands:
        result = cli(*command, "--url", with_login(guarded))
        assert result.exit_code == 0
        assert "s3cr3t" not in result.output
    engine.request("POST", f"/catalogist.{library.name}.*/_refresh")
    assert "s3cr3t" not in json.dumps(list(engine.scan(f"catalogist.{library.name}.*", {})))


@pytest.mark.parametrize(
    ("given", "urls"),
    [
        ("localhost:9200", ["http://localhost:9200"]),
        (" https://a/es/ , https://b:9243,", ["https://a/es", "https://b:9243"]),
        ("a:9200,b:9200", ["http://a:9200", "http://b:9200"]),
        ("http://[::1]:9200", ["http://[::1]:9200"]),
        ("https://u:p,q@a,https://u:p,q@b", ["https://a", "https://b"]),
    ],
)
def test_urls_as_people_type_them(given, urls):
    assert list(Cluster(given).locate(True).urls) == urls


def aws_signature(request, secret):
    """Signature Version 4 as AWS documents it, worked out from what arrived."""
    fields = dict(
        part.strip().split("=") for part in request.headers["Authorization"].split(" ", 1)[1].split(",")
    )
    scope = fields["Credential"].partition("/")[2]
    names = fields["SignedHeaders"]
    canonical = [
        request.method,
        quote(request.path),
        "&".join(sorted(urlsplit(request.target).query.split("&"))),
        "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";")),
        names,
        hashlib.sha256(request.body).hexdigest(),
    ]
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    key = f"AWS4{secret}".encode()
    for part in (*scope.split("/"), f"AWS4-HMAC-SHA256\n{request.headers['X-Amz-Date']}\n{scope}\n{digest}"):
        key = hmac.digest(key, part.encode(), "sha256")
    return scope, fields["Signature"] == key.hex()


def test_requests_are_signed_for_aws(engine_url, monkeypatch, tmp_path):
    variables = {
        "CATALOGIST_AWS_REGION": "eu-north-1",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
    }
    monkeypatch.delenv("AWS_PROFILE", raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    seen = []

    def handle(request):
        seen.append(aws_signature(request, "dummy-secret"))
        return request.forward()

    with proxy(engine_url, handle) as url:
        engine = Engine(url)
        engine.request("GET", path("test-absent", "_doc", "a/b c"), allow=(404,))
        engine.search("test-absent-*", {"size": 0}, filter_path="hits.total,hits.*")
    assert [(scope[9:], right) for scope, right in seen] == [("eu-north-1/es/aws4_request", True)] * 2
