"""Work on one machine: in threads, as bare tasks, and on Tune and Train."""

import os
import time
from threading import Barrier

import pytest
from builders import model_files
from watching import is_loopback, watch

from glassward import InputError
from glassward.cluster import threads
from glassward.cluster.machine import Machine
from glassward.sources.database import connect


@pytest.fixture
def two_threads(monkeypatch):
    monkeypatch.setattr(threads, "own_cores", lambda: 2)
    return threads.Threads()


def test_threads_work_at_once_and_answer_in_order(two_threads):
    both = Barrier(2, timeout=30)

    def square(number):
        both.wait()
        time.sleep(0.02 * (number % 2 == 0))
        return number**2

    assert two_threads.map("squaring", square, range(6)) == [0, 1, 4, 9, 16, 25]


def test_the_first_items_fault_is_raised_whichever_comes_sooner(two_threads):
    def fail(wait):
        time.sleep(wait)
        raise InputError(f"after {wait}")

    with pytest.raises(InputError, match=r"after 0\.1"):
        two_threads.map("failing", fail, [0.1, 0])


@pytest.mark.parametrize("fault", [InputError, KeyboardInterrupt])
def test_a_fault_or_ctrl_c_ends_the_other_threads_queries(two_threads, fault):
    both, finished = Barrier(2, timeout=30), []

    def work(long):
        with connect() as db:
            both.wait()
            if not long:
                raise fault("stop")
            finished.append(db.sql("SELECT max(hash(range)) FROM range(50_000_000_000)").fetchall())

    with connect() as own, pytest.raises(fault):
        try:
            two_threads.map("reading", work, [False, True])
        finally:
            assert own.sql("SELECT 1").fetchall() == [(1,)]
    assert finished == []


@pytest.mark.slow
def test_tune_and_train_give_the_same_models_and_stay_on_loopback(unhurried, tmp_path):
    study, data, reference = unhurried
    titles, addresses = watch(tmp_path, "run", study, "--data", data, "--out", "run")
    assert "RayTrainWorker" in titles and "_Trial" in titles
    assert all(map(is_loopback, addresses)), addresses
    assert model_files(tmp_path / "run") == model_files(reference)


@pytest.mark.slow
def test_a_lost_task_runs_again_and_a_fault_ends_the_others(tmp_path):
    def die_once(number):
        if not (mark := tmp_path / str(number)).exists():
            mark.touch()
            os._exit(1)
        return -number

    def fail_or_write(writes):
        if not writes:
            raise InputError("a plain fault")
        time.sleep(60)
        (tmp_path / "late").touch()

    with Machine(tmp_path, brief=True) as machine:
        assert machine.map("dying", die_once, [1, 2]) == [-1, -2]
        with pytest.raises(InputError, match=r"^a plain fault$"):
            machine.map("failing", fail_or_write, [False, True, True])
        assert machine.map("going on", abs, [-3, -4]) == [3, 4]
    assert not (tmp_path / "late").exists()
