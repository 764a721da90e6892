"""Runs the containers of rendered manifests as a kubelet would, with bubblewrap in place of a runtime.

Each gets its manifest's command, environment, files and user, on a read-only root. Ours run in the images
that deploy/build-images made. Other makers' images cannot be pulled, so this machine's programs stand in.
All share one network, which has only loopback, so a Deployment gets one pod.
"""

import base64
import ipaddress
import json
import signal
import ssl
import subprocess
import urllib.request
from contextlib import suppress
from pathlib import Path

import grpc
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.deploy.cluster import ROOT, Daemon, find, is_listening

IMAGES = ROOT / ".tools/images"
# deploy/check mounts it on /etc/hosts.
HOSTS = ROOT / ".tools/hosts"
SYSTEM_FOLDERS = ("bin", "etc", "lib", "lib64", "opt", "sbin", "usr")


def matches(selector, labels):
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        (labels.get(term["key"]) in term["values"]) == {"In": True, "NotIn": False}[term["operator"]]
        for term in selector.get("matchExpressions", [])
    )


class Node:
    def __init__(self, folder, objects):
        addresses = [a.address for card in psutil.net_if_addrs().values() for a in card if a.netmask]
        assert all(ipaddress.ip_address(a).is_loopback for a in addresses), "use `make check-deploy`"
        self.objects = {(item["kind"], item["metadata"]["name"]): item for item in objects}
        self.pods, self.hosts = {}, {"localhost": "127.0.0.1"}
        for (kind, name), item in self.objects.items():
            if kind == "StatefulSet":
                for number in range(item["spec"]["replicas"]):
                    pod = self._add(folder, f"{name}-{number}", item)
                    self.hosts[f"{pod.name}.{item['spec']['serviceName']}"] = pod.ip
            elif kind in ("Deployment", "Job"):
                self._add(folder, name, item)
        for service in self.all("Service"):
            pod = self.selected({"matchLabels": service["spec"]["selector"]})[0]
            assert all(pod.port(port["targetPort"]) for port in service["spec"]["ports"])
            self.hosts[service["metadata"]["name"]] = pod.ip

    def __enter__(self):
        HOSTS.write_text("".join(f"{address} {name}\n" for name, address in self.hosts.items()))
        return self

    def __exit__(self, *_):
        for pod in self.pods.values():
            if pod.process:
                pod.stop()

    def all(self, kind):
        return [item for (its_kind, _), item in self.objects.items() if its_kind == kind]

    def selected(self, selector):
        return [pod for pod in self.pods.values() if matches(selector, pod.labels)]

    def data(self, kind, name):
        decode = base64.b64decode if kind == "Secret" else str.encode
        return {key: decode(value) for key, value in self.objects[kind, name]["data"].items()}

    def _add(self, folder, name, workload):
        ip = f"127.0.1.{len(self.pods) + 1}"
        self.pods[name] = Pod(self, folder / name, ip, workload["spec"]["template"])
        return self.pods[name]


class Pod(Daemon):
    def __init__(self, node, folder, ip, template):
        self.name, self.ip, self.folder = folder.name, ip, folder
        self.labels, self.spec = template["metadata"]["labels"], template["spec"]
        (self.container,) = self.spec["containers"]
        self._node = node
        image = self.container["image"].rpartition("/")[2].partition(":")[0]
        if image.startswith("arrs-"):
            self.root = IMAGES / image
            self.image = json.loads((IMAGES / f"{image}.json").read_text())["OCIv1"]["config"]
        else:
            self.root = Path("/")
            path = f"{Path(find('initdb')).parent}:/tools/conda/bin:/tools/root/usr/sbin:/usr/sbin:/usr/bin"
            self.image = {"Env": [f"PATH={path}"]}
        self.env = self._environment()
        self._sandbox = [find("bwrap"), *self._root(), *self._volumes(), "--remount-ro", "/"]
        super().__init__(folder, [*self._sandbox, *self.container["command"]], env=self.env)

    def run(self, *command):
        """As `kubectl exec` does."""
        done = subprocess.run(
            [*self._sandbox, *map(str, command)], env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def processes(self):
        """The container's, with its first process first."""
        return psutil.Process(self.process.pid).children(recursive=True)

    def terminate(self):
        """The exit status, within the grace period."""
        self.processes()[0].send_signal(signal.SIGTERM)
        return self.process.wait(self.spec["terminationGracePeriodSeconds"])

    def port(self, port):
        ports = {declared["name"]: declared["containerPort"] for declared in self.container.get("ports", [])}
        return ports.get(port) if isinstance(port, str) else port

    def probe(self, kind):
        """Whether a probe passes. One that the container lacks does."""
        with suppress(OSError, AssertionError, grpc.RpcError):
            return self._ask(self.container.get(f"{kind}Probe", {}))
        return False

    def _ask(self, probe):
        match probe:
            case {"grpc": {"port": port, "service": service}, "timeoutSeconds": seconds}:
                with grpc.insecure_channel(f"{self.ip}:{port}") as channel:
                    request = health_pb2.HealthCheckRequest(service=service)
                    answer = health_pb2_grpc.HealthStub(channel).Check(request, seconds)
                return answer.status == health_pb2.HealthCheckResponse.SERVING
            case {"httpGet": {"scheme": scheme, "port": port, "path": path}, "timeoutSeconds": seconds}:
                # The kubelet does not check certificates.
                handler = urllib.request.HTTPSHandler(context=ssl._create_unverified_context())
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), handler)
                return (
                    opener.open(f"{scheme}://{self.ip}:{self.port(port)}{path}", None, seconds).status < 400
                )
            case {"tcpSocket": {"port": port}}:
                return is_listening(self.port(port), self.ip)
            case {"exec": {"command": command}}:
                return self.run(*command) is not None
        return not probe

    def _environment(self):
        env = dict(setting.split("=", 1) for setting in self.image["Env"])
        for source in self.container.get("envFrom", []):
            ((kind, reference),) = source.items()
            data = self._node.data(
                {"configMapRef": "ConfigMap", "secretRef": "Secret"}[kind], reference["name"]
            )
            env |= {name: value.decode() for name, value in data.items()}
        return env | {variable["name"]: self._value(variable) for variable in self.container.get("env", [])}

    def _value(self, variable):
        match variable:
            case {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}:
                return self._node.data("Secret", name)[key].decode()
            case {"valueFrom": {"fieldRef": {"fieldPath": path}}}:
                return {"metadata.name": self.name, "status.podIP": self.ip}[path]
        return variable["value"]

    def _root(self):
        user = self.spec["securityContext"]
        options = ["--unshare-user", "--uid", str(user["runAsUser"]), "--gid", str(user["runAsGroup"])]
        options += ["--unshare-pid", "--as-pid-1", "--die-with-parent", "--proc", "/proc", "--dev", "/dev"]
        for name in SYSTEM_FOLDERS:
            path = self.root / name
            how = ["--symlink", str(path.readlink())] if path.is_symlink() else ["--ro-bind-try", str(path)]
            options += [*how, f"/{name}"]
        options += ["--ro-bind", "/etc/hosts", "/etc/hosts", "--chdir", self.image.get("WorkingDir", "/")]
        if self.root == Path("/"):
            self.folder.mkdir(parents=True, exist_ok=True)
            (passwd := self.folder / "passwd").write_text(f"image:x:{user['runAsUser']}:0::/:/bin/sh\n")
            options += ["--ro-bind", str(passwd), "/etc/passwd", "--ro-bind", str(ROOT / ".tools"), "/tools"]
        return options

    def _volumes(self):
        volumes = {volume["name"]: volume for volume in self.spec["volumes"]}
        for mount in self.container["volumeMounts"]:
            (folder := self.folder / mount["name"]).mkdir(parents=True, exist_ok=True)
            for name, content in self._files(volumes.get(mount["name"], {})).items():
                (folder / name).write_bytes(content)
                (folder / name).chmod(0o400)
            yield from ("--ro-bind" if mount.get("readOnly") else "--bind", str(folder), mount["mountPath"])

    def _files(self, volume):
        match volume:
            case {"secret": {"secretName": name} as source}:
                data = self._node.data("Secret", name)
            case {"configMap": {"name": name} as source}:
                data = self._node.data("ConfigMap", name)
            case _:
                return {}
        return {item["path"]: data[item["key"]] for item in source["items"]} if "items" in source else data
