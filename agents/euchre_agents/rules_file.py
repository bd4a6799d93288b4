"""House rules from a preset's name, a YAML file or a section of a config."""

import os
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    create_model,
    model_validator,
)

from euchre_agents.support.typed_values import read_whole, read_word, shown
from euchre_agents.support.yaml_file import Switch, Whole, Word, read_yaml, validate
from euchre_agents.support.yaml_file.validation import KeysOf, tidy_key
from euchre_env.errors import RulesError, nearest_hint
from euchre_env.rules import (
    EITHER_OR,
    MAX_GAME_LENGTH,
    PRESETS,
    SWITCHES,
    Rules,
    RulesLike,
    read_ranks,
)


def _none_if_named(value: object) -> object:
    return None if read_word(value) == "none" else value


_Length = Annotated[Whole, Field(ge=1, le=MAX_GAME_LENGTH)]
_AS_WHOLE = BeforeValidator(read_whole)

# How each field of `Rules` is read from what people type.
_READERS: dict[str, Any] = dict.fromkeys(SWITCHES, Switch) | {
    "loner_lead": Annotated[Literal["dealer", "loner"], Word],
    **{name: Annotated[Literal[pair], _AS_WHOLE] for name, pair in EITHER_OR.items()},
    "ranks": Annotated[str, BeforeValidator(read_ranks)],
    "target_score": _Length,
    "hands": Annotated[_Length | None, BeforeValidator(_none_if_named)],
}


class _Preset(BaseModel):
    """A preset, and changes to it. Only those that were written count."""

    model_config = ConfigDict(extra="forbid")

    preset: Annotated[str, AfterValidator(lambda name: Rules.preset(name).name)] = "basic"

    def rules(self) -> Rules:
        changes = self.model_dump(exclude_unset=True, exclude={"preset"})
        return replace(Rules.preset(self.preset), **changes)

    @model_validator(mode="after")
    def _agree(self) -> "_Preset":
        self.rules()
        return self


_FIELDS: dict[str, Any] = {each.name: (_READERS[each.name], each.default) for each in fields(Rules)}
_HouseRules = create_model("_HouseRules", __base__=_Preset, **_FIELDS)


def _read_rules(value: object) -> Rules:
    if isinstance(value, Mapping):
        return _HouseRules.model_validate(value).rules()
    if isinstance(value, str | Rules):
        return Rules.of(value)
    raise RulesError(
        f"must be a preset ({', '.join(PRESETS)}) or a mapping of house rules, not {shown(value)}."
    )


def written_rules(rules: Rules) -> str | dict[str, Any]:
    """`rules` as a file would hold them: a preset's name, or the changes to `basic`."""
    return rules.name if rules.name in PRESETS else rules.changes()


# A preset's name, or a mapping of `Rules` fields with an optional `preset` as their base.
RulesField = Annotated[
    Rules, PlainValidator(_read_rules), PlainSerializer(written_rules), KeysOf(_HouseRules)
]


class _UnderRules(BaseModel):
    rules: RulesField


def load_rules(preset_or_path: RulesLike | os.PathLike[str]) -> Rules:
    """The rules of a preset, or of a YAML file that has them alone or under a `rules` key."""
    if not isinstance(preset_or_path, str | os.PathLike) or read_word(preset_or_path) in PRESETS:
        return Rules.of(preset_or_path)  # type: ignore[arg-type]
    path = os.path.expanduser(preset_or_path)
    if not os.path.exists(path) and not any(mark in path for mark in "./\\"):
        raise RulesError(
            f"Unknown rules {path!r:.80}. {nearest_hint(path, PRESETS)} "
            "A YAML file of house rules also serves."
        )
    document = read_yaml(path)
    if document.data is None:
        raise RulesError(f"{path} is empty. Write house rules in it, such as 'going_alone: true'.")
    if read_word(document.data) in list(PRESETS):
        return Rules.preset(document.data)
    keys = list(document.data) if isinstance(document.data, dict) else []
    if not (section := [key for key in keys if tidy_key(key) == "rules"]):
        return validate(_HouseRules, document).rules()
    # A trainer's config serves too. Its other keys are not our business, but house rules are.
    kept = section + [key for key in keys if tidy_key(key) in _HouseRules.model_fields]
    return validate(
        _UnderRules, replace(document, data={key: document.data[key] for key in kept})
    ).rules
