"""Finding, reading and writing configs."""

import io
import os
from collections.abc import Sequence
from importlib import resources
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from euchre_agents.settings import format_1
from euchre_agents.settings.config import CODE_KEYS, FROM_THE_POLICY, Config, nested
from euchre_agents.settings.layers import Layer, Layers, holder, spelling
from euchre_agents.settings.ppo import FINE_TUNING
from euchre_agents.settings.unused_keys import UnusedKeyError, unused_keys, used_values
from euchre_agents.support.typed_values import read_switch
from euchre_agents.support.user_code import split_options
from euchre_agents.support.yaml_file import Document, YamlError, parse_yaml, read_yaml, validate
from euchre_env.errors import EuchreError, nearest_hint

_MAX_EXTENDS = 16
_PACKAGED = Path(str(resources.files("euchre_agents.configs")))
_MINIBATCH_TOLERANCE = 0.02


def load_config(
    name: str | os.PathLike[str], settings: Sequence[str] = (), *, is_stored: bool = False
) -> Config:
    """The config in a file, or the packaged one of that name, changed by `key=value` settings.

    A key that the user wrote must have an effect. One that is inherited and has none is dropped.
    A config that `is_stored` in a run folder names code that the user did not.
    """
    (path, first), *later = _chain(find_config(name), (), is_stored)
    layers = Layers(first, _is_packaged(path))
    format_1_level = _finish_layer(layers)
    for path, document in later:
        layers.add_file(document, _is_packaged(path))
        format_1_level = max(format_1_level, _finish_layer(layers))
    if format_1_level >= 0:
        _keep_meaning_of_format_1(layers)

    layers.layers.append(Layer())
    for setting in [settings] if isinstance(settings, str) else settings:
        _add_setting(layers, setting)
    _finish_layer(layers)
    if format_1_level < 0:
        _drop_what_suits_a_new_policy(layers)
    _drop_or_refuse_unused(layers, format_1_level)
    config = validate(Config, layers.document)
    return config.with_origin(frozenset(filter(layers.is_users, config.flat())), is_stored)


def find_config(name: str | os.PathLike[str]) -> Path:
    path = Path(os.path.expanduser(name))
    if path.is_file():
        return path
    packaged = {file.stem: file for file in sorted(_PACKAGED.glob("*.yaml"))}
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
    """`config` as YAML, with every key that has an effect."""
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style = None
    values = CommentedMap(nested(used_values(config)))
    for key, value in values.items():
        if isinstance(value, dict):
            values[key] = CommentedMap(value)
            values[key].fa.set_block_style()
    yaml.dump(values, text)
    return text.getvalue()


def _chain(
    path: Path, children: tuple[Path, ...], is_stored: bool = False
) -> list[tuple[Path, Document]]:
    """The files that `path` extends, and then itself. `children` are the files that led to it."""
    if any(path.samefile(child) for child in children):
        chain = " -> ".join(map(str, (*children, path)))
        raise YamlError(f"These configs extend each other in a loop: {chain}. Remove one extends.")
    if len(children) > _MAX_EXTENDS:
        raise YamlError(f"{children[0]} extends a chain of over {_MAX_EXTENDS} files. Shorten it.")
    document = read_yaml(path)
    if document.data is None:  # more likely a failed save than a wish for every default
        raise YamlError(f"{document.source} is empty. Give it a key, such as total_steps: 20e6.")
    if not isinstance(document.data, dict):
        validate(Config, document)  # which refuses it, with the cause
    if not is_stored:
        _find_code_beside(path, document)
    if (key := spelling(document.data, "extends")) not in document.data:
        return [(path, document)]
    name, place = document.data.pop(key), document.place_of((key,))
    if not isinstance(name, str):
        raise YamlError(f"{place}: extends must name one packaged config or file.")
    beside = path.parent / os.path.expanduser(name.strip())
    try:
        base = beside if os.path.isfile(beside) else find_config(name.strip())
    except YamlError as error:
        raise YamlError(f"{place}: {error}") from None
    return [*_chain(base, (*children, path)), (path, document)]


def _is_packaged(path: Path) -> bool:
    """By content, so that the copy in a checkout counts too."""
    ours = _PACKAGED / path.name
    return ours.is_file() and path.is_file() and ours.read_bytes() == path.read_bytes()


def _find_code_beside(path: Path, document: Document) -> None:
    """Point each name of code at the file of that name beside the config, if there is one."""
    for key in (*CODE_KEYS, "algorithm"):
        section, name, _ = holder(document.data, key)
        code = isinstance(section.get(name), str) and split_options(section[name])
        file, _, inner = code[0].rpartition(":") if code else ("", "", "")
        if code and file.endswith(".py") and os.path.isfile(path.parent / file):
            section[name] = ":".join(filter(None, (str(path.parent / file), inner, code[1])))


def _add_setting(layers: Layers, setting: str) -> None:
    source = f"--set {setting[:80]}"
    dotted, equals, text = setting.partition("=")
    keys = [key.strip() for key in dotted.split(".")]
    if not equals or not all(keys):
        raise YamlError(f"{source}: write key=value, as in --set ppo.learning_rate=3e-4.")
    layers.put(keys, parse_yaml(text, source).data, source)


def _finish_layer(layers: Layers) -> int:
    """Put the newest layer in today's words. Returns its number if it says `version: 1`, or -1."""
    newest = len(layers.layers) - 1
    for switch, (key, *values) in format_1.SWITCHES.items():
        if layers.has(switch):
            place = layers.place_of(switch)
            try:
                value = values[read_switch(layers.drop(switch))]
            except EuchreError as error:
                raise YamlError(f"{place}: {switch} {error}") from None
            if layers.level(key) < newest or layers.get(key) is None:
                layers.put(key.split("."), value, place)
    if layers.level("algorithm.arguments") < layers.level("algorithm.name") == newest:
        layers.drop("algorithm.arguments")  # they were another algorithm's
    if str(layers.get("version")).strip() not in ("1", "1.0"):
        return -1
    layers.drop("version")
    return newest


def _keep_meaning_of_format_1(layers: Layers) -> None:
    # A packaged config states the rest, or means today's defaults.
    for key in ["ppo.loner_bonus"] if layers.layers[0].is_packaged else format_1.DEFAULTS:
        if layers.get(key) is None:
            layers.put(
                key.split("."), format_1.DEFAULTS[key], layers.place_of(key), is_written=False
            )
    if layers.get("start_from"):
        for key in format_1.ignored_beside_start(layers.get("network.encoder")):
            layers.drop(key)


def _drop_what_suits_a_new_policy(layers: Layers) -> None:
    """Beside `start_from`, a packaged config's network and rates yield to the policy's needs."""
    keys = [f"network.{key}" for key in FROM_THE_POLICY] + [f"ppo.{key}" for key in FINE_TUNING]
    for key in keys if layers.get("start_from") else ():
        if not layers.is_users(key) and not layers.layers[layers.level(key)].sets("start_from"):
            layers.drop(key)


def _drop_or_refuse_unused(layers: Layers, format_1_level: int) -> None:
    config, problems = validate(Config, layers.document), {}

    def is_meant(key: str, *deciders: str) -> bool:
        """Whether the user wrote `key` and nothing has overruled it. Format 1 ignored such keys."""
        level = layers.level(key)
        is_overruled = any(layers.level(decider) > level for decider in deciders)
        return layers.is_users(key) and level > format_1_level and not is_overruled

    unused = unused_keys(config)
    for key, reason in unused.items():
        if is_meant(key, *reason.deciders):
            problems[key] = f"{key} has no effect, as {reason.words}. Leave it out."
        else:
            layers.drop(key)

    key, tables, wanted = "ppo.minibatch_hands", config.ppo.tables, config.ppo.minibatch_hands
    is_format_1 = 0 <= format_1_level >= layers.level(key)
    count = format_1.minibatches(tables, wanted) if is_format_1 else config.ppo.minibatches
    used = round(tables / count)
    if key not in unused:
        if abs(used - wanted) > _MINIBATCH_TOLERANCE * wanted and is_meant(key, "ppo.tables"):
            problems[key] = f"{key} must divide the {tables} of ppo.tables. The nearest is {used}."
        layers.put(key.split("."), used, layers.place_of(key), is_written=False)
    if problems:
        error = UnusedKeyError("\n".join(f"{layers.place_of(k)}: {v}" for k, v in problems.items()))
        error.keys = tuple(problems)
        raise error
