"""A real kube-apiserver on etcd, with no node."""

import json
import secrets
import subprocess
from contextlib import contextmanager

from tests.deploy.cluster import Daemon, find
from tests.system import free_base_port


@contextmanager
def api_server(folder):
    """Gives a function that runs kubectl on it."""
    port, token = free_base_port(), secrets.token_hex()
    store, peer = (f"http://127.0.0.1:{port + offset}" for offset in (1, 2))
    etcd = [find("etcd"), f"--listen-client-urls={store}", f"--advertise-client-urls={store}"]
    server = [
        *(find("kube-apiserver"), f"--etcd-servers={store}", f"--secure-port={port}", "--cert-dir=."),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"),
        *("--service-account-key-file=../key", "--service-account-signing-key-file=../key"),
        *("--service-account-issuer=arrs", "--token-auth-file=../tokens", "--authorization-mode=RBAC"),
        "--service-cluster-ip-range=10.0.0.0/24",
    ]
    subprocess.run(["openssl", "genrsa", "-out", folder / "key"], check=True, capture_output=True)
    (folder / "tokens").write_text(f"{token},admin,1,system:masters\n")
    client = [
        *(find("kubectl"), "--kubeconfig=/dev/null", f"--cache-dir={folder}/cache", f"--token={token}"),
        *(f"--server=https://127.0.0.1:{port}", f"--certificate-authority={folder}/api/apiserver.crt"),
    ]

    def kubectl(*arguments, objects=None, check=True):
        text = objects and json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        done = subprocess.run([*client, *map(str, arguments)], input=text, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    with (
        Daemon(folder / "etcd", [*etcd, f"--listen-peer-urls={peer}"]),
        Daemon(folder / "api", server) as api,
    ):
        api.wait_until(lambda: kubectl("get", "--raw=/readyz", check=False).returncode == 0)
        yield kubectl
