#pragma once

#include <lacuna/linalg/matrix.hpp>

namespace lacuna {

/// A complex matrix as two real ones, which the real kernels and the compiler's vectors serve directly.
struct ComplexMatrix {
  Matrix real;
  Matrix imaginary;
};

/// Eigenpairs of a Hermitian matrix, largest first.
struct HermitianEigenpairs {
  Vector values;
  ComplexMatrix vectors;
};

/// Those whose eigenvalue exceeds `floor`. Both triangles must be set.
HermitianEigenpairs hermitian_eigenpairs_above(ComplexMatrix hermitian, double floor);

}  // namespace lacuna
