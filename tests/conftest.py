import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """No test reads or writes the user's own settings, store or caches."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("ARRS_", "AWS_"))]:
            if name != "ARRS_NATS_SERVER":
                patch.delenv(name)
        for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name.lower())))
        yield
