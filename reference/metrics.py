"""A stand-in for the metrics APIs behind the aggregator, so that the real HPA controller can run.

A workload's load is shared evenly by its serving pods. Other running pods use nothing, and pods on a failed node have
no sample. Samples are of the present instant, where a real metrics server's are up to a minute old.
"""

from __future__ import annotations

import json
import re
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import parse_qs, unquote, urlsplit

from controlplane import ControlPlane, path_of
from kubelet import Kubelets, is_ready, now, workload_of
from stand_in import Json

RESOURCE, CUSTOM, EXTERNAL = (
    "metrics.k8s.io/v1beta1",
    "custom.metrics.k8s.io/v1beta2",
    "external.metrics.k8s.io/v1beta1",
)
SCALES = {"": 1, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30}


def amount(quantity: float | str) -> float:
    number, suffix = re.split(r"(?<=\d)(?=[a-zA-Z]*$)", str(quantity))[:2]
    return float(number) * SCALES[suffix]


def _quantity(value: float) -> str:
    return f"{round(value * 1000)}m"


class Metrics:
    def __init__(self, plane: ControlPlane, kubelets: Kubelets) -> None:
        self.plane, self.api, self.kubelets = plane, plane.api, kubelets
        self._loads: dict[tuple[str, str], dict[str, float]] = {}  # by namespace and workload

    def __enter__(self) -> Self:
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_GET(self) -> None:
                url = urlsplit(self.path)
                found = answer(unquote(url.path), parse_qs(url.query).get("labelSelector", [""])[0])
                body = json.dumps(found).encode()
                self.send_response(200 if found else 404)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: object) -> None:
                """Requests are not worth a line each."""

        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.plane.dir / "tls.crt", self.plane.dir / "tls.key")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        self._register()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def load(self, event: Json) -> None:
        key = event.get("namespace", "default"), event["workload"]
        given = {name: event[name] for name in ("cpu", "memory") if name in event} | event.get("metrics", {})
        before = {name: value * event.get("factor", 1) for name, value in self._loads.get(key, {}).items()}
        self._loads[key] = before | {name: amount(value) for name, value in given.items()}

    def _register(self) -> None:
        service = {"metadata": {"name": "metrics"}, "spec": {"type": "ExternalName", "externalName": "127.0.0.1"}}
        self.api.post(path_of("Service", "kube-system"), json=service).raise_for_status()
        for api in (RESOURCE, CUSTOM, EXTERNAL):
            group, version = api.split("/")
            spec = {
                "group": group,
                "version": version,
                "service": {"namespace": "kube-system", "name": "metrics", "port": self._server.server_port},
                "insecureSkipTLSVerify": True,
                "groupPriorityMinimum": 100,
                "versionPriority": 100,
            }
            body = {"metadata": {"name": f"{version}.{group}"}, "spec": spec}
            self.api.post(path_of("APIService"), json=body).raise_for_status()

    def _answer(self, path: str, selector: str) -> Json | None:
        parts = path.strip("/").split("/")
        api = "/".join(parts[1:3])
        match parts[3:]:
            case [] if api in (RESOURCE, CUSTOM, EXTERNAL):
                listed = {"name": "samples", "singularName": "", "namespaced": True, "kind": "Sample", "verbs": ["get"]}
                return {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": api, "resources": [listed]}
            case ["namespaces", namespace, "pods"] if api == RESOURCE:
                kind, items = "PodMetricsList", [_pod_metrics(*each) for each in self._shares(namespace, selector)]
            case ["namespaces", namespace, "pods", "*", name] if api == CUSTOM:
                shares = self._shares(namespace, selector)
                kind, items = "MetricValueList", [_pod_value(pod, name, use) for pod, use in shares if name in use]
            case ["namespaces", namespace, name] if api == EXTERNAL:
                totals = [load[name] for key, load in list(self._loads.items()) if key[0] == namespace and name in load]
                kind = "ExternalMetricValueList"
                items = [{"metricName": name, "timestamp": now(), "value": _quantity(total)} for total in totals[:1]]
            case _:
                return None
        return {"kind": kind, "apiVersion": api, "metadata": {}, "items": items}

    def _shares(self, namespace: str, selector: str) -> list[tuple[Json, dict[str, float]]]:
        pods = self.api.get(path_of("Pod", namespace), params={"labelSelector": selector}).json()["items"]
        pods = [pod for pod in pods if pod["status"]["phase"] == "Running" and self.kubelets.hosts(pod)]
        serving = [pod for pod in pods if is_ready(pod) and "deletionTimestamp" not in pod["metadata"]]
        shares = []
        for pod in pods:
            load = self._loads.get((namespace, workload_of(pod)), {})
            share = 1 / sum(workload_of(peer) == workload_of(pod) for peer in serving) if pod in serving else 0
            shares.append((pod, {name: total * share for name, total in load.items()}))
        return shares


def _pod_metrics(pod: Json, use: dict[str, float]) -> Json:
    """The first container uses it all."""
    containers = [
        {"name": c["name"], "usage": {r: _quantity(0 if index else use[r]) for r in ("cpu", "memory") if r in use}}
        for index, c in enumerate(pod["spec"]["containers"])
    ]
    metadata = {key: pod["metadata"][key] for key in ("namespace", "name", "labels")}
    return {"metadata": metadata, "timestamp": now(), "window": "0s", "containers": containers}


def _pod_value(pod: Json, name: str, use: dict[str, float]) -> Json:
    described = {"kind": "Pod", "namespace": pod["metadata"]["namespace"], "name": pod["metadata"]["name"]}
    return {"describedObject": described, "metric": {"name": name}, "timestamp": now(), "value": _quantity(use[name])}
