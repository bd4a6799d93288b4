"""Finding, reading, overriding and writing configs. Imports neither torch nor numba."""

import copy
import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from euchre_agents.ppo.config import Config
from euchre_agents.support.user_code import REFERENCE
from euchre_agents.support.yaml_file import Document, YamlError, parse_yaml, read_yaml, validate
from euchre_agents.support.yaml_file.validation import tidy_key
from euchre_env.errors import nearest_hint

_MAX_EXTENDS = 16
# Where two keys decide one thing, the newer has the last word. But a file's newer key must yield to
# the older one when that is set over it.
_RIVAL_KEYS: dict[tuple[str, ...], tuple[str, ...]] = {
    ("replays", "enabled"): ("advantages",),
    ("network", "detailed"): ("network", "encoder"),
}
_CODE_KEYS = (("reward",), ("network", "module"))


def load_config(name: str | os.PathLike[str], settings: Sequence[str] = ()) -> Config:
    """The config in a file, or the packaged one of that name, changed by `key=value` settings."""
    document = _extended(find_config(name), ())
    for setting in [settings] if isinstance(settings, str) else settings:
        document = _with_setting(document, setting)
    return validate(Config, document)


def _extended(path: Path, children: tuple[Path, ...]) -> Document:
    """The file at `path`, over whatever it extends. `children` are the files that led to it."""
    if any(path.samefile(child) for child in children):
        chain = " -> ".join(map(str, (*children, path)))
        raise YamlError(f"These configs extend each other in a loop: {chain}. Remove one extends.")
    if len(children) > _MAX_EXTENDS:
        raise YamlError(f"{children[0]} extends a chain of over {_MAX_EXTENDS} files. Shorten it.")
    document = read_yaml(path)
    if document.data is None:  # more likely a failed save than a wish for every default
        raise YamlError(f"{document.source} is empty. Give it a key, such as total_steps: 20e6.")
    if not isinstance(document.data, dict):
        return document  # refused, with its cause, when it is validated
    _find_code_beside(path, document.data)
    if (key := _typed(document.data, "extends")) not in document.data:
        return document
    name, place = document.data.pop(key), document.place_of((key,))
    if not isinstance(name, str):
        raise YamlError(f"{place}: extends must name one packaged config or file.")
    beside = path.parent / os.path.expanduser(name.strip())
    try:
        base_path = beside if os.path.isfile(beside) else find_config(name.strip())
    except YamlError as error:
        raise YamlError(f"{place}: {error}") from None
    merged = _extended(base_path, (*children, path))
    if not isinstance(merged.data, dict):
        return merged
    changes = list(_changes(document.data, merged.data))
    changes.sort(key=lambda change: tuple(map(tidy_key, change[0])) in _RIVAL_KEYS.values())
    for keys, value in changes:
        merged = _with_value(merged, keys, value, document.place_of(keys))
    return merged


def _changes(data: dict[str, Any], base: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value of `data` with its keys. Sections merge key by key, and `rules` is one value."""
    for key, value in data.items():
        inherited = base.get(_typed(base, key))
        if isinstance(inherited, dict) and tidy_key(key) not in ("rules", "arguments"):
            if isinstance(value, dict):
                yield from (((key, *keys), each) for keys, each in _changes(value, inherited))
            if isinstance(value, dict | None):  # None is a section with all its keys commented out
                continue
        yield (key,), value


def _find_code_beside(path: Path, data: dict[str, Any]) -> None:
    """Point a network or a reward at the file of that name beside the config, if there is one."""
    for keys in _CODE_KEYS:
        section, name, _ = _holder(data, keys)
        match = REFERENCE.fullmatch(str(section.get(name)).strip())
        if match and match[1].endswith(".py") and os.path.isfile(path.parent / match[1]):
            section[name] = f"{path.parent / match[1]}:{match[2]}"


def _typed(section: dict[str, Any], key: str) -> str:
    """`key` as `section` spells it."""
    return next((typed for typed in section if tidy_key(typed) == tidy_key(key)), key)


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
    values = CommentedMap(config.nested())
    for key, value in values.items():
        if isinstance(value, dict):
            values[key] = CommentedMap(value)
            values[key].fa.set_block_style()
    yaml.dump(values, text)
    return text.getvalue()


def _with_setting(document: Document, setting: str) -> Document:
    source = f"--set {setting[:80]}"
    dotted, equals, text = setting.partition("=")
    keys = [key.strip() for key in dotted.split(".")]
    if not equals or not all(keys):
        raise YamlError(f"{source}: write key=value, as in --set ppo.learning_rate=3e-4.")
    return _with_value(document, keys, parse_yaml(text, source).data, source)


def _with_value(document: Document, keys: Sequence[str], value: Any, source: str) -> Document:
    data = copy.deepcopy(document.data)
    if not isinstance(data, dict):
        return document  # refused, with its cause, when it is validated
    section: dict[str, Any] = data
    path: list[str] = []
    for depth, key in enumerate(keys, 1):
        path.append(_typed(section, key))
        inner = section.get(path[-1])
        if depth == len(keys):
            inner = value
        elif tidy_key(key) == "rules" and isinstance(inner, str):
            inner = {"preset": inner}
        elif inner is None:
            inner = {}
        elif not isinstance(inner, dict):
            raise YamlError(f"{source}: {key} has no keys of its own. Set it whole.")
        section[path[-1]] = inner
        section = inner
    changed = replace(document, data=data, overrides={**document.overrides, tuple(path): source})
    written = [[*keys, inner] for inner in value] if isinstance(value, dict) else [keys]
    for each in written:
        if newer := _RIVAL_KEYS.get(tuple(map(tidy_key, each))):
            _drop_inherited(changed, newer, source)
    return changed


def _drop_inherited(document: Document, keys: tuple[str, ...], source: str) -> None:
    """Remove the value at `keys`, unless `source` or the command line has set it."""
    section, name, path = _holder(document.data, keys)
    place = document.place_of(path)
    if place != source and not place.startswith("--set"):
        section.pop(name, None)


def _holder(data: Any, keys: tuple[str, ...]) -> tuple[dict[str, Any], str, tuple[str, ...]]:
    """The section of `data` that would hold `keys`, the last key, and all of them, as typed."""
    path: list[str] = []
    for key in keys:
        section = data if isinstance(data, dict) else {}
        path.append(_typed(section, key))
        data = section.get(path[-1])
    return section, path[-1], tuple(path)
