from awkwardly.records import as_json


def test_the_route_gives_what_the_method_does(api, assistant):
    query = f'"{assistant.inbox()[0].subject}"'
    hits = assistant.search(query, 1)
    assert hits[0].subject_matches
    answer = api.get("search", params={"q": query, "limit": 1}).json()
    assert answer == {"items": as_json(hits), "unfinished": False}
    assert api.get("search", params={"q": '"(*'}).json()["items"] == []
    assert api.get("search", params={"q": query, "account": "nobody"}).status_code == 404
