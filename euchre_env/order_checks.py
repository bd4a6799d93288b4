"""PettingZoo's checks on the order of calls, without their cost."""

from typing import Any

from pettingzoo.utils.wrappers import OrderEnforcingWrapper


class _AfterReset:
    """An attribute of the wrapped environment that does not exist before the first reset."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, wrapper: Any, owner: type) -> Any:
        if wrapper is None:
            return self
        if not wrapper._has_reset:
            raise AttributeError(self._name)  # Python then asks PettingZoo, which says why
        return getattr(wrapper.env, self._name)


class OrderChecks(OrderEnforcingWrapper):  # type: ignore[misc]
    """Calls that come in order go straight to the environment. PettingZoo refuses the rest.

    Its own wrapper finds each attribute by a failed look-up and two `__getattr__` calls, which in
    all take twice as long as the game does.
    """

    agents = _AfterReset()
    agent_selection = _AfterReset()
    rewards = _AfterReset()
    terminations = _AfterReset()
    truncations = _AfterReset()
    infos = _AfterReset()
    _cumulative_rewards = _AfterReset()

    def last(self, observe: bool = True) -> Any:
        return self.env.last(observe) if self._has_reset else super().last(observe)

    def observe(self, agent: str) -> Any:
        return self.env.observe(agent) if self._has_reset else super().observe(agent)

    def step(self, action: Any) -> None:
        if self._has_reset and self.env.agents:
            self._has_updated = True
            self.env.step(action)
        else:
            super().step(action)

    def __str__(self) -> str:
        return str(self.env)
