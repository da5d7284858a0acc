import json
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import html

from indexer.library.staff import LoginError, Staff, TooManyLoginsError
from indexer.storage.credentials import INDEX
from indexer.web.guard import MAX_BODY_BYTES
from indexer.workflows import staff as staff_module
from tests.proxy import HANG_UP, proxy
from tests.web import serving
from tests.web.serving import PASSWORD, bearer


def log_in(client, name, password=PASSWORD, **more):
    return client.post("/login", data={"name": name, "password": password, **more})


def form_token(client):
    return html.fromstring(client.get("/login").text).xpath("//input[@name='csrf']/@value")[0]


def test_only_its_own_host_names_are_served(client):
    statuses = {
        host: client.get("/healthz", headers={"Host": host}).status_code for host in ("localhost:1", "[::1]")
    }
    assert set(statuses.values()) == {200} == {client.head("/healthz").status_code}
    for host in (
        "other.example",
        "localhost.other.example",
        "other.example@localhost",
        "localhost/x",
        "[",
        "",
    ):
        assert client.get("/healthz", headers={"Host": host}).status_code == 400


def test_nothing_changes_without_a_login_or_token(client, desk):
    pages, api = f"/libraries/{desk.name}", f"/api/libraries/{desk.name}"
    decision = {"record": "s001", "category": "law", "action": "block", "csrf": ""}
    assert [client.get(f"{pages}/{page}").headers["location"][:6] for page in ("review", "status")] == [
        "/login"
    ] * 2
    assert client.post(f"{pages}/review", data=decision).status_code == 403
    for headers in ({}, bearer("cat_wrong")):
        assert client.get(f"{api}/review", headers=headers).status_code == 401
        assert client.post(f"{api}/review", json={"record": "s001"}, headers=headers).status_code == 401
        assert client.post(f"{api}/blocks", json={"category": "law"}, headers=headers).status_code == 401
        assert (
            client.post(f"{api}/records", json={"records": [{"title": "x"}]}, headers=headers).status_code
            == 401
        )
        assert client.post(f"/v1/projects/{desk.name}/learn", json=[], headers=headers).status_code == 403
    assert desk.blocked() == []


def test_staff_reach_only_their_own_libraries(client, cataloger, token, sample_library):
    log_in(client, cataloger)
    assert client.get(f"/libraries/{sample_library.name}/review").status_code == 403
    assert (
        client.get(f"/api/libraries/{sample_library.name}/review", headers=bearer(token)).status_code == 403
    )


def test_a_form_must_come_from_the_sessions_own_page(client, desk, cataloger):
    cookie = log_in(client, cataloger.upper()).headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie
    address = f"/libraries/{desk.name}/review"
    decision = {"record": "s002", "category": "law", "action": "reject", "csrf": form_token(client)}
    assert client.post(address, data=decision | {"csrf": "é"}).status_code == 403
    for headers in ({"Origin": "https://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert client.post(address, data=decision, headers=headers).status_code == 403
        assert (
            client.post("/login", data={"name": cataloger, "password": PASSWORD}, headers=headers).status_code
            == 403
        )
    assert client.post(f"/api{address}", json={"record": "s002", "reject": ["law"]}).status_code == 401
    assert desk.decisions("s002") == []
    assert client.post(address, data=decision).status_code == 303
    assert [(each.verdict, each.by) for each in desk.decisions("s002")] == [("rejected", cataloger)]


@pytest.mark.parametrize(
    "address", ["https://other.example/", "//other.example", "/\\other.example", "/\t/other.example"]
)
def test_a_login_never_leads_to_another_site(client, cataloger, address):
    assert log_in(client, cataloger, next=address).headers["location"] == "/"


def test_a_session_ends_with_a_logout_or_a_new_password(client, engine, desk, cli):
    status = f"/libraries/{desk.name}/status"
    with serving.account(engine, desk) as name:
        log_in(client, name)
        old = {"Cookie": f"catalogist_session={client.cookies['catalogist_session']}"}
        client.post("/logout", data={"csrf": form_token(client)})
        assert client.get(status, headers=old).status_code == 303
        log_in(client, name)
        assert client.get(status).status_code == 200
        assert cli("staff", "password", name, input="another long one\n").exit_code == 0
        assert client.get(status).status_code == 303
        assert log_in(client, name, "another long one").status_code == 303


def test_failed_logins_are_limited_even_when_made_at_once(engine, monkeypatch):
    monkeypatch.setattr(staff_module, "LOGIN_WINDOW_SECONDS", 10**6)
    staff = Staff(engine)

    def attempt(password):
        with pytest.raises(LoginError) as refusal:
            staff.log_in(name, password, uuid.uuid4().hex)
        return refusal.type

    with serving.account(engine) as name, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(attempt, ["wrong"] * 14)).count(LoginError) == staff_module.FAILURES_FOR_A_NAME
        assert attempt(PASSWORD) is TooManyLoginsError


def test_commands_manage_accounts_and_tokens_and_store_no_secret(cli, engine, client, desk):
    name = f"test-{uuid.uuid4().hex[:12]}"
    assert "too short" in cli("staff", "add", name, input="short\n").stderr
    assert cli("staff", "add", name, input=PASSWORD + "\n").exit_code == 0
    assert "already" in cli("staff", "add", name, input=PASSWORD + "\n").stderr
    secret = cli("token", "create", name).stdout.strip()
    log_in(client, name)
    assert name in cli("staff", "list").stdout and name in cli("token", "list").stdout
    stored = json.dumps(list(engine.scan(INDEX, {})))
    assert not any(each in stored for each in (PASSWORD, secret, client.cookies["catalogist_session"]))

    def statuses():
        queue = f"/libraries/{desk.name}/review"
        return client.get(queue).status_code, client.get(f"/api{queue}", headers=bearer(secret)).status_code

    assert statuses() == (200, 200)
    assert cli("staff", "remove", name).exit_code == cli("token", "revoke", name).exit_code == 0
    assert statuses() == (303, 401)


def test_the_printed_link_logs_in_once(server, client, desk):
    link = server.process.stdout.readline().split()[-1]
    assert client.get(link).status_code == 303
    assert client.get(f"/libraries/{desk.name}/status").status_code == 200
    assert client.get(link).status_code == 403


def test_an_oversized_body_gets_a_message(client, desk):
    address, headers = f"/api/libraries/{desk.name}/suggest", {"Content-Type": "application/json"}
    body = b" " * (MAX_BODY_BYTES + 1)
    for content in (body, iter([body])):  # with a stated length, and in chunks
        response = client.post(address, content=content, headers=headers)
        assert (response.status_code, "20 MB" in response.text) == (413, True)


def test_a_taken_port_gets_a_message(server, cli):
    result = cli("serve", "--port", server.url.rpartition(":")[2])
    assert (result.exit_code, "--port" in result.stderr) == (1, True)


def test_behind_a_proxy_every_link_keeps_the_path(desk, cataloger):
    with (
        serving.served("--public-url", "https://library.example/our/catalog/", "--workers", "2") as server,
        server.client(headers={"Host": "library.example", "Origin": "https://library.example"}) as client,
    ):
        for prefix in ("", "/our/catalog"):  # a proxy may strip its path or not
            tree = html.fromstring(client.get(f"{prefix}/libraries/{desk.name}?q=garden").text)
            links = [
                link
                for link in tree.xpath("//@href | //@src | //@action | //@data-complete")
                if link[0] != "#"
            ]
            assert len(links) > 30 and all(link.startswith("/our/catalog/") for link in links)
            assert client.get(f"{prefix}/static/site.css").status_code == 200
        assert (
            "https://library.example/our/catalog/libraries/"
            in client.get(f"/libraries/{desk.name}/feed").text
        )
        assert client.get("/openapi.json").json()["servers"] == [{"url": "/our/catalog"}]
        assert client.get("/v1").headers["location"] == "https://library.example/our/catalog/v1/"
        response = log_in(client, cataloger)
        assert response.headers["location"] == "/our/catalog/"
        assert (
            "Path=/our/catalog;" in response.headers["set-cookie"]
            and "Secure" in response.headers["set-cookie"]
        )
        server.process.terminate()
        assert "link=" not in server.process.stdout.read()


def test_pages_say_when_the_engine_is_down_and_recover(engine_url, desk):
    up = threading.Event()
    addresses = ["/healthz", f"/libraries/{desk.name}?q=garden", f"/api/libraries/{desk.name}/search"]
    with (
        proxy(engine_url, lambda request: request.forward() if up.is_set() else HANG_UP) as url,
        serving.served("--url", url) as server,
        server.client(cookies={"catalogist_session": "any"}) as client,
        ThreadPoolExecutor(3) as pool,
    ):
        for is_up in (False, True, False, True):
            up.set() if is_up else up.clear()
            for response in pool.map(client.get, addresses):
                assert response.status_code == (200 if is_up else 503)
                assert is_up or ("not answering" in response.text and url not in response.text)
