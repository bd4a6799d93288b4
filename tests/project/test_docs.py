"""Every command and Python snippet in the manual is run, on small budgets."""

import io
import json
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import pytest

from euchre_agents import load_config
from euchre_agents.cli.main import main
from euchre_agents.rules_file import load_rules
from euchre_env import EuchreError

ROOT = Path(__file__).resolve().parents[2]
GUIDE = sorted((ROOT / "docs" / "guide").glob("*.md"))
PAGES = [ROOT / "README.md", *GUIDE, *sorted((ROOT / "docs").glob("*.md"))]
PACKAGES = ("euchre_env", "euchre_agents")
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SMALL_RUN = ["total_steps=2000", "evaluation={games: 2, points: 1}"]

BUDGETS = {
    "--games": "2",
    "--worlds": "4",
    "--steps": "2000",
    "--minutes": "0.001",
    "--seeds": "1",
    "--jobs": "1",
    "--workers": "1",
}
COSTLY_DEFAULTS = {
    "--games": ("evaluate", "exploit", "compare", "dataset"),
    "--seeds": ("sweep",),
    "--jobs": ("sweep",),
}


def small(words):
    """The same command with a tiny budget."""
    words = [BUDGETS.get(flag, word) for flag, word in zip(["", *words], words, strict=False)]
    if words[0] in ("train", "exploit", "sweep"):
        configs = [word for flag, word in pairwise(words) if flag == "--config"]
        is_ppo = all(load_config(name).algorithm.name == "ppo" for name in configs)
        settings = SMALL_RUN + ["ppo.tables=64"] * is_ppo
        words += [part for setting in settings for part in ("--set", setting)]
    for flag, commands in COSTLY_DEFAULTS.items():
        words += [flag, BUDGETS[flag]] * (words[0] in commands and flag not in words)
    return words


def run_command(line, monkeypatch):
    words = shlex.split(line, comments=True)
    if words[:1] == ["printf"]:
        monkeypatch.setattr(sys, "stdin", io.StringIO(words[1].replace("\\n", "\n")))
        words = words[3:]
    match words:
        case []:
            return
        case ["euchre", *rest]:
            words = rest
        case ["python", "train.py" | "evaluate.py" as script, *rest]:
            words = [script.removesuffix(".py"), *rest]
        case ["python", script, *rest] if script.startswith("benchmarks/"):
            command = [sys.executable, ROOT / script, *small(["", *rest])[1:], "--quick"]
            subprocess.run(command, check=True)
            return
        case _:
            pytest.fail(f"No test runs this command: {line}")
    with pytest.raises(SystemExit) as stop:
        main(small(words))
    assert stop.value.code == 0, line


def check_setup_line(line):
    """Lines that install, serve or need other hosts cannot run here: check what they name."""
    for target in re.findall(r"^make (\w+)", line):
        assert target in re.findall(r"^(\w+):", (ROOT / "Makefile").read_text("utf-8"), re.M)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for extra in re.findall(r"\.\[(\w+)\]", line):
        assert extra in project["optional-dependencies"]
    for path in re.findall(r"\b(?:scripts|examples)/\S+\.py|constraints\.txt", line):
        assert (ROOT / path).is_file()


@pytest.mark.parametrize(
    "pages",
    [GUIDE, *([page] for page in PAGES if page not in GUIDE)],
    ids=lambda pages: "guide" if pages == GUIDE else pages[0].name,
)
def test_the_snippets_run_in_order(pages, tmp_path, monkeypatch):
    for folder in ("configs", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}

    for language, text in BLOCK.findall("".join(page.read_text("utf-8") for page in pages)):
        lines = text.replace("\\\n", " ").splitlines()
        assert language in ("python", "bash", "sh", "js", "math", "yaml", "text", "json"), text
        if named := re.match(r"# (\S+\.(?:py|yaml))\n", text):  # a file for the reader to save
            Path(named[1]).write_text(text, encoding="utf-8")
        if language == "python":
            exec(compile(text, "the manual", "exec"), names)
        elif language == "bash":
            for line in lines:
                run_command(line, monkeypatch)
        elif language == "sh":
            for line in lines:
                check_setup_line(line)
        elif language == "js" and shutil.which("node"):
            subprocess.run(["node", "--check"], input=text, text=True, check=True)
        elif language == "yaml":
            Path("snippet.yaml").write_text(text, encoding="utf-8")
            try:
                load_config("snippet.yaml")
            except EuchreError:
                load_rules("snippet.yaml")


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_config_reference_matches_the_schema(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    from config_reference import reference

    page = (ROOT / "docs" / "config.md").read_text(encoding="utf-8")

    assert reference() in page, "run scripts/config_reference.py"


def test_the_architecture_page_lists_the_parts_that_exist():
    layers = section("architecture.md", "Layers")
    listed = {part for cell, *_ in table_rows(layers) for part in re.findall("`(.*?)`", cell)}
    agents = (ROOT / "agents" / "euchre_agents").glob("[a-z]*")

    parts = {part.name + "/" * part.is_dir() for part in agents if part.suffix in ("", ".py")}

    assert listed == parts | {"euchre_env/", "euchre_env/engine/"}


def test_the_interface_page_lists_what_the_manual_examples_and_learners_import():
    listed, module = set(), ""
    for cell, names, _ in table_rows(section("api.md", "The public interface")):
        module = cell.strip("`") or module
        listed |= {(module, name) for name in re.findall(r"`(\w+)`", names)}
    notebook = json.loads((ROOT / "examples" / "first_hour.ipynb").read_text("utf-8"))
    files = [*PAGES, *ROOT.glob("examples/*.py"), *ROOT.glob("agents/euchre_agents/learners/*.py")]
    texts = [file.read_text("utf-8") for file in files]
    texts += ["".join(cell["source"]) for cell in notebook["cells"]]

    imports = re.findall(r"^ *from (euchre_[\w.]+) import (\([^)]*|.*)", "\n".join(texts), re.M)
    used = {(module, name) for module, names in imports for name in re.findall(r"\w+", names)}
    exported = {(each, name) for each in PACKAGES for name in import_module(each).__all__}

    assert (used | exported) - listed == set()
    for module, name in listed:
        if "openspiel" not in module or find_spec("pyspiel"):
            getattr(import_module(module), name)


def section(page, heading):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return text.split(f"# {heading}\n")[1].split("\n#")[0]


def table_rows(text):
    rows = re.findall(r"^\|(.*)\|$", text, re.MULTILINE)
    return [[cell.strip() for cell in row.split("|")] for row in rows[2:]]
