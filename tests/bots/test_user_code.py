import functools
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from euchre_agents.support.user_code import (
    Code,
    UserCodeError,
    blamed,
    defined_at,
    require_trust,
)


def load_object(reference):
    return Code.read(reference, modules_too=False).load()


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return write


WAYS_TO_IMPORT = {
    "helper.py": "import helper\ndef who(): return helper.WHO",
    "lazy.py": "def who():\n    from lazy import WHO\n    return WHO",
    "random.py": "import random\ndef who(): return random.WHO",
    "kit/part.py": "import kit.part\ndef who(): return kit.part.WHO",
    "kit/__init__.py": "from kit import WHO\ndef who(): return WHO",
    "near.py": "from . import near\ndef who(): return near.WHO",
    "named.py": "import importlib\ndef who(): return importlib.import_module('named').WHO",
    "box/deep.py": "import pickle\ndef who(): return pickle.loads(b'cbox.deep\\nWHO\\n.')",
    "lib/added.py": "import sys\nsys.path.insert(0, __file__[:-6] + 'lib')\n"
    "import added\ndef who(): return added.WHO",
}


@pytest.mark.parametrize("helper", WAYS_TO_IMPORT)
def test_two_versions_keep_their_own_modules(helper, write):
    for version in ("old", "new"):
        source = WAYS_TO_IMPORT[helper]
        write({f"{version}/bot.py": source, f"{version}/{helper}": f"WHO = {version!r}"})

    with ThreadPoolExecutor(2) as pool:
        old, new = pool.map(load_object, ["old/bot.py:who", "new/bot.py:who"])
    answers = []
    for who in (old, new, old):
        with blamed("The bot"):
            answers.append(who())

    assert answers == ["old", "new", "old"]
    assert hasattr(sys.modules["random"], "shuffle")


def test_a_file_cannot_borrow_anothers_module(write):
    write({"a/bot.py": "import helper", "a/helper.py": "", "b/bot.py": "import helper"})
    load_object("a/bot.py:helper")

    with pytest.raises(UserCodeError, match=r"No module named 'helper'\n.*bot.py, line 1"):
        load_object("b/bot.py:helper")


def test_an_edited_helper_is_read_again(write):
    write({"bot.py": "from helper import N", "helper.py": "N = 1"})
    before = load_object("bot.py:N")
    write({"helper.py": "N = 2"})

    assert (before, load_object("bot.py:N")) == (1, 2)


@pytest.mark.parametrize("reference", ["src/net.py:N", "kept_source.net:N"])
def test_code_that_has_been_read_runs_without_its_files(reference, write):
    folder = reference.replace(".", "/").partition("/")[0]
    net = "import json, euchre_env\nfrom .kit.sizes import N\ndef later():\n    from . import late"
    parts = {"net.py": net, "kit/__init__.py": "", "kit/sizes.py": "N = 7", "late.py": ""}
    write({f"{folder}/{name}": text for name, text in {**parts, "unused.py": ""}.items()})

    code = Code.read(reference)
    shutil.rmtree(folder)

    assert [name.removeprefix("kept_source/") for name in code.files] == list(parts)
    assert code.load() == 7
    assert Code.read("json.decoder:JSONDecoder").files == Code.read("euchre_env:Game").files == {}


def test_only_a_module_that_is_not_installed_adds_the_current_folder_to_the_path(write):
    write({"only_here.py": "value = 3"})
    sys.path[:] = before = [entry for entry in sys.path if entry]

    for reference in ("euchre_env:Game", "euchre_agents.loading:load_bot", "json:loads"):
        Code.read(reference, modules_too=False).load()

    assert sys.path == before
    assert Code.read("only_here:value", modules_too=False).load() == 3


def test_blame_names_who_and_the_users_line(write):
    write({"mine.py": "import json\n\ndef reward():\n    return json.loads('{')"})
    reward = load_object("mine.py:reward")

    with pytest.raises(UserCodeError) as failure, blamed("The reward"):
        reward()

    message = str(pickle.loads(pickle.dumps(failure.value)))
    assert message.startswith("The reward raised JSONDecodeError")
    assert message.endswith("mine.py, line 4: return json.loads('{')")
    assert defined_at(functools.partial(reward)).endswith("mine.py, line 3")


def test_stored_code_needs_trust():
    require_trust("Loading runs/mine", True)

    with pytest.raises(UserCodeError, match=r"Loading runs/mine.*--trust-code.*trust_code=True"):
        require_trust("Loading runs/mine", False)


def test_a_bots_objects_are_finalised_when_the_command_ends(tmp_path):
    (tmp_path / "logging_bot.py").write_text(
        "class Logger:\n"
        "    def __init__(self):\n"
        "        self.itself = self\n"
        "    def __del__(self, open=open):\n"
        "        with open('log.txt', 'w') as log:\n"
        "            log.write('closed')\n"
        "    def act(self, view):\n"
        "        return view.legal_actions()[-1]\n"
    )
    words = ["evaluate", "logging_bot.py:Logger", "rules", "--games", "2"]

    subprocess.run([sys.executable, "-m", "euchre_agents", *words], cwd=tmp_path, check=True)

    assert (tmp_path / "log.txt").read_text() == "closed"
