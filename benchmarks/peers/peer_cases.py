"""The problems of the race, and who runs on each."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Case:
    """Either every tool runs until its held-out error is under `target`, or all run one method for
    `iterations` with the same `settings`."""

    title: str
    truth: str
    shape: tuple[int, ...]
    rank: int
    observed: float
    ours: tuple[str, ...]
    peers: tuple[str, ...]
    target: float = 0
    iterations: int = 0
    settings: dict[str, float | str] = field(default_factory=dict)
    suffix: str = ".npy"

    @property
    def dense(self) -> bool:
        return self.suffix == ".npy"

    def scaled(self, factor: float) -> "Case":
        """A smaller problem that is about as hard."""
        shape = tuple(max(round(length * factor), 10) for length in self.shape)
        if not self.dense:
            return replace(self, shape=shape, observed=min(self.observed / factor, 0.5))
        return replace(self, shape=shape, rank=min(self.rank, max(round(self.rank * factor), 2)))

    def heading(self) -> str:
        parts = [self.title, " x ".join(f"{length:,}" for length in self.shape)]
        if self.rank:
            parts.append(f"rank {self.rank}")
        parts.append(f"{100 * self.observed:.3g}% observed")
        parts.append(f"to {self.target:.0e}" if self.target else f"{self.iterations} iterations")
        return ", ".join(parts)


CUBE = (100, 100, 100)

CASES = {
    "ifhst": Case(
        "Decaying spectrum",
        "decaying",
        CUBE,
        rank=0,
        observed=0.15,
        ours=("ifhst",),
        peers=("NumPy IFHST", "reference ifhst"),
        iterations=70,
        settings={"tau0": 1 / 1.2, "gamma": 0.85, "psi": 0.85},
    ),
    "ifhht": Case(
        "Tucker",
        "tucker",
        CUBE,
        rank=10,
        observed=0.15,
        ours=("ifhht",),
        peers=("NumPy IFHHT", "reference ifhht"),
        iterations=50,
        settings={"psi": 0.8},
    ),
    "ts1": Case(
        "Matrix",
        "cp",
        (1000, 1000),
        rank=30,
        observed=0.4,
        ours=("ts1-s2",),
        peers=("NumPy TS1-s2", "reference ts1"),
        iterations=60,
        settings={"svd": "sampled"},
    ),
    "matrix": Case(
        "Matrix",
        "cp",
        (1000, 1000),
        rank=30,
        observed=0.4,
        ours=("scaled-asd", "als"),
        peers=("NumPy ALS", "softImpute dense", "softImpute sparse"),
        target=1e-6,
    ),
    "tucker": Case(
        "Tucker",
        "tucker",
        CUBE,
        rank=10,
        observed=0.15,
        ours=("geomcg",),
        peers=("TensorLy Tucker",),
        target=1e-5,
    ),
    "cp": Case(
        "CP",
        "cp",
        CUBE,
        rank=10,
        observed=0.15,
        ours=("geomcg", "em-als"),
        peers=("TensorLy CP",),
        target=1e-5,
    ),
    "large-matrix": Case(
        "Sparse matrix",
        "cp",
        (100_000, 100_000),
        rank=10,
        observed=1e-3,
        ours=("als", "auto"),
        peers=("SciPy ALS", "softImpute sparse"),
        target=1e-4,
        suffix=".mtx",
    ),
    # One dense copy is 8 GB, and TensorLy holds several.
    "large-tensor": Case(
        "Sparse Tucker",
        "tucker",
        (1000, 1000, 1000),
        rank=10,
        observed=0.01,
        ours=("geomcg", "auto"),
        peers=(),
        target=1e-4,
        suffix=".tns",
    ),
}
