#include <omp.h>

#include <lacuna/core/random.hpp>
#include <lacuna/linalg/modes.hpp>

#include "support/catch.hpp"
#include "support/problems.hpp"

namespace lacuna::test {
namespace {

Matrix gaussian(Index rows, Index columns, Random& random) {
  Matrix matrix(rows, columns);
  random.fill_normal({matrix.data(), static_cast<std::size_t>(matrix.size())});
  return matrix;
}

Matrix plain_product(const Matrix& a, const Matrix& b) {
  Matrix c = Matrix::Zero(a.rows(), b.cols());
  double* out = c.data();
  const double* left = a.data();
  const double* right = b.data();
  const Index rows = a.rows();
  const Index depth = a.cols();
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index p = 0; p < depth; ++p) {
      for (Index i = 0; i < rows; ++i) out[i + j * rows] += left[i + p * rows] * right[p + j * depth];
    }
  }
  return c;
}

double gap(const Matrix& a, const Matrix& b) { return (a - b).norm() / std::max(b.norm(), 1e-300); }

double orthogonality_loss(const Matrix& q) {
  return gap(column_gram(q), Matrix::Identity(q.cols(), q.cols()));
}

/// Singular values that fall geometrically from 1 to `smallest`.
Matrix graded(Index rows, Index columns, double smallest, Random& random, Vector& values) {
  const Index count = std::min(rows, columns);
  values.resize(count);
  for (Index k = 0; k < count; ++k) {
    values[k] =
        std::pow(smallest, static_cast<double>(k) / static_cast<double>(std::max<Index>(count - 1, 1)));
  }
  Matrix left = thin_qr(gaussian(rows, count, random)).q;
  for (Index k = 0; k < count; ++k) left.col(k) *= values[k];
  return product_nt(left, thin_qr(gaussian(columns, count, random)).q);
}

Matrix scaled_columns(Matrix matrix, const Vector& scales) {
  for (Index k = 0; k < scales.size(); ++k) matrix.col(k) *= scales[k];
  return matrix;
}

}  // namespace

TEST_CASE("products equal the plain triple loop at any size", "[dense]") {
  Random random(1);
  omp_set_num_threads(GENERATE(1, 2));
  for (int round = 0; round < 60; ++round) {
    const Index m = random.below(round % 5 == 0 ? 450 : 40);
    const Index n = random.below(round % 5 == 1 ? 450 : 40);
    const Index k = random.below(round % 5 <= 2 ? 300 : 20);
    CAPTURE(m, n, k);
    const Matrix a = gaussian(m, k, random);
    const Matrix b = gaussian(k, n, random);
    const Matrix expected = plain_product(a, b);
    CHECK(gap(product(a, b), expected) < 1e-14);
    CHECK(gap(product_tn(Matrix(a.transpose()), b), expected) < 1e-14);
    CHECK(gap(product_nt(a, Matrix(b.transpose())), expected) < 1e-14);
    CHECK(gap(row_gram(a), product_nt(a, a)) < 1e-14);
    CHECK(gap(column_gram(b), product_tn(b, b)) < 1e-14);

    Matrix framed = Matrix::Ones(m + 2, n);
    multiply(Matrix(a.transpose()), Op::kTransposed, Matrix(b.transpose()), Op::kTransposed,
             framed.middleRows(1, m), 2, -3);
    Matrix wanted = Matrix::Ones(m + 2, n);
    wanted.middleRows(1, m) = 2 * expected - Matrix::Constant(m, n, 3);
    CHECK(gap(framed, wanted) < 1e-14);

    MatrixOf<float> single(m, n);
    const MatrixOf<float> left = a.transpose().cast<float>();
    const MatrixOf<float> right = b.cast<float>();
    multiply(left, Op::kTransposed, right, Op::kPlain, single);
    CHECK(gap(single.cast<double>(), expected) < 1e-5);
  }
}

TEST_CASE("eigenpairs satisfy their definition on hard spectra", "[dense]") {
  Random random(2);
  for (const Index n : {1, 2, 3, 7, 8, 9, 33, 100}) {
    const Matrix noise = gaussian(n, n, random);
    Vector values;
    const Matrix diagonal = Vector(gaussian(n, 1, random)).asDiagonal();
    for (const Matrix& a : {Matrix(noise + noise.transpose()), row_gram(graded(n, n, 1e-12, random, values)),
                            row_gram(gaussian(n, 2, random) * 1e80), Matrix(Matrix::Ones(n, n)), diagonal,
                            row_gram(thin_qr(noise).q), Matrix(Matrix::Zero(n, n))}) {
      CAPTURE(n, a(0, 0));
      const Eigenpairs pairs = leading_eigenpairs(a, n);
      const double unit = std::max(a.cwiseAbs().maxCoeff(), 1e-300);
      CHECK(gap(product_nt(scaled_columns(pairs.vectors, pairs.values / unit), pairs.vectors), a / unit) <
            2e-14);
      CHECK(orthogonality_loss(pairs.vectors) < 1e-14);
      CHECK(std::is_sorted(pairs.values.data(), pairs.values.data() + n, std::greater<>()));
      CHECK(gap(leading_eigenpairs(a, (n + 1) / 2).vectors, pairs.vectors.leftCols((n + 1) / 2)) < 1e-14);
      CHECK(eigenpairs_above(a, 0.5).values.size() == (pairs.values.array() > 0.5).count());
    }
  }
  CHECK(std::isnan(leading_eigenpairs(Matrix::Constant(3, 3, std::nan("")), 1).values[0]));
}

TEST_CASE("the SVD finds singular values down to rounding error", "[dense]") {
  Random random(3);
  const auto [rows, columns] = GENERATE(std::pair<Index, Index>{50, 20}, std::pair<Index, Index>{9, 70},
                                        std::pair<Index, Index>{40, 40}, std::pair<Index, Index>{5, 1});
  for (const double smallest : {0.5, 1e-2, 1e-6, 1e-20}) {
    CAPTURE(rows, columns, smallest);
    Vector values;
    const Matrix a = graded(rows, columns, smallest, random, values);
    const Svd svd = thin_svd(a);
    CHECK(gap(svd.values, values) < 1e-14);
    CHECK(gap(product_nt(scaled_columns(svd.left, svd.values), svd.right), a) < 2e-13);
    CHECK(orthogonality_loss(svd.left) + orthogonality_loss(svd.right) < 2e-14);
    const Svd leading = gram_svd(a, 1);
    CHECK(gap(product(a, leading.right), values[0] * leading.left) < 1e-13);
    const Qr qr = thin_qr(a);
    CHECK(gap(product(qr.q, qr.r), a) < 1e-13);
    CHECK(orthogonality_loss(qr.q) < 1e-14);
  }
}

TEST_CASE("singular systems get the solution of least norm", "[dense]") {
  Random random(4);
  const Matrix a = product(gaussian(12, 3, random), gaussian(3, 7, random));
  const Matrix inverse = pseudo_inverse(a);
  CHECK(gap(product(a, product(inverse, a)), a) < 1e-12);
  CHECK(gap(product(inverse, product(a, inverse)), inverse) < 1e-12);
  CHECK(gap(solve_symmetric(column_gram(a), Matrix(a.transpose())), inverse) < 1e-10);
  const Matrix definite = column_gram(gaussian(20, 7, random));
  CHECK(gap(product(definite, solve_symmetric(definite, inverse)), inverse) < 1e-13);
}

TEST_CASE("unfoldings order their columns as Kolda and Bader do", "[dense]") {
  Tensor tensor({3, 4, 2});
  for (Index offset = 0; offset < 24; ++offset) tensor[offset] = static_cast<double>(offset + 1);
  const Matrix second = unfold(tensor, 1);
  CHECK(std::vector(second.row(0).begin(), second.row(0).end()) == std::vector<double>{1, 2, 3, 13, 14, 15});
  CHECK(second(3, 5) == 24);
}

TEST_CASE("mode kernels equal their definitions on the unfolding", "[dense]") {
  Random random(5);
  omp_set_num_threads(2);
  const Shape shape =
      GENERATE(Shape{9, 20, 7}, Shape{3, 17, 1, 5}, Shape{60, 2, 3}, Shape{4, 33}, Shape{40, 35, 30});
  const Tensor tensor = gaussian_tensor(shape, 6);
  BasicTensor<float> single(shape);
  flat(single) = flat(tensor).cast<float>();
  for (Index mode = 0; mode < tensor.order(); ++mode) {
    CAPTURE(shape, mode);
    const Matrix unfolding = unfold(tensor, mode);
    const Matrix factor = gaussian(19, shape[mode], random);
    const Tensor image = mode_product(tensor, factor, Op::kPlain, mode);
    CHECK(relative_error(tensor, fold(unfolding, shape, mode)) == 0);
    CHECK(gap(unfold(image, mode), product(factor, unfolding)) < 1e-14);
    CHECK(relative_error(image, mode_product(tensor, Matrix(factor.transpose()), Op::kTransposed, mode)) <
          1e-14);
    CHECK(gap(mode_gram(tensor, mode), product_nt(unfolding, unfolding)) < 1e-14);
    CHECK(gap(mode_gram(single, mode), product_nt(unfolding, unfolding)) < 1e-6);
    CHECK(gap(mode_inner(tensor, image, mode), product_nt(unfolding, unfold(image, mode))) < 1e-14);
    const Eigenpairs basis = mode_basis(tensor, mode, 2);
    CHECK(gap(product(row_gram(unfolding), basis.vectors), scaled_columns(basis.vectors, basis.values)) <
          1e-13);
    CHECK(basis.values[0] == Approx(std::pow(thin_svd(unfolding).values[0], 2)));
  }
}

}  // namespace lacuna::test
