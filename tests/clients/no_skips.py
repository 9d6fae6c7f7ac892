"""A pytest plugin for CI, where every tool is installed: a skipped test fails the run."""

import pytest


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if skipped := reporter.stats.get("skipped"):
        reporter.write_line(f"\nCI=true allows no skipped tests, and there were {len(skipped)}.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
