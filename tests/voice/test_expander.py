import numpy as np

from awkwardly.replies.expander import Settings, expand, features


def words(*texts):
    return [tuple(text.split()) for text in texts]


SEEDS = list(zip(words("thanks a lot", "see you then"), ("thanks", "meet"), strict=True))


def top(labelling):
    return [labelling.labels[column] for column in labelling.scores.argmax(axis=1)]


def test_features_are_n_grams_and_skip_grams():
    assert {("a",), ("a", "b"), ("a", "b", "c"), ("a", "*", "c"), ("^", "a")} <= features(("a", "b", "c"))


def test_a_label_reaches_a_reply_that_shares_nothing_with_its_seed():
    replies = words("see you there", "thanks and cheers", "cheers")
    assert top(expand(replies, SEEDS[::-1])) == ["meet", "thanks", "thanks"]


def test_it_follows_the_formula():
    replies = words("thanks a lot friend", "see you then friend", "a lot then")
    texts = [features(each) for each in replies + [seed for seed, _ in SEEDS]]
    grams = sorted(set().union(*texts[:3]))
    edges = np.array([[gram in text for gram in grams] for text in texts], float)
    edges /= np.sqrt(edges.sum(axis=0) * np.array([len(text) for text in texts])[:, None])
    seed = np.vstack([np.zeros((3, 2)), np.eye(2)])
    mu1, mu2, mu3 = 1.0, 0.5, 0.1
    y = seed
    for _ in range(3):
        g = (mu2 * edges.T @ y + mu3 / 2) / (mu2 * edges.sum(axis=0) + mu3)[:, None]
        y = (mu1 * seed + mu2 * edges @ g + mu3 / 2) / (
            mu1 * seed.sum(axis=1) + mu2 * edges.sum(axis=1) + mu3
        )[:, None]
    found = expand(replies, SEEDS, Settings(mu1, mu2, mu3, rounds=3)).scores
    np.testing.assert_allclose(found, y[:3] - y[:3].min(axis=1, keepdims=True), atol=1e-6)


def test_unlabelled_replies_found_new_intents():
    labelling = expand(words("merged upstream", "now merged upstream", "thanks a lot"), SEEDS, discoveries=2)
    assert top(labelling) == ["merged_upstream", "merged_upstream", "thanks"]
    assert labelling.founders == (0,)


def test_no_replies():
    assert expand([], SEEDS, discoveries=1).scores.shape == (0, 2)
