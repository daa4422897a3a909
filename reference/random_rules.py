"""Seeded spread constraints, affinities and tolerations."""

from __future__ import annotations

from case_parts import (
    APPS,
    EFFECTS,
    HOST,
    PREFERRED,
    RACK,
    REGION,
    REQUIRED,
    TAINTS,
    ZONE,
    Json,
    expression,
)
from random_cluster import ClusterBuilder


class RuleBuilder(ClusterBuilder):
    def selector(self, tag: str) -> Json:
        """A labelSelector field, or nothing."""
        other = self.pick([app for app in APPS if app != self.app])
        choices: Json = {
            "own": {"matchLabels": {"app": self.app}},
            "misses-pod": {"matchLabels": {"app": other}},
            "in": {"matchExpressions": [expression("app", "In", self.app, other)]},
            "not-in": {"matchExpressions": [expression("app", "NotIn", other)]},
            "exists": {"matchExpressions": [expression("app", "Exists")]},
            "empty": {},
            "absent": None,
        }
        choice = choices[self.pick(["own"] * 8 + ["misses-pod", *choices], tag and f"{tag}-selector")]
        return {} if choice is None else {"labelSelector": choice}

    def spread(self) -> list[Json]:
        pairs = [
            (key, when)
            for key in (ZONE, ZONE, ZONE, HOST, HOST, RACK, REGION)
            for when in ("DoNotSchedule", "ScheduleAnyway")
        ]
        constraints = []
        for key, when in dict.fromkeys(self.some(pairs, self.pick([1, 1, 2, 2, 3]))):
            hard = when == "DoNotSchedule"
            self.tags.add("spread:hard" if hard else "spread:soft")
            constraint = {
                "maxSkew": self.pick([1, 1, 1, 2, 2, 3, 5]),
                "topologyKey": key,
                "whenUnsatisfiable": when,
                **self.selector("spread"),
            }
            if hard and self.chance(0.2, "spread:minDomains"):
                constraint["minDomains"] = self.pick([1, 2, 3, 4, 6])
            if "labelSelector" in constraint and self.chance(0.2, "spread:matchLabelKeys"):
                constraint["matchLabelKeys"] = self.pick([["version"], ["version"], ["track"], ["track", "version"]])
            for policy, relevant in (
                ("nodeAffinityPolicy", {"node-selector", "node-affinity"}),
                ("nodeTaintsPolicy", {"taints", "unschedulable-node"}),
            ):
                if self.chance(0.55 if relevant & self.on else 0.05):
                    constraint[policy] = self.pick(["Honor", "Ignore"], f"spread:{policy}")
            constraints.append(constraint)
        if len(constraints) > 1:
            self.tags.add("spread:several")
        return constraints

    def node_term(self) -> Json:
        term: Json = {}
        if self.chance(0.2, "node-affinity:matchFields"):
            name = f"node-{self.random.randrange(len(self.nodes) + 1)}"
            term["matchFields"] = [expression("metadata.name", self.pick(["In", "NotIn"]), name)]
        for _ in range(self.pick([0, 0, 1] if term else [1] * 16 + [2] * 5 + [0])):
            operator = self.pick(["In", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"], "node-affinity")
            key, *values = self.pick(
                {
                    "In": [[ZONE, "zone-a", "zone-b"], [ZONE, "zone-a", "zone-c"], ["disk", "ssd"]],
                    "NotIn": [[ZONE, "zone-b"], ["disk", "hdd"], [RACK, "rack-1", "rack-2"]],
                    "Exists": [["disk"], ["generation"], [ZONE]],
                    "DoesNotExist": [["disk"], ["generation"], ["retired"]],
                    "Gt": [["generation", "2"], ["generation", "3"]],
                    "Lt": [["generation", "5"], ["generation", "11"]],
                }[operator]
            )
            term.setdefault("matchExpressions", []).append(expression(key, operator, *values))
        return term

    def node_affinity(self) -> Json:
        affinity: Json = {}
        how = self.pick(["required", "preferred", "both"], "node-affinity")
        if how != "preferred":
            affinity[REQUIRED] = {"nodeSelectorTerms": [self.node_term() for _ in range(self.pick([1, 2, 2]))]}
        if how != "required":
            affinity[PREFERRED] = [
                {"weight": self.random.randint(1, 100), "preference": self.node_term()}
                for _ in range(self.pick([1, 2, 3]))
            ]
        return affinity

    def pod_term(self, keys: list[str], tag: str) -> Json:
        term = {"topologyKey": self.pick(keys), **self.selector("pod-term")}
        rate = 0.3 if len(self.namespaces) > 1 else 0.05
        if self.chance(rate, f"{tag}:namespaces"):
            term["namespaces"] = self.some(self.namespaces, self.pick([1, 2]))
        if self.chance(rate, f"{tag}:namespaceSelector"):
            term["namespaceSelector"] = self.pick(
                [
                    {},
                    {"matchLabels": {"team": "red"}},
                    {"matchExpressions": [expression("env", "NotIn", "test")]},
                    {"matchLabels": {"kubernetes.io/metadata.name": self.pick(self.namespaces)}},
                ]
            )
        if "labelSelector" in term and self.chance(0.25):
            term[self.pick(["matchLabelKeys", "mismatchLabelKeys"], tag)] = [self.pick(["version"] * 4 + ["track"])]
        return term

    def add_pod_terms(self, pod: Json, tag: str, count: int) -> None:
        for _ in range(count):
            side = self.pick(["podAffinity", "podAntiAffinity"])
            required = self.chance(0.4)
            self.tags.add(f"{tag}:{side}-{'required' if required else 'preferred'}")
            keys = [HOST] * 5 + [RACK, ZONE] if required and side == "podAntiAffinity" else [HOST, ZONE, ZONE, RACK]
            term = self.pod_term(keys, tag)
            entry = term if required else {"weight": self.random.randint(1, 100), "podAffinityTerm": term}
            self.terms(pod, side, REQUIRED if required else PREFERRED).append(entry)

    def terms(self, pod: Json, side: str, how: str) -> list[Json]:
        terms: list[Json] = pod["spec"].setdefault("affinity", {}).setdefault(side, {}).setdefault(how, [])
        return terms

    def toleration(self) -> Json:
        (key, value), effect = self.pick(TAINTS), self.pick(EFFECTS)
        return self.pick(
            [
                {"key": key, "operator": "Exists"},
                {"key": key, "value": value},
                {"key": key, "effect": effect},
                {"key": key, "operator": "Equal", "value": value, "effect": effect},
                {"operator": "Exists"},
                {"key": key, "operator": "Exists", "effect": effect},
                {"operator": "Exists", "effect": effect},
                {"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 600},
            ]
        )
