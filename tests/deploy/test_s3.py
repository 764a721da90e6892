"""The store on a real S3 server."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from arrs.errors import ConfigurationError, UnavailableError
from arrs.evidence.store import Store
from tests.deploy.cluster import S3, find
from tests.system import eventually


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not find("weed"):
        pytest.skip("there is no S3 server: install micromamba, then run `make test` again")
    with S3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def store(server, monkeypatch):
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    store = Store("s3://evidence/a/prefix")
    eventually(lambda: store.initialise() or True)
    return store


def test_keys_are_listed_read_and_deleted_as_in_a_folder(store):
    for key in ("list/a/1", "list/a/2", "list/ab/1"):
        store.put(key, key.encode())
    store.delete(["list/a/2", "list/never"])
    assert list(store.files("list/a")) == ["1"]
    assert store.within("list").get("ab/1") == b"list/ab/1"
    assert store.folders("list") == ["a", "ab"]
    assert (store.exists("list/a/2"), store.exists("list/a"), store.get("list/a/2")) == (False, False, None)


def test_a_scan_of_several_parts_comes_back_whole(store, tmp_path):
    (tmp_path / "scan").write_bytes(content := Random(0).randbytes(12_000_000))
    store.put("scan", tmp_path / "scan")
    assert store.get("scan") == content


def test_one_of_several_racing_creates_wins(store):
    with ThreadPoolExecutor(3) as pool:
        won = list(pool.map(lambda number: store.create("race", b"%d" % number), range(3)))
    assert sum(won) == 1
    assert store.get("race") == b"%d" % won.index(True)


def test_wrong_keys_are_named_and_do_not_look_like_an_empty_store(store, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(UnavailableError, match="refuses the service's keys"):
        Store("s3://evidence/a/prefix").exists("format")


def test_an_outage_does_not_look_like_an_empty_store(server, store):
    server.stop()
    for ask in (store.exists, store.get, store.files):
        with pytest.raises(UnavailableError):
            ask("format")
    server.start()
    assert eventually(lambda: store.get("format")) == b"1"


def test_a_server_that_overwrites_on_create_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(Store, "create", lambda self, key, content: self.put(key, content) or True)
    with pytest.raises(ConfigurationError, match="If-None-Match"):
        Store(str(tmp_path)).initialise()
    with pytest.raises(UnavailableError, match="not set up"):
        Store(str(tmp_path)).check_format()


def test_plain_http_is_refused_beyond_loopback(monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://s3.invalid")
    with pytest.raises(ConfigurationError, match="https://"):
        Store("s3://evidence")
