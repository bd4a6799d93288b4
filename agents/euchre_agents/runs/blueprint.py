"""Which network a config describes, given the weights that it starts from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from euchre_agents.bots.policy import CHAMPION
from euchre_agents.network.importing import read_state_dict
from euchre_agents.network.inputs import Encoder, find_encoder
from euchre_agents.network.layers import layer_sizes
from euchre_agents.network.policy import BELIEFS, Design, built_in_design
from euchre_agents.network.policy_file import StoredPolicy, runs_users_code
from euchre_agents.network.trainable.built_in import BuiltInNetwork
from euchre_agents.network.trainable.inputs import Context
from euchre_agents.network.trainable.network import Network
from euchre_agents.network.trainable.user_module import FORMAT_3, ModuleNetwork, module_design
from euchre_agents.runs.snapshot import Snapshot
from euchre_agents.settings.config import Config, NetworkConfig
from euchre_agents.support.tensor_file import Arrays, ForeignFileError, read_bytes, section
from euchre_agents.support.user_code import require_trust
from euchre_agents.support.weights_files import LATEST_POLICY
from euchre_env.errors import EuchreError

_DEFAULTS = NetworkConfig().model_dump(mode="json")


@dataclass(frozen=True)
class Blueprint:
    design: Design
    sizes: list[int]  # of the built-in network's hidden layers
    belief_sizes: list[int]

    def build(self, context: Context, weights: Arrays | None = None) -> Network:
        network: Network
        if "module" in self.design:
            network = ModuleNetwork(self.design, context)
        else:
            network = BuiltInNetwork(self.design, context, self.sizes, self.belief_sizes)
            weights = weights and _grown(weights, network.encoder)
        if weights:
            network.load_arrays(weights)
        return network


def starting_point(config: Config, snapshot: Snapshot) -> StoredPolicy | None:
    """The policy of `start_from`. A plain `state_dict` has an empty design."""
    if (name := config.start_from) is None:
        return None
    found = snapshot.get(name)
    packaged = (
        CHAMPION.with_stem(found.meaning.target) if found.meaning.kind == "built-in" else None
    )
    if found.meaning.kind == "unknown":
        raise EuchreError(f"start_from: There is no file {name}. Check the path.")
    if not (LATEST_POLICY in found.files or (packaged and packaged.exists())):
        raise EuchreError(
            f"start_from is {name}, which has no weights. To copy a bot, see imitate."
        )
    content = read_bytes(packaged, "policy") if packaged else found.files[LATEST_POLICY]
    try:
        start = StoredPolicy.read(content, name)
    except ForeignFileError:
        return StoredPolicy(read_state_dict(content, name), {}, {})
    if "members" in start.design:
        raise EuchreError(f"start_from is {name}, a mixture of networks. Name one network.")
    return start


def plan_network(config: Config, snapshot: Snapshot, start: StoredPolicy | None) -> Blueprint:
    """A key that is not set takes the value of the policy `start`, or else its default."""
    wanted, theirs = config.network.model_dump(mode="json"), _keys_of(start)
    is_ppo = config.algorithm.name == "ppo"
    defaults: dict[str, Any] = _DEFAULTS | {"tie_loners": is_ppo and not start}
    keys = defaults | theirs | {key: value for key, value in wanted.items() if value is not None}
    if start and not start.design and not wanted["module"]:
        raise EuchreError(
            f"start_from is {config.start_from}, a plain state_dict. Say which module it is of, "
            "with network.module."
        )
    if start and start.design and "module" not in start.design and wanted["module"]:
        raise EuchreError(
            f"start_from is {config.start_from}, a built-in network, so network.module cannot take "
            "its weights. Leave one of the two out."
        )
    encoder = find_encoder(keys["encoder"])
    for key, value in theirs.items():
        if keys[key] != value and not (key == "encoder" and value in encoder.extends):
            raise EuchreError(
                f"network.{key} is {keys[key]}, but the policy of start_from has {value}. "
                "Leave it out."
            )
    if start:
        _check_all_used(config, keys, "module" in start.design or not start.design, encoder)
    if wanted["module"]:
        return Blueprint(_module_design(keys, encoder, snapshot), [], [])
    if start and "module" in start.design:
        if runs_users_code(start.design):
            what = f"{config.start_from} was trained from a user's module. Loading it"
            require_trust(what, snapshot.trust_code)
        return Blueprint(start.design, [], [])
    if encoder.has_beliefs and not is_ppo and "beliefs" not in theirs:
        raise EuchreError("Only ppo trains a belief network. Choose another network.encoder.")
    design = built_in_design(encoder.name, keys["tie_loners"])
    return Blueprint(design, keys["actor"], keys["beliefs"])


def _check_all_used(
    config: Config, keys: dict[str, Any], is_module: bool, encoder: Encoder
) -> None:
    """Only the policy of `start_from` can tell whether these keys have an effect."""
    unused = [] if encoder.has_beliefs else ["network.beliefs", "ppo.belief_learning_rate"]
    if is_module:
        unused += ["network.actor", *["network.encoder"] * ("features" not in keys["inputs"])]
    values, defaults = config.flat(), Config(start_from=config.start_from).flat()
    for key in unused:
        if values[key] != defaults[key]:
            raise EuchreError(f"{key} has no effect on the policy of start_from. Leave it out.")


def _keys_of(start: StoredPolicy | None) -> dict[str, Any]:
    """The keys of `network` that a policy's weights depend on."""
    if not (start and start.design):
        return {}
    if "module" in start.design:
        design = FORMAT_3 | start.design
        return {k: design[k] for k in ("encoder", "inputs", "suits", "tie_loners") if k in design}
    keys = {"actor": layer_sizes(start.weights), "tie_loners": True} | start.design
    beliefs = section(start.weights, BELIEFS)
    return keys | ({"beliefs": layer_sizes(beliefs)} if beliefs else {})


def _module_design(keys: dict[str, Any], encoder: Encoder, snapshot: Snapshot) -> Design:
    names = ["arguments", "suits", "inputs", "tie_loners"]
    if "features" in keys["inputs"]:
        names.append("encoder")
        if encoder.code["amounts"].shape != (0,):
            raise EuchreError(
                f"The encoder {encoder.name} has amounts, which a module's features cannot hold. "
                "Set network.encoder to lean or detailed."
            )
    return module_design(snapshot.code(keys["module"]), **{name: keys[name] for name in names})


def _grown(weights: Arrays, encoder: Encoder) -> Arrays:
    """`weights` with a row of zeros for each input that they lack, so that they play as before."""
    heights = {"input": encoder.num_inputs, "traits": encoder.num_traits}
    return weights | {
        name: np.pad(weights[name], [(0, height - len(weights[name])), (0, 0)])
        for name, height in heights.items()
        if name in weights
    }
