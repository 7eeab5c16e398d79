"""Against a real Dask cluster of two worker processes on loopback."""

import json
import os
import signal
from pathlib import Path

import pandas as pd
import pytest

import fuzzykb
from fuzzykb.commands import predict
from fuzzykb.tables.readers import reading

if not os.environ.get("FUZZYKB_TEST_DASK"):
    pytest.importorskip("distributed")

import dask.dataframe as dd
from distributed import Client, LocalCluster


@pytest.fixture(scope="module")
def client():
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as connected:
        yield connected


@pytest.fixture
def patients(clinic):
    return clinic.assign(sugar=clinic["sugar"].mask(clinic.index % 90 == 89, 7.8).mask(clinic.index == 3))


def test_a_dask_frame_stays_lazy_and_gives_the_local_results(client, clinic, patients):
    kb, frame = fuzzykb.learn(clinic), dd.from_pandas(patients, npartitions=5)
    assert isinstance(kb.predict(frame.map_partitions(lambda _: 1 / 0, meta=patients[:0])), dd.DataFrame)
    found = kb.predict(frame).compute(scheduler=client)
    pd.testing.assert_frame_equal(found, kb.predict(patients), check_categorical=False)
    with pytest.raises(fuzzykb.FuzzyKBError, match='no column "sugar"'):
        kb.predict(frame.drop(columns="sugar"))


def test_evaluate_gives_the_local_figures(client, run, clinic):
    clinic.to_csv("c.csv", index=False)
    arguments = ["evaluate", "c.csv", "--folds", 3, "--format", "json"]
    local, spread = (
        json.loads(run(*arguments, *more).stdout) for more in ([], ["--scheduler", client.scheduler.address])
    )
    assert [{**entry, "seconds": 0} for entry in spread["results"]] == [
        {**e, "seconds": 0} for e in local["results"]
    ]


def test_predict_gives_the_local_results_when_a_worker_is_lost_midway(
    client, run, clinic, patients, monkeypatch
):
    fuzzykb.learn(clinic).save("c.rules")
    pd.concat([patients] * 10).to_csv("c.csv", index=False)
    local = run("predict", "c.rules", "c.csv").stdout
    victim, jobs, killed = min(client.run(os.getpid).values()), predict._jobs, []

    def with_a_loss(*arguments):
        for at, job in enumerate(jobs(*arguments)):
            if at == 7:
                killed.append(os.kill(victim, signal.SIGKILL))
            yield job

    monkeypatch.setattr(reading, "PIECE_BYTES", 4000)
    monkeypatch.setattr(predict, "_jobs", with_a_loss)
    run("predict", "c.rules", "c.csv", "--scheduler", client.scheduler.address, "-o", "out.csv")
    assert killed
    assert Path("out.csv").read_text() == local
