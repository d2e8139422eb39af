#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/hermitian.hpp>
#include <lacuna/linalg/products.hpp>

#include "support/catch.hpp"
#include "support/problems.hpp"

namespace lacuna::test {
namespace {

Matrix real_form(const ComplexMatrix& matrix) {
  Matrix form(2 * matrix.real.rows(), 2 * matrix.real.cols());
  form << matrix.real, -matrix.imaginary, matrix.imaginary, matrix.real;
  return form;
}

TEST_CASE("Hermitian eigenpairs are those of the real form", "[hermitian]") {
  const Index size = GENERATE(1, 2, 3, 17, 40);
  const Tensor draws = gaussian_tensor({size, 2 * size}, size);
  const Matrix real = as_matrix(draws, size).leftCols(size);
  const Matrix imaginary = as_matrix(draws, size).rightCols(size);
  const ComplexMatrix hermitian{real + real.transpose(), imaginary - imaginary.transpose()};
  const Vector doubled = eigenvalues(real_form(hermitian));
  const Index count = (size + 1) / 2;

  const HermitianEigenpairs pairs = hermitian_eigenpairs_above(hermitian, doubled[2 * count - 1] - 1e-6);
  REQUIRE(pairs.values.size() == count);
  for (Index k = 0; k < count; ++k) CHECK(std::abs(pairs.values[k] - doubled[2 * k]) < 1e-11);
  const Matrix vectors = real_form(pairs.vectors);
  const Vector values = pairs.values.replicate(2, 1);
  CHECK((product(real_form(hermitian), vectors) - vectors * values.asDiagonal()).norm() < 1e-10);
  CHECK(column_gram(vectors).isIdentity(1e-11));
  CHECK(hermitian_eigenpairs_above(hermitian, doubled[0] + 1).values.size() == 0);
}

}  // namespace
}  // namespace lacuna::test
