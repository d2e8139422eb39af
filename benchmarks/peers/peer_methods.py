"""The peers that run in Python. Each takes the data, the case and `done`, which it calls with its current
model after each iteration until that returns True."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import scipy.linalg
import scipy.sparse
import tensorly
from numpy.typing import NDArray
from peer_cases import Case
from tensorly.decomposition import parafac, tucker

Array = NDArray[Any]
# A dense array, or the two factors of a matrix. It is built only when it is scored, off the clock.
Model = Callable[[], Array | tuple[Array, Array]]
Done = Callable[[Model], bool]

TUCKER_BATCH = 5


def multi_product(tensor: Array, matrices: Sequence[Array]) -> Array:
    """Contracts mode p with the rows of matrices[p]. Each product moves its mode last, without a copy."""
    for matrix in matrices:
        tensor = tensor.reshape(len(matrix), -1).T @ matrix
    return tensor.reshape([matrix.shape[1] for matrix in matrices])


def mode_bases(tensor: Array) -> list[Array]:
    """The HOSVD's factors of a tensor of order 3, from Gram matrices."""
    first, last = tensor.reshape(len(tensor), -1), tensor.reshape(-1, tensor.shape[2])
    grams = (first @ first.T, sum(part @ part.T for part in tensor), last.T @ last)
    return [np.ascontiguousarray(np.linalg.eigh(gram)[1][:, ::-1]) for gram in grams]


def feedback(data: Array, psi: float, project: Callable[[Array], Array], done: Done) -> None:
    observed = np.flatnonzero(~np.isnan(data))
    values = data.take(observed)
    model = np.zeros(data.shape)
    corrected = np.zeros(len(values))
    while True:
        corrected = values + psi * (corrected - model.take(observed))
        model.reshape(-1)[observed] = corrected
        model = project(model)
        if done(model.view):
            return


def ifhst(data: Array, case: Case, done: Done) -> None:
    threshold = float(case.settings["tau0"])

    def shrink(tensor: Array) -> Array:
        nonlocal threshold
        threshold *= float(case.settings["gamma"])
        bases = mode_bases(tensor)
        core = multi_product(tensor, bases)
        core -= np.clip(core, -threshold, threshold)
        # Only the corner that holds what survives goes back.
        alive = core != 0
        ends = [
            1 + np.flatnonzero(alive.any(axis=others)).max(initial=0) for others in ((1, 2), (0, 2), (0, 1))
        ]
        corner = np.ascontiguousarray(core[: ends[0], : ends[1], : ends[2]])
        return multi_product(corner, [basis[:, :end].T for basis, end in zip(bases, ends, strict=True)])

    feedback(data, float(case.settings["psi"]), shrink, done)


def ifhht(data: Array, case: Case, done: Done) -> None:
    def truncate(tensor: Array) -> Array:
        bases = [basis[:, : case.rank] for basis in mode_bases(tensor)]
        return multi_product(multi_product(tensor, bases), [basis.T for basis in bases])

    feedback(data, float(case.settings["psi"]), truncate, done)


def ts1_s2(data: Array, case: Case, done: Done) -> None:
    random = np.random.default_rng(0)
    rows, columns = data.shape
    observed = np.flatnonzero(~np.isnan(data))
    values = data.take(observed)
    max_rank = int((rows + columns - np.sqrt((rows + columns) ** 2 - 4 * len(values))) / 2)
    draws = round(min(rows / 2, columns / 2, 2 * max_rank - 2))
    model = np.zeros(data.shape)
    while True:
        model.reshape(-1)[observed] = values
        # A column that is drawn twice enters once, with a weight.
        drawn, times = np.unique(random.integers(0, columns, draws), return_counts=True)
        sample = model.take(drawn, axis=1) * np.sqrt(times * columns / draws)
        wanted = [len(drawn) - case.rank - 1, len(drawn) - 1]
        squares, vectors = scipy.linalg.eigh(sample.T @ sample, subset_by_index=wanted, check_finite=False)
        cut, kept = np.sqrt(max(squares[0], 0)), np.sqrt(squares[1:])
        left = sample @ (vectors[:, 1:] / kept)
        angle = np.arccos(np.maximum(1 - 54 * (cut / (2 * cut + kept)) ** 3, -1))
        shrunk = (2 * (2 * cut + kept) * np.cos(angle / 3) - 4 * cut + kept) / 3
        np.matmul(left * (shrunk / kept), left.T @ model, out=model)
        if done(model.view):
            return


def als(data: Any, case: Case, done: Done) -> None:
    """One product with the mask gives every row's Gram matrix, and one LAPACK call solves them all."""
    if case.dense:
        values, mask = np.nan_to_num(data), (~np.isnan(data)).astype(float)
        sides = [(values.T, mask.T), (values, mask)]
    else:
        sides = [
            (part, scipy.sparse.csr_array((np.ones(part.nnz), part.indices, part.indptr), shape=part.shape))
            for part in (data.T.tocsr(), data.tocsr())
        ]
    upper = np.triu_indices(case.rank)
    places = np.zeros((case.rank, case.rank), dtype=int)
    places[upper] = places.T[upper] = np.arange(len(upper[0]))

    def orthonormal(factor: Array) -> Array:
        basis: Array = factor @ np.linalg.inv(np.linalg.cholesky(factor.T @ factor)).T
        return basis

    solved = np.random.default_rng(0).standard_normal((case.shape[0], case.rank))
    for values, _ in sides * (1 if case.dense else 4):
        solved = values @ orthonormal(solved)
    while True:
        for values, mask in sides:
            fixed = orthonormal(solved)
            grams = (mask @ (fixed.take(upper[0], axis=1) * fixed.take(upper[1], axis=1))).take(
                places, axis=1
            )
            solved = np.linalg.solve(grams, (values @ fixed)[..., None])[..., 0]
        if done(lambda left=solved, right=fixed: (left, right)):  # type: ignore[misc]
            return


def tensorly_tucker(data: Array, case: Case, done: Done) -> None:
    """It has no callback, so it runs in batches that each go on from the last. Its own start forms full SVDs
    of the unfoldings, several times over; it is given the same subspaces from Gram matrices."""
    values, mask = np.nan_to_num(data), (~np.isnan(data)).astype(float)
    bases = [basis[:, : case.rank] for basis in mode_bases(values)]
    model = (multi_product(values, bases) / mask.mean(), bases)
    while not done(lambda: tensorly.tucker_to_tensor(model)):  # noqa: B023
        model = tucker(values, [case.rank] * 3, mask=mask, init=model, n_iter_max=TUCKER_BATCH, tol=0)


def tensorly_cp(data: Array, case: Case, done: Done) -> None:
    values, mask = np.nan_to_num(data), (~np.isnan(data)).astype(float)
    start = (np.ones(case.rank), [basis[:, : case.rank] for basis in mode_bases(values)])
    parafac(
        values,
        case.rank,
        mask=mask,
        init=start,
        n_iter_max=1_000_000,
        tol=1e-300,
        linesearch=True,
        callback=lambda model, _: done(lambda: tensorly.cp_to_tensor(model)),
    )


PEERS: dict[str, Callable[[Any, Case, Done], None]] = {
    "NumPy IFHST": ifhst,
    "NumPy IFHHT": ifhht,
    "NumPy TS1-s2": ts1_s2,
    "NumPy ALS": als,
    "SciPy ALS": als,
    "TensorLy Tucker": tensorly_tucker,
    "TensorLy CP": tensorly_cp,
}


def run_reference(module: Any, method: str, data: Array, case: Case) -> Array:
    """The completed array from a module with the interface that README.md gives."""
    settings = case.settings
    result: tuple[Array, int]
    if method == "ifhst":
        result = module.ifhst(data, settings["tau0"], settings["gamma"], settings["psi"], case.iterations)
    elif method == "ifhht":
        result = module.ifhht(data, (case.rank,) * data.ndim, settings["psi"], case.iterations)
    else:
        result = module.ts1(data, case.rank, 2, svd=settings["svd"], tolerance=0, iterations=case.iterations)
    return result[0]
