"""The JSON Schema with which editors complete and check scenario files."""

from contextlib import suppress
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from netsim.registry import find_protocol, registered
from netsim.scenario.model import ProtocolChoice, ScenarioSettings
from netsim.settings import Settings

_FRACTION = {"type": "string", "pattern": r"^[-+]?[0-9.]+ */ *[0-9.]+$"}


class _AsEditorsRead(GenerateJsonSchema):
    def float_schema(self, schema: Any) -> dict[str, Any]:
        """To every other YAML reader, `1/16` is text."""
        return {"anyOf": [super().float_schema(schema), _FRACTION]}

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        """A function picks the member, so a value may fit the schema of more than one."""
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}

    def function_before_schema(self, schema: Any) -> dict[str, Any]:
        """Such a validator expands a shorthand: a lone item, a bare path, or keys left out."""
        described = super().function_before_schema(schema)
        if "json_schema_input_schema" in schema:
            return described
        if "items" in described:
            return {"anyOf": [described, described["items"]]}
        with suppress(Exception):
            if isinstance(schema["function"]["function"]("file.csv"), dict):
                described["type"] = ["object", "string"]
        return {key: value for key, value in described.items() if key != "required"}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def scenario_schema() -> dict[str, Any]:
    """It covers the parameters of every installed protocol."""
    params = {}
    for known in registered():
        with suppress(Exception):  # A broken package, or a type that JSON lacks, spoils no other.
            model = find_protocol(known).Params
            model.model_json_schema()
            params[known] = model
    models: list[type[Settings]] = [ScenarioSettings, *dict.fromkeys(params.values())]
    references, whole = models_json_schema(
        [(model, "validation") for model in models], schema_generator=_AsEditorsRead
    )
    definitions = whole["$defs"]

    def definition(model: Any) -> Any:
        return definitions[references[model, "validation"]["$ref"].rpartition("/")[2]]

    own_file = {"type": "string", "pattern": r"\.py:\w+$"}
    name = {"anyOf": [{"enum": list(registered())}, own_file]}
    choice = definitions[ProtocolChoice.__name__]
    choice["properties"]["name"] |= name
    choice["allOf"] = [
        {
            "if": {"properties": {"name": {"const": known}}, "required": ["name"]},
            "then": definition(model)
            | {"properties": {"name": {}, **definition(model)["properties"]}},
        }
        for known, model in params.items()
    ]
    root = definition(ScenarioSettings)
    keys = root["properties"]
    keys["protocol"]["anyOf"] = [{"$ref": keys["protocol"].pop("$ref")}, name]
    keys["knows"] = {
        "description": keys["knows"]["description"],
        "anyOf": [keys["knows"], keys["knows"]["items"]],
    }
    del definitions[ScenarioSettings.__name__]
    header = {"$schema": GenerateJsonSchema.schema_dialect, "title": "netsim scenario"}
    return {**root, **header, "$defs": definitions}
