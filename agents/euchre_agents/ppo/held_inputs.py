"""The bots, weights and code that a config names, held as they were when the run began.

A run folder keeps copies in `inputs/`. So the run resumes exactly from any folder, wherever it has
been moved, and whatever has become of the originals.
"""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from euchre_agents.bots.base import Bot
from euchre_agents.bots.names import PACKAGED_POLICIES, BotName, read_name
from euchre_agents.loading import load_bot, weights_path
from euchre_agents.network.inputs import Encoder, find_encoder
from euchre_agents.network.policy import (
    BELIEFS,
    LATEST_POLICY,
    Design,
    Policy,
    load_policy,
    weights_file,
    without_beliefs,
)
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.networks import design_state, saved_design
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.run_folder import INDEX, INPUTS, RunFolderError
from euchre_agents.support.kept_code import KeptCode, code_in, module_design, unpacked
from euchre_agents.support.tensor_file import Arrays, filed_under, read_bytes, section
from euchre_agents.support.user_code import load_object, require_trust
from euchre_env.errors import EuchreError
from euchre_env.files import write_atomically

FORMAT_VERSION = 1


@dataclass
class HeldInputs:
    config: Config
    trust_code: bool = False
    # For each of the config's names: what it stood for, and its files by relative path.
    meanings: dict[str, BotName] = field(default_factory=dict)
    files: dict[str, dict[str, bytes]] = field(default_factory=dict)

    @classmethod
    def gather(
        cls, config: Config, trust_code: bool = False, champion: str = PACKAGED_POLICIES[-1]
    ) -> HeldInputs:
        """Read all that `config` names now. `champion` is the lasting name of the newest one."""
        held = cls(config, trust_code)
        for name in config.bot_names:
            meaning, files = read_name(name), {}
            if meaning.kind == "built-in" and meaning.target == "champion":
                meaning = replace(meaning, target=champion)
            elif meaning.kind == "saved":
                load_policy(weights_path(meaning), trust_code)  # so that errors name the original
                files = {LATEST_POLICY: read_bytes(weights_file(weights_path(meaning)), "policy")}
            elif meaning.kind == "python":
                files = dict(KeptCode.of(meaning.target).files)
            held.meanings[name], held.files[name] = meaning, files
        for name in config.code_names:
            held.meanings[name] = BotName("python", name)
            held.files[name] = dict(KeptCode.of(name).files)
        held._check_trust()
        return held

    @classmethod
    def of_run(cls, folder: Path, config: Config, saved: Arrays, trust_code: bool) -> HeldInputs:
        """What the run in `folder`, whose checkpoint is `saved`, began with."""
        if (folder / INDEX).exists():
            held = cls(config, trust_code)
            held._read(folder)
            held._check_trust()
        else:  # a run from before copies were kept, when there was one champion
            held = cls.gather(config, trust_code, champion="champion-1")
        design = saved_design(saved) or {}
        if "module" in design and not (
            design["module"] == config.network.module and code_in(design).is_in_place()
        ):
            require_trust(f"Resuming {folder}, with its copy of the network,", trust_code)
        return held

    def starting_point(self) -> Arrays:
        """What a new run has of a checkpoint: its policy's design, and `start_from`'s weights."""
        network, start_from = self.config.network, self.config.start_from
        if start_from is None:
            return design_state(first_design(self.config))
        meaning = read_name(start_from)
        is_policy = meaning.kind == "saved" or meaning.target in PACKAGED_POLICIES
        policy = load_policy(weights_path(meaning) if is_policy else start_from, self.trust_code)
        if network.module and "module" not in policy.design:
            raise EuchreError(
                f"start_from is {start_from}, a built-in network, so network.module cannot take "
                "its weights. Leave one of the two out."
            )
        design, weights = policy.design, without_beliefs(policy.weights)
        if network.encoder and isinstance(policy, Policy):
            encoder = find_encoder(network.encoder)
            if policy.encoder.name in encoder.extends:
                design, weights = {"encoder": encoder.name}, _grown(weights, encoder)
        beliefs = filed_under(BELIEFS, section(policy.weights, BELIEFS))
        return design_state(design) | filed_under("actor", weights) | beliefs

    def bot(self, name: str) -> Bot:
        meaning = self.meanings[name]
        if meaning.kind in ("program", "unknown"):
            return load_bot(name, trust_code=self.trust_code)
        target = meaning.target
        if meaning.kind == "saved":
            target = str(unpacked(self.files[name]))
        elif meaning.kind == "python":
            target = self._code(name).locate()
        options = f":{meaning.options}" if meaning.options else ""
        return load_bot(target + "+search" * meaning.search + options, trust_code=self.trust_code)

    def function(self, name: str) -> Any:
        return load_object(self._code(name).locate())

    def runs_code(self, name: str) -> bool:
        """Whether the bot `name` may be someone else's code."""
        kind = self.meanings[name].kind
        return kind in ("python", "program") or (kind == "saved" and self.trust_code)

    def shared(self, ranks: Ranks) -> HeldInputs:
        """Rank 0's, with this host's own device and threads. Other hosts need no files."""
        if ranks.size == 1:
            return self
        arrays = {path: np.frombuffer(content, np.uint8) for path, content in self._paths().items()}
        config = self.config.model_dump(mode="json")
        arrays, info = ranks.share(arrays, {"config": config, "index": self._index()})
        own = {"device": self.config.device, "threads": self.config.threads}
        held = HeldInputs(Config.model_validate(info["config"] | own), self.trust_code)
        held._fill(info["index"], {path: array.tobytes() for path, array in arrays.items()})
        return held

    def keep(self, folder: Path) -> None:
        """Write the copies. The index comes last, so that one that exists is whole."""
        for path, content in self._paths().items():
            (folder / INPUTS / path).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / INPUTS / path, content)
        (folder / INPUTS).mkdir(exist_ok=True)
        index = {"format": FORMAT_VERSION, "inputs": self._index()}
        write_atomically(folder / INDEX, json.dumps(index, indent=2).encode() + b"\n")

    def _code(self, name: str) -> KeptCode:
        return KeptCode(self.meanings[name].target, self.files[name])

    def _check_trust(self) -> None:
        """Code runs unasked only if the user named it, and it is the file that they named."""
        for name, meaning in self.meanings.items():
            is_python_bot = meaning.kind == "python" and name not in self.config.code_names
            if (
                self.config.is_stored
                and meaning.kind in ("python", "program")
                and not is_python_bot
            ):
                require_trust(f"This run's config names {name}, so using it", self.trust_code)
            if meaning.kind == "python" and not self._code(name).is_in_place():
                require_trust(f"{name} has changed or moved. The run's copy", self.trust_code)

    def _paths(self) -> dict[str, bytes]:
        numbered = enumerate(self.files.values())
        return {f"{n}/{path}": content for n, files in numbered for path, content in files.items()}

    def _index(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "meaning": asdict(meaning), "sha256": _digests(self.files[name])}
            for name, meaning in self.meanings.items()
        ]

    def _fill(self, index: list[dict[str, Any]], paths: dict[str, bytes]) -> None:
        for number, entry in enumerate(index):
            name = entry["name"]
            self.meanings[name] = BotName(**entry["meaning"])
            self.files[name] = {path: paths[f"{number}/{path}"] for path in entry["sha256"]}
            if _digests(self.files[name]) != entry["sha256"]:
                raise ValueError(f"the copy of {name} has changed")

    def _read(self, folder: Path) -> None:
        try:
            index = json.loads((folder / INDEX).read_bytes())
            if is_known := index["format"] <= FORMAT_VERSION:
                entries = enumerate(index["inputs"])
                paths = [f"{n}/{path}" for n, entry in entries for path in entry["sha256"]]
                found = {path: read_bytes(folder / INPUTS / path, "kept") for path in paths}
                self._fill(index["inputs"], found)
                if missing := {*self.config.bot_names, *self.config.code_names} - {*self.files}:
                    raise ValueError(f"it does not list {min(missing)}")
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise RunFolderError(
                f"{folder / INPUTS} is damaged: {error}. Restore it, or delete it to go on with "
                "the files that the config names, as they are now."
            ) from None
        if not is_known:
            raise RunFolderError(f"{folder} was written by a newer release. Upgrade the package.")


def first_design(config: Config) -> Design:
    """The design of the policy that `config` describes, with the user's code as it is now."""
    network = config.network
    if network.module:
        return module_design(KeptCode.of(network.module), network.arguments, network.suits)
    return {"encoder": network.encoder or ("detailed" if network.detailed else "plain")}


def _grown(weights: Arrays, encoder: Encoder) -> Arrays:
    """`weights` with a row of zeros for each input that they lack, so that they play as before."""
    heights = {"input": encoder.num_inputs, "traits": encoder.num_traits}
    return weights | {
        name: np.pad(weights[name], [(0, height - len(weights[name])), (0, 0)])
        for name, height in heights.items()
        if name in weights
    }


def _digests(files: dict[str, bytes]) -> dict[str, str]:
    return {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
