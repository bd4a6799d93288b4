"""Types for pydantic models that read values as people type them."""

from typing import Annotated

from pydantic import BeforeValidator

from euchre_agents.support.typed_values import read_number, read_switch, read_whole, read_word

Whole = Annotated[int, BeforeValidator(read_whole)]  # 2e6, 2_000_000, "2000000"
Number = Annotated[float, BeforeValidator(read_number)]  # 3e-4, "0.5"; never NaN or infinity
Switch = Annotated[bool, BeforeValidator(read_switch)]  # true, yes, On
Word = BeforeValidator(read_word)  # as in Annotated[Literal["cpu", "cuda"], Word]
