import re
import shutil

import httpx
import pytest
from serving import LUNCH, TOKEN, serving

from awkwardly.web import app
from awkwardly.web.guard import REQUEST_BYTES, Access


def test_every_route_but_health_needs_the_token(site):
    paths = site.api.get("openapi.json").json()["paths"]
    assert len(paths) > 10
    with httpx.Client(base_url=site.address, trust_env=False) as stranger:
        for path, methods in paths.items():
            for method in methods:
                for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": b"Bearer \xe9"}):
                    status = stranger.request(
                        method, path, params={"token": TOKEN}, headers=headers
                    ).status_code
                    assert status == (200 if path.endswith("/health") else 401)
        shell = stranger.get("/")
    assert shell.status_code == 200
    assert TOKEN not in shell.text
    assert "set-cookie" not in shell.headers


def test_a_foreign_host_or_origin_is_refused_even_with_the_token(site, assistant):
    dismissal = {"id": LUNCH.id, "action": "dismiss"}
    for headers in (
        {"Host": "mail.example.com"},
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": f"{site.address}.example.com"},
    ):
        assert site.api.post("feedback", json=dismissal, headers=headers).status_code == 403
        shell = site.api.get(f"{site.address}/", headers=headers)
        assert shell.status_code == 403
        assert "access-control-allow-origin" not in shell.headers
    assert assistant.is_open(LUNCH.id)
    assert site.api.post("feedback", json=dismissal, headers={"Origin": site.address}).status_code == 204


@pytest.mark.parametrize(
    ("host", "on_loopback", "in_public"),
    [
        ("localhost:8025", True, True),
        ("127.0.0.1", True, True),
        ("[::1]:9", True, True),
        ("192.0.2.7:8025", False, True),
        ("localhost.example.com", False, False),
        ("127.0.0.1.example.com", False, False),
        ("localhost:1@example.com", False, False),
        ("", False, False),
    ],
)
def test_which_hosts_name_this_server(host, on_loopback, in_public):
    assert Access(TOKEN).is_called(host) == on_loopback
    assert Access(TOKEN, public=True).is_called(host) == in_public


def test_a_proxys_name_can_be_allowed(assistant):
    with serving(assistant, ["Mail.example.com"]) as site:
        headers = {"Host": "mail.example.com", "Origin": "https://mail.example.com"}
        assert site.api.get("inbox", headers=headers).status_code == 200


def test_every_response_is_private_and_under_the_policy(site):
    for path in ("/", "/api/v1/inbox", "/api/v1/thread?id=none", "/docs"):
        for headers in ({}, {"Authorization": ""}):
            given = site.api.get(site.address + path, headers=headers).headers
            assert given["cache-control"] == "no-store"
            assert given["x-content-type-options"] == "nosniff"
            assert given["content-security-policy"].startswith("default-src 'none'")
            assert "unsafe" not in given["content-security-policy"]
    assert {site.api.get(site.address + path).status_code for path in ("/docs", "/redoc")} == {404}


def test_only_the_pages_own_files_may_be_cached_and_their_paths_change_with_them(site, monkeypatch, tmp_path):
    links = re.findall(r'(?:src|href)="(static/[^"]+)"', site.api.get(f"{site.address}/").text)
    assert {link.rpartition("/")[2] for link in links} == {each.name for each in app.STATIC.iterdir()} - {
        "index.html"
    }
    assert all(
        "immutable" in site.api.get(f"{site.address}/{link}").headers["cache-control"] for link in links
    )
    before = set(app.page_files())
    monkeypatch.setattr(app, "STATIC", shutil.copytree(app.STATIC, tmp_path / "static"))
    (app.STATIC / "dom.js").write_text("// changed")
    assert before & set(app.page_files()) == {"/"}


@pytest.mark.parametrize("path", ["suggest", "feedback"])
def test_a_request_past_the_stated_limit_gets_413_with_or_without_a_length(api, path):
    assert api.get("health").json()["request_limit_bytes"] == REQUEST_BYTES
    chunks = [b" " * 2**20] * (REQUEST_BYTES // 2**20) + [b" "]
    for content in (b"".join(chunks), iter(chunks)):
        response = api.post(path, content=content, headers={"Content-Type": "application/json"})
        assert response.status_code == 413
        assert "25 MiB" in response.json()["detail"]
    body = b'{"text": "Lunch?"}'.ljust(REQUEST_BYTES)
    assert api.post("suggest", content=body, headers={"Content-Type": "application/json"}).status_code == 200
