import json
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, repr=False)
class Summary:
    """An unpenalised fit's standard errors and tests. It prints as a table."""

    text: str
    #: A row for each term, the intercept first. `pandas.DataFrame(terms)` makes a frame of them.
    terms: list[dict[str, str | float | None]]
    log_likelihood: float
    deviance: float
    null_deviance: float
    aic: float
    bic: float

    @classmethod
    def of(cls, text: str, figures: str) -> Self:
        return cls(text, **json.loads(figures))

    def __repr__(self) -> str:
        return self.text.rstrip()
