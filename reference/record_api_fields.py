"""Writes twin/kube/releases/api_fields.json: the fields of the modelled kinds, as the real API server lists them.

python reference/record_api_fields.py
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from controlplane import ControlPlane

from twin.kube.kinds import MODELLED

TARGET = Path(__file__).parent.parent / "twin/kube/releases/api_fields.json"
SCALARS = {"Quantity": "quantity", "IntOrString": "intOrString", "Time": "time", "FieldsV1": "any"}


class Table:
    def __init__(self, schemas: dict[str, Any]) -> None:
        self.schemas = schemas
        self.types: dict[str, dict[str, str]] = {}

    def add(self, full_name: str) -> str:
        name = full_name.rsplit(".", 1)[1]
        if name in SCALARS:
            return SCALARS[name]
        if name not in self.types:
            self.types[name] = {}
            for field, schema in self.schemas[full_name].get("properties", {}).items():
                self.types[name][field] = self.describe(schema)
        return name

    def describe(self, schema: dict[str, Any]) -> str:
        if reference := schema.get("allOf", [schema])[0].get("$ref"):
            return self.add(reference.rsplit("/", 1)[1])
        if schema["type"] == "array":
            merged = "merge" in schema.get("x-kubernetes-patch-strategy", "")
            key = f" by {schema.get('x-kubernetes-patch-merge-key', 'value')}" if merged else ""
            return f"list of {self.describe(schema['items'])}{key}"
        if schema["type"] == "object":
            return f"map of {self.describe(schema['additionalProperties'])}"
        if "enum" in schema:
            return "one of " + "|".join(value for value in schema["enum"] if value)
        return str(schema["format"] if schema["type"] == "integer" else schema["type"])


def main() -> None:
    schemas: dict[str, Any] = {}
    with ControlPlane() as plane:
        for version in sorted({kind.api_version for kind in MODELLED.values()}):
            prefix = "apis" if "/" in version else "api"
            schemas |= plane.api.get(f"/openapi/v3/{prefix}/{version}").json()["components"]["schemas"]
    table = Table(schemas)
    for full_name, schema in schemas.items():
        for served in schema.get("x-kubernetes-group-version-kind", []):
            version = f"{served['group']}/{served['version']}".removeprefix("/")
            if served["kind"] in MODELLED and MODELLED[served["kind"]].api_version == version:
                table.add(full_name)
    rows = (f"{json.dumps(name)}: {json.dumps(fields)}" for name, fields in sorted(table.types.items()))
    TARGET.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()
