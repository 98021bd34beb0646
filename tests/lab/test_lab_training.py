import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the extra 'lab'")

from awkwardly.errors import InputError, ModelError  # noqa: E402
from awkwardly.lab import training  # noqa: E402
from awkwardly.lab.training import Schedule, batches, train  # noqa: E402

X = torch.randn(40, 3, generator=torch.Generator().manual_seed(1))
Y = X @ torch.tensor([[1.0], [-2.0], [0.5]])
SCHEDULE = Schedule(epochs=3, batch_size=8, rate=0.05, final_rate=0.01, warmup=0.1, clip=5)


def run(schedule=SCHEDULE, killed_at=None, **more):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(3, 1))
    calls = []

    def loss(batch):
        calls.append(batch)
        if len(calls) == killed_at:
            raise KeyboardInterrupt
        return (network(X[batch]) - Y[batch]).square().mean()

    history = train(network, loss, np.arange(40) % 7, schedule, **more)
    return network[1].weight, history, calls


def test_batches_hold_each_example_once_and_spare_padding():
    lengths = np.random.default_rng(0).integers(1, 300, 5000)
    found = batches(lengths, 32, np.random.default_rng(1))
    assert sorted(np.concatenate(found)) == list(range(5000))
    assert sum(lengths[batch].max() * len(batch) for batch in found) < 1.05 * lengths.sum()


def test_the_rate_rises_and_then_falls_linearly():
    assert [SCHEDULE.rate_at(done) for done in (0.05, 0.1, 0.55, 1)] == pytest.approx(
        [0.025, 0.05, 0.03, 0.01]
    )


@pytest.mark.parametrize("killed_at", [3, 6, 13])
def test_a_killed_run_goes_on_to_the_same_weights(tmp_path, monkeypatch, killed_at):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    whole, *_ = run()
    with pytest.raises(KeyboardInterrupt):
        run(killed_at=killed_at, checkpoint=tmp_path / "state")
    resumed, history, calls = run(checkpoint=tmp_path / "state")
    assert torch.equal(resumed, whole)
    assert (history.steps, len(calls)) == (15, 16 - killed_at)


def test_a_foreign_or_damaged_checkpoint_is_refused(tmp_path):
    run(checkpoint=tmp_path / "state")
    with pytest.raises(ModelError, match="other data or settings"):
        run(checkpoint=tmp_path / "state", identity="other")
    (tmp_path / "state").write_bytes(b"cut off")
    with pytest.raises(ModelError, match="damaged"):
        run(checkpoint=tmp_path / "state")


def test_it_stops_early_and_keeps_the_best_epoch():
    scores = iter([1, 3, 2, 2, 9])
    kept, history, _ = run(Schedule(epochs=9, patience=2), evaluate=lambda: {"score": next(scores)})
    assert (history.stopped, history.best, len(history.epochs)) == ("patience", 1, 4)
    assert torch.equal(kept, run(Schedule(epochs=2))[0])


def test_a_time_limit_ends_the_run():
    _, history, calls = run(Schedule(batch_size=8, seconds=1e-9))
    assert (history.stopped, len(calls)) == ("time", 1)


def test_bad_settings_and_divergence_are_named():
    with pytest.raises(InputError, match="epochs is 0"):
        Schedule(epochs=0)
    with pytest.raises(InputError, match="lower the rate"):
        run(Schedule(rate=1e30))
