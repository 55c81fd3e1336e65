#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""validate.py SCHEMA FILE...: checks JSON or JSON Lines against docs/schemas/SCHEMA.json.

A published schema lets later versions add fields. Here a field that it lacks is an error, so that
the schemas keep up with the code.
"""
import json
import pathlib
import sys

import jsonschema

SCHEMAS = pathlib.Path(__file__).resolve().parents[2] / "docs" / "schemas"


def forbid_other_fields(schema: dict) -> dict:
    if schema.get("type") in ("object", ["object", "null"]) and "properties" in schema:
        schema.setdefault("additionalProperties", False)
    return schema


def documents(path: str) -> list:
    text = pathlib.Path(path).read_text(encoding="utf-8")
    try:
        return [json.loads(text)]
    except json.JSONDecodeError:
        return [json.loads(line) for line in text.split("\n") if line]


def main(name: str, *paths: str) -> None:
    schema = json.loads((SCHEMAS / f"{name}.json").read_text(), object_hook=forbid_other_fields)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for path in paths:
        found = documents(path)
        if not found:
            sys.exit(f"{path} holds no JSON")
        for document in found:
            for error in validator.iter_errors(document):
                causes = "".join(f"\n  {cause.message[:200]}" for cause in error.context)
                sys.exit(f"{path}: {error.json_path}: {error.message[-300:]}{causes}")


if __name__ == "__main__":
    main(*sys.argv[1:])
