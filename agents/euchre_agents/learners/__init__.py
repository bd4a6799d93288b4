"""The field's learners, written on the public names alone.

Each module is one that `algorithm.name` can name, and sets `ALGORITHM` to its class.
"""

from typing import Annotated

from pydantic import Field

# A run refuses an argument that lies outside the bounds in its annotation.
Count = Annotated[int, Field(gt=0)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]
