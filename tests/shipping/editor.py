"""What an editor makes of a project's files: YAML 1.2, checked by a standard validator."""

import json
import re

import jsonschema
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor

SafeConstructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def parse(text):
    return json.loads(json.dumps(YAML(typ="safe", pure=True).load(text)))


def complaints(schema_file, text):
    schema = json.loads(schema_file.read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema, format_checker=jsonschema.FormatChecker())
    return [f"{list(error.path)}: {error.message}" for error in validator.iter_errors(parse(text))]


def schema_named_in(file):
    return file.parent / re.match(r"# yaml-language-server: \$schema=(.+)", file.read_text())[1]
