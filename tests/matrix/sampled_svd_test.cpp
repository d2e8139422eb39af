#include <cmath>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/low_rank.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/linalg/sampled_svd.hpp>

#include "support/catch.hpp"

namespace lacuna {
namespace {

Matrix normal_draws(Index rows, Index columns, Random& random) {
  Matrix matrix(rows, columns);
  random.fill_normal({matrix.data(), matrix.data() + matrix.size()});
  return matrix;
}

double distance_between_spans(const Matrix& a, const Matrix& b) { return (row_gram(a) - row_gram(b)).norm(); }

}  // namespace

TEST_CASE("merging repeated columns leaves the sample's Gram matrix as it is", "[ts1]") {
  Random random(1);
  const Matrix y = normal_draws(12, 20, random);
  Random replay = random;
  const ColumnSample sample(20, 15, random);
  Matrix merged(12, sample.distinct());
  sample.gather(y, merged);

  Matrix repeated(12, 15);
  for (Index k = 0; k < 15; ++k) repeated.col(k) = std::sqrt(20.0 / 15) * y.col(replay.below(20));
  REQUIRE(sample.distinct() < 15);
  CHECK((row_gram(merged) - row_gram(repeated)).norm() < 1e-12);
}

TEST_CASE("left pairs agree with the full SVD for tall and wide matrices", "[ts1]") {
  Random random(2);
  for (const auto& [rows, columns] : {std::pair{30, 9}, {9, 30}, {12, 12}}) {
    const Matrix a = normal_draws(rows, columns, random);
    const Svd svd = thin_svd(a);
    const LeftPairs pairs = left_pairs(a, 4);
    CHECK((pairs.values - svd.values.head(4)).norm() < 1e-12);
    CHECK(distance_between_spans(pairs.vectors, svd.left.leftCols(4)) < 1e-11);
  }
}

TEST_CASE("left vectors stay orthonormal beyond the rank", "[ts1]") {
  Random random(3);
  const Matrix a = product_nt(normal_draws(30, 2, random), normal_draws(9, 2, random));
  CHECK((column_gram(left_pairs(a, 6).vectors) - Matrix::Identity(6, 6)).norm() < 1e-10);
}

TEST_CASE("tracking removes most of the error of a nearby start", "[ts1]") {
  Random random(4);
  const Matrix signal = product_nt(normal_draws(120, 5, random), normal_draws(80, 5, random));
  const Matrix start = left_pairs(signal, 8).vectors;
  for (const double noise : {1e-6, 1e-2, 1.0}) {
    const Matrix a = signal + noise * normal_draws(120, 80, random);
    const Svd svd = thin_svd(a);
    const LeftPairs tracked = tracked_left_pairs(a, start, 5);
    CAPTURE(noise);
    CHECK(distance_between_spans(tracked.vectors.leftCols(5), svd.left.leftCols(5)) <
          0.01 * distance_between_spans(start.leftCols(5), svd.left.leftCols(5)));
    CHECK((tracked.values - svd.values.head(8)).head(5).norm() < 0.01 * svd.values[5]);
  }
}

TEST_CASE("the distance from factors matches the dense one down to rounding", "[ts1]") {
  Random random(5);
  const Matrix other_left = normal_draws(20, 3, random);
  const Matrix other_right = normal_draws(15, 3, random);
  const Matrix other = product_nt(other_left, other_right);
  for (const double size : {1.0, 1e-5, 1e-11}) {
    const Svd svd = thin_svd(other + size * normal_draws(20, 15, random));
    const Matrix left = svd.left.leftCols(4);
    const Matrix right = svd.right.leftCols(4) * svd.values.head(4).asDiagonal();
    CHECK(low_rank_distance(left, right, other_left, other_right) ==
          Approx((product_nt(left, right) - other).norm()).epsilon(1e-3));
  }
  CHECK(low_rank_distance(Matrix(20, 0), Matrix(15, 0), other_left, other_right) == Approx(other.norm()));
}

}  // namespace lacuna
