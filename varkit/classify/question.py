"""How unknown texts are to be read and answered."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from varkit.classify.dater import PRIORS
from varkit.classify.masking import MASKS
from varkit.errors import UsageError, require_choice


@dataclass(frozen=True)
class Question:
    """See `varkit.classify`."""

    mask: str | Sequence[str] = ()
    cut: int = 0
    prior: str | None = None
    anyway: bool = False

    def __post_init__(self) -> None:
        mask_names(self.mask)
        if not isinstance(self.cut, Integral) or self.cut < 0:
            raise UsageError(f"cut must be a number of words, from 0; got {self.cut!r}.")
        if self.prior is not None:
            require_choice("prior", self.prior, PRIORS)

    @property
    def reads_all(self) -> bool:
        """Whether it asks for that in so many words."""
        return "none" in _words(self.mask)


def mask_names(given: str | Sequence[str]) -> list[str]:
    for name in _words(given):
        require_choice("mask", name, (*MASKS, "none"))
    return [name for name in MASKS if name in _words(given)]


def _words(given: object) -> list[str]:
    items = given if isinstance(given, list | tuple | set) else [given]
    return ",".join(map(str, items)).replace(",", " ").split()
