"""YAML files as people save and type them, with errors that name the line and the cause.

`read_yaml` or `parse_yaml` gives a `Document`, and `validate` makes a pydantic model of it.
"""

from euchre_agents.support.yaml_file.document import Document, YamlError
from euchre_agents.support.yaml_file.fields import Number, Switch, Whole, Word
from euchre_agents.support.yaml_file.reading import parse_yaml, read_yaml
from euchre_agents.support.yaml_file.validation import KeysOf, tidy_key, validate

__all__ = [
    "Document",
    "KeysOf",
    "Number",
    "Switch",
    "Whole",
    "Word",
    "YamlError",
    "parse_yaml",
    "read_yaml",
    "tidy_key",
    "validate",
]
