def pytest_sessionfinish(session):
    """CTest sees a file as one test, so a file that skipped anything must not look passed."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.exitstatus == 0 and reporter.stats.get("skipped"):
        session.exitstatus = 77
