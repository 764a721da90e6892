"""The alerts and the dashboard as they ship, and a real Prometheus that scrapes as the PodMonitor says."""

import json
from urllib.parse import urlencode

import yaml

from tests.deploy.cluster import ROOT, Daemon, find, get_json
from tests.system import free_base_port

BASE = ROOT / "deploy/k8s/base"
RULES = yaml.safe_load((BASE / "alerts.yaml").read_text())["spec"]
ALERTS = [rule["alert"] for group in RULES["groups"] for rule in group["rules"] if "alert" in rule]
EXPRESSIONS = [rule["expr"] for group in RULES["groups"] for rule in group["rules"]]
PANELS = {
    panel["title"]: target["expr"].replace("$centre", ".*").replace("$__rate_interval", "10m")
    for panel in json.loads((BASE / "dashboard.json").read_text())["panels"]
    for target in panel["targets"]
}


class Prometheus(Daemon):
    def __init__(self, folder, node):
        self._address = f"127.0.0.1:{free_base_port()}"
        command = [
            find("prometheus"),
            "--config.file=prometheus.yaml",
            f"--web.listen-address={self._address}",
        ]
        super().__init__(folder, [*command, "--storage.tsdb.path=data"])
        configuration = {
            "global": {"scrape_interval": "2s", "evaluation_interval": "2s"},
            "rule_files": ["rules.yaml"],
            "scrape_configs": [_scrape_job(folder, node)],
        }
        (folder / "prometheus.yaml").write_text(yaml.safe_dump(configuration))
        (folder / "rules.yaml").write_text(yaml.safe_dump(RULES))

    def query(self, expression):
        """Each series that is a number, as its labels and its value."""
        found = get_json(f"http://{self._address}/api/v1/query?{urlencode({'query': expression})}")
        return [
            (s["metric"], float(s["value"][1])) for s in found["data"]["result"] if s["value"][1] != "NaN"
        ]

    def values(self, expression):
        return [value for _, value in self.query(expression)]


def _scrape_job(folder, node):
    """What the Prometheus operator makes of the PodMonitor."""

    def file_of(reference):
        (folder / reference["key"]).write_bytes(node.data("Secret", reference["name"])[reference["key"]])
        return reference["key"]

    monitor = node.objects["PodMonitor", "arrs"]["spec"]
    (endpoint,) = monitor["podMetricsEndpoints"]
    tls = endpoint["tlsConfig"]
    return {
        "job_name": "arrs/arrs",
        "scheme": endpoint["scheme"],
        "tls_config": {
            "server_name": tls["serverName"],
            "ca_file": file_of(tls["ca"]["secret"]),
            "cert_file": file_of(tls["cert"]["secret"]),
            "key_file": file_of(tls["keySecret"]),
        },
        "relabel_configs": [
            {"target_label": rule["targetLabel"], "replacement": rule["replacement"]}
            for rule in endpoint["relabelings"]
        ],
        "static_configs": [
            {
                "targets": [f"{pod.ip}:{pod.port(endpoint['port'])}"],
                "labels": {label: pod.labels[label] for label in monitor["podTargetLabels"]},
            }
            for pod in node.selected(monitor["selector"])
        ],
    }
