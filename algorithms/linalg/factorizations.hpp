#pragma once

#include <lacuna/linalg/matrix.hpp>

// Dense factorizations behind plain functions, since Eigen's are slow to compile.
namespace lacuna {

/// Eigenpairs of a symmetric matrix, largest first.
struct Eigenpairs {
  Vector values;
  Matrix vectors;
};

/// The `count` largest eigenpairs; fewer are cheaper. Input that is not finite gives NaN.
Eigenpairs leading_eigenpairs(const MatrixIn& symmetric, Index count);
/// Those whose eigenvalue exceeds `floor`.
Eigenpairs eigenpairs_above(const MatrixIn& symmetric, double floor);
/// Every eigenvalue, largest first.
Vector eigenvalues(const MatrixIn& symmetric);

/// a = left diag(values) right', largest value first.
struct Svd {
  Matrix left;
  Vector values;
  Matrix right;
};

/// Accurate for small singular values too.
Svd thin_svd(const MatrixIn& a);
/// The `count` largest triplets through the smaller Gram matrix. Several times faster than thin_svd,
/// but singular values under about 1e-8 of the largest are lost.
Svd gram_svd(const MatrixIn& a, Index count);

struct Qr {
  Matrix q;  ///< Orthonormal columns, min(rows, columns) of them, whatever the rank.
  Matrix r;
};

Qr thin_qr(const MatrixIn& a);
/// Solves `symmetric` x = `right` for a positive semidefinite matrix; minimum norm if it is singular.
Matrix solve_symmetric(const MatrixIn& symmetric, const MatrixIn& right);
/// Drops singular values under max(rows, columns) x machine epsilon x the largest.
Matrix pseudo_inverse(const MatrixIn& a);

}  // namespace lacuna
