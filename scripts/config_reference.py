"""Rewrite the table of keys in docs/config.md from the config's schema."""

import json
from pathlib import Path

from euchre_agents.settings.config import Config

PAGE = Path(__file__).resolve().parent.parent / "docs" / "config.md"
HEADER = "| Key | Default | Meaning |\n|---|---|---|\n"


def reference() -> str:
    defaults, rows = Config(), []
    for key, value in defaults.flat().items():
        section, _, name = key.rpartition(".")
        model = type(getattr(defaults, section)) if section else Config
        shown = f"{value:_}" if type(value) is int and value > 9999 else json.dumps(value)
        shown = shown.replace('"', "")
        rows.append(f"| `{key}` | `{shown}` | {model.model_fields[name].description} |\n")
    return HEADER + "".join(rows)


if __name__ == "__main__":
    before_table = PAGE.read_text(encoding="utf-8").partition(HEADER)[0]
    PAGE.write_text(before_table + reference(), encoding="utf-8", newline="\n")
