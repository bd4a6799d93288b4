"""YAML files as people save and type them, with errors that name the line and the cause.

`read_yaml` or `parse_yaml` gives a `Document`, and `validate` makes a pydantic model of it.
"""

from euchre_agents.support.yaml_file.loader import Document as Document
from euchre_agents.support.yaml_file.loader import YamlError as YamlError
from euchre_agents.support.yaml_file.loader import parse_yaml as parse_yaml
from euchre_agents.support.yaml_file.loader import read_yaml as read_yaml
from euchre_agents.support.yaml_file.validation import Number as Number
from euchre_agents.support.yaml_file.validation import Switch as Switch
from euchre_agents.support.yaml_file.validation import Whole as Whole
from euchre_agents.support.yaml_file.validation import Word as Word
from euchre_agents.support.yaml_file.validation import validate as validate
