"""Parameters that are checked before any work starts."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from subsetlab.names import check_name

Count = Annotated[int, Field(ge=1)]


class Settings(BaseModel):
    """A template's parameters, one annotated field for each.

    Types are checked strictly, as papermill turns ``-p flag false`` into text that is true.
    """

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Settings, or a ``ValueError`` of one line."""
        for name in values:
            check_name(name, cls.model_fields, "parameter")
        try:
            return cls(**values)
        except ValidationError as failure:
            error = failure.errors()[0]
            if error["type"] == "value_error":
                raise ValueError(str(error["ctx"]["error"])) from None
            reason = error["msg"].replace("Input should", "should")
            raise ValueError(f"The parameter {error['loc'][0]!r} {reason}; got {error['input']!r}.") from None
