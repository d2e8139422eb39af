// Householder reduction to a real tridiagonal matrix, as in LAPACK's zhetd2.
#include <cmath>
#include <complex>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/hermitian.hpp>
#include <vector>

namespace lacuna {
namespace {

using Complex = std::complex<double>;

/// Consecutive complex numbers within a ComplexMatrix.
struct ComplexRun {
  ComplexRun(ComplexMatrix& matrix, Index row, Index column)
      : real(&matrix.real(row, column)), imaginary(&matrix.imaginary(row, column)) {}

  Complex operator[](Index place) const { return {real[place], imaginary[place]}; }

  double* real;
  double* imaginary;
};

/// y += a x.
inline void add_multiple(ComplexRun y, Complex a, ComplexRun x, Index length) {
  const double real = a.real();
  const double imaginary = a.imag();
#pragma omp simd
  for (Index i = 0; i < length; ++i) {
    const double x_real = x.real[i];
    const double x_imaginary = x.imaginary[i];
    y.real[i] += real * x_real - imaginary * x_imaginary;
    y.imaginary[i] += real * x_imaginary + imaginary * x_real;
  }
}

/// I - scale v v^H, whose conjugate transpose maps a column to (leading, 0, ..., 0).
struct Reflection {
  Complex scale;
  double leading = 0;
};

/// Replaces the column below the diagonal by v.
Reflection reflect_column(ComplexMatrix& a, Index column) {
  const Index length = a.real.rows() - column - 1;
  auto real = a.real.col(column).tail(length);
  auto imaginary = a.imaginary.col(column).tail(length);
  const double norm = std::sqrt(real.squaredNorm() + imaginary.squaredNorm());
  if (norm == 0) return {};
  const Complex first(real[0], imaginary[0]);
  const double leading = -std::copysign(norm, first.real());
  const Complex inverse = 1.0 / (first - leading);
  const Vector old_real = real;
  real = inverse.real() * old_real - inverse.imag() * imaginary;
  imaginary = inverse.real() * imaginary + inverse.imag() * old_real;
  real[0] = 1;
  imaginary[0] = 0;
  return {(leading - first) / leading, leading};
}

/// Applies the column's reflection to both sides of the block after it.
void reflect_trailing_block(ComplexMatrix& a, Index column, Complex scale) {
  const Index first = column + 1;
  const Index length = a.real.rows() - first;
  ComplexMatrix work{Matrix::Zero(length, 1), Matrix::Zero(length, 1)};
  const ComplexRun v(a, first, column);
  const ComplexRun w(work, 0, 0);
  for (Index j = 0; j < length; ++j) add_multiple(w, scale * v[j], {a, first, first + j}, length);
  Complex overlap = 0;
  for (Index i = 0; i < length; ++i) overlap += std::conj(w[i]) * v[i];
  add_multiple(w, -0.5 * scale * overlap, v, length);
  for (Index j = 0; j < length; ++j) {
    add_multiple({a, first, first + j}, -std::conj(w[j]), v, length);
    add_multiple({a, first, first + j}, -std::conj(v[j]), w, length);
  }
}

/// Multiplies the vectors by the column's reflection. They are held as rows, so the loops need no sums.
void reflect_vectors(ComplexMatrix& a, Index column, Complex scale, ComplexMatrix& rows) {
  const Index first = column + 1;
  const Index length = a.real.rows() - first;
  const Index count = rows.real.rows();
  ComplexMatrix work{Matrix::Zero(count, 1), Matrix::Zero(count, 1)};
  const ComplexRun v(a, first, column);
  const ComplexRun overlaps(work, 0, 0);
  for (Index j = 0; j < length; ++j) add_multiple(overlaps, std::conj(v[j]), {rows, 0, first + j}, count);
  for (Index j = 0; j < length; ++j) add_multiple({rows, 0, first + j}, -scale * v[j], overlaps, count);
}

}  // namespace

HermitianEigenpairs hermitian_eigenpairs_above(ComplexMatrix hermitian, double floor) {
  const Index size = hermitian.real.rows();
  if (hermitian.imaginary.isZero(0)) {
    const Eigenpairs pairs = eigenpairs_above(hermitian.real, floor);
    return {pairs.values, {pairs.vectors, Matrix::Zero(size, pairs.values.size())}};
  }
  Matrix tridiagonal = Matrix::Zero(size, size);
  std::vector<Complex> scales;
  for (Index column = 0; column + 1 < size; ++column) {
    const Reflection reflection = reflect_column(hermitian, column);
    reflect_trailing_block(hermitian, column, reflection.scale);
    scales.push_back(reflection.scale);
    tridiagonal(column + 1, column) = tridiagonal(column, column + 1) = reflection.leading;
  }
  tridiagonal.diagonal() = hermitian.real.diagonal();

  const Eigenpairs pairs = eigenpairs_above(tridiagonal, floor);
  const Index count = pairs.values.size();
  ComplexMatrix rows{pairs.vectors.transpose(), Matrix::Zero(count, size)};
  for (Index column = size - 2; column >= 0 && count > 0; --column) {
    reflect_vectors(hermitian, column, scales[column], rows);
  }
  return {pairs.values, {rows.real.transpose(), rows.imaginary.transpose()}};
}

}  // namespace lacuna
