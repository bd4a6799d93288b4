"""Finding, reading, overriding and writing configs. Imports neither torch nor numba."""

import copy
import io
import os
from collections.abc import Sequence
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from euchre_agents.ppo.config import Config
from euchre_agents.yaml_file import Document, YamlError, parse_yaml, read_yaml, validate
from euchre_agents.yaml_file.validation import tidy_key
from euchre_env.errors import nearest_hint


def load_config(name: str | os.PathLike[str], settings: Sequence[str] = ()) -> Config:
    """The config in a file, or the packaged one of that name, changed by `key=value` settings."""
    document = read_yaml(find_config(name))
    if document.data is None:  # more likely a failed save than a wish for every default
        raise YamlError(f"{document.source} is empty. Give it a key, such as total_steps: 20e6.")
    for setting in settings:
        document = _with_setting(document, setting)
    return validate(Config, document)


def find_config(name: str | os.PathLike[str]) -> Path:
    path = Path(os.path.expanduser(name))
    if path.is_file():
        return path
    folder = resources.files("euchre_agents.configs")
    files = (Path(str(file)) for file in folder.iterdir())
    packaged = {file.stem: file for file in sorted(files) if file.suffix == ".yaml"}
    word = str(name).strip().lower().removesuffix(".yaml")
    if word in packaged:
        return packaged[word]
    if path.exists():
        return path  # a folder or a pipe: the reader knows what to do
    raise YamlError(
        f"There is no config file {name}. Check the path, or name a packaged config. "
        f"{nearest_hint(path.stem, packaged)}"
    )


def config_text(config: Config) -> str:
    """`config` as YAML, with every key."""
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style = None
    values = CommentedMap(config.model_dump(mode="json"))
    for key, value in values.items():
        if isinstance(value, dict):
            values[key] = CommentedMap(value)
            values[key].fa.set_block_style()
    yaml.dump(values, text)
    return text.getvalue()


def _with_setting(document: Document, setting: str) -> Document:
    source = f"--set {setting[:80]}"
    dotted, equals, text = setting.partition("=")
    keys = [tidy_key(key) for key in dotted.split(".")]
    if not equals or not all(keys):
        raise YamlError(f"{source}: write key=value, as in --set ppo.learning_rate=3e-4.")
    value = parse_yaml(text, source).data
    data = copy.deepcopy(document.data)
    if not isinstance(data, dict):
        return document  # refused, with its cause, when it is validated
    section: dict[str, Any] = data
    path: list[str] = []
    for depth, key in enumerate(keys, 1):
        path.append(next((typed for typed in section if tidy_key(typed) == key), key))
        inner = section.get(path[-1])
        if depth == len(keys):
            inner = value
        elif key == "rules" and isinstance(inner, str):
            inner = {"preset": inner}
        elif inner is None:
            inner = {}
        elif not isinstance(inner, dict):
            raise YamlError(f"{source}: {key} has no keys of its own. Set it whole.")
        section[path[-1]] = inner
        section = inner
    return replace(document, data=data, overrides={**document.overrides, tuple(path): source})
