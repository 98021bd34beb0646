"""Whole drafts from the owner's language model, over HTTP and on the page."""

import json

import pytest
from model_server import MODEL, PAUSE, ModelServer
from serving import LUNCH


@pytest.fixture
def model(home):
    with ModelServer(f"Yes, gladly. Come {PAUSE}at 4 pm.") as server:
        server.set_up(home)
        yield server


def test_it_is_refused_until_it_is_set_up(api):
    assert api.get("thread", params={"id": LUNCH.id}).json()["language_model"] is None
    refused = api.post("write", json={"id": LUNCH.id, "instruction": "yes"})
    assert refused.status_code == 422 and "no language model is set up" in refused.json()["detail"]


def test_a_slip_in_the_settings_stops_only_the_writing(api, model, home):
    model.set_up(home, url="localhost")
    assert api.get("thread", params={"id": LUNCH.id}).json()["suggestions"]
    assert "url under [language_model]" in api.post("write", json={"id": LUNCH.id}).json()["detail"]


def test_the_route_streams_and_hanging_up_stops_the_model(api, model):
    with api.stream("POST", "write", json={"id": LUNCH.id, "instruction": "yes"}) as response:
        assert json.loads(next(response.iter_lines())) == {"piece": "Yes, gladly."}
    assert model.hung_up.wait(10)

    model.go_on.set()
    *_, whole = map(json.loads, api.post("write", json={"id": LUNCH.id}).iter_lines())
    text = "Yes, gladly. Come at [number?]."
    assert whole == {"text": text, "gaps": ["number"], "finished": True, "model": MODEL}
    model.finish = None
    *_, last = map(json.loads, api.post("write", json={"id": LUNCH.id}).iter_lines())
    assert "broke off" in last["detail"]
