"""What is fitted in a fold: a chain of selectors, which may branch, and a classifier."""

from dataclasses import dataclass, field
from typing import Any

from ser_bench.core.spec import Spec

Chain = tuple[Spec, ...]
ChainKey = tuple[str, ...]


@dataclass(frozen=True)
class Method:
    selectors: Chain
    classifier: Spec
    choice: dict[str, Any] = field(default_factory=dict)  # the tuned values that made it

    @property
    def key(self) -> ChainKey:
        return chain_key((*self.selectors, self.classifier))

    @property
    def components(self) -> list[Spec]:
        """All of them, with those inside branches."""
        return [inner for spec in (*self.selectors, self.classifier) for inner in spec.walk()]

    @property
    def uses_test_audio(self) -> bool:
        return any(spec.traits.uses_test_audio for spec in self.components)

    @property
    def rescales(self) -> bool:
        """Whether the classifier gets features of about one size."""
        return _rescales(self.selectors)

    def fits_moments(self, rows: int, features: int) -> bool:
        """Whether it is fitted from its rows' `Moments`, and never holds them. That pays where they are the smaller."""
        return rows >= features and all(spec.traits.fits_moments for spec in self.components)


def chain_key(chain: Chain) -> ChainKey:
    """Equal for chains that do the same."""
    return tuple(spec.key for spec in chain)


def _rescales(chain: Chain) -> bool:
    return any(all(map(_rescales, step.branches)) if step.branches else step.traits.rescales for step in chain)
