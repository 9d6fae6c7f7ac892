"""The time budget and the bound on concurrent clusterings. Functions of the standard library stand in for jobs."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

import qclust
from qclust_plugin.clusterer import WAITING_PER_PROCESS, Clusterer
from qclust_plugin.errors import ClusteringError
from support.http import eventually


@pytest.fixture(scope="module")
def clusterer():
    clusterer = Clusterer(processes=1, budget=200)
    clusterer.start()
    eventually(lambda: not clusterer.not_ready, 300)
    return clusterer


def failure(clusterer, *job, seconds=None):
    with pytest.raises(ClusteringError) as caught:
        clusterer.run(*job, deadline=seconds and time.monotonic() + seconds)
    return caught.value


def test_jobs_run_in_another_process_at_a_lower_priority(clusterer):
    assert clusterer.run(os.getpid) != os.getpid()
    assert clusterer.run(os.nice, 0) > os.nice(0)


def test_bad_input_comes_back_as_raised(clusterer):
    with pytest.raises(qclust.InputError, match="no_such"):
        clusterer.run(qclust.Options.parse, {"no_such": 1})


def test_a_fault_is_reported_without_the_text_that_caused_it(clusterer):
    child = clusterer.run(os.getpid)
    error = failure(clusterer, int, "private text")
    assert error.kind == "clustering_failed_exception"
    assert "ValueError" in error.reason
    assert "private" not in error.reason
    assert clusterer.run(os.getpid) == child


def test_a_job_past_its_time_is_killed_and_the_next_one_runs(clusterer):
    child = clusterer.run(os.getpid)
    assert failure(clusterer, time.sleep, 600, seconds=0.2).kind == "clustering_timeout_exception"
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)
    assert clusterer.run(abs, -1) == 1


def test_a_process_that_dies_is_replaced(clusterer):
    assert failure(clusterer, signal.raise_signal, signal.SIGKILL).kind == "clustering_failed_exception"
    assert clusterer.run(abs, -1) == 1


def test_jobs_beyond_the_queue_are_refused_at_once(clusterer):
    child = clusterer.run(os.getpid)
    os.kill(child, signal.SIGSTOP)
    places = 1 + WAITING_PER_PROCESS
    with ThreadPoolExecutor(places + 1) as pool:
        jobs = [pool.submit(clusterer.run, abs, -1) for _ in range(places + 1)]
        refused = next(as_completed(jobs))
        os.kill(child, signal.SIGCONT)
    assert refused.exception().status == 429
    assert [job.result() for job in jobs if job is not refused] == [1] * places
