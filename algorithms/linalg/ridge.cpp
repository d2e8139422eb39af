#include <lacuna/linalg/packed.hpp>
#include <lacuna/linalg/ridge.hpp>
#include <numeric>

namespace lacuna {
namespace {

using packed::kLanes;
using packed::Pack;
using packed::Packs;
using packed::Rows;

/// Some entries of one column.
struct ColumnPiece {
  std::span<const std::int32_t> rows;
  const double* values;
  /// As many rows from further on in the pattern, to fetch meanwhile.
  const std::int32_t* ahead;
  bool first;
};

/// Adds to one tile of [F b]' F, which stays in registers. With `HasValues`, the tile's last row is b' F.
template <Index Height, Index Width, bool HasValues>
[[gnu::noinline]] void add_to_tile(const Rows& factor, const ColumnPiece& piece, Index top, Index left,
                                   Rows& normal) {
  Packs<Height * Width> sums{};
  if (!piece.first) {
#pragma GCC unroll 24
    for (Index k = 0; k < Height * Width; ++k) sums[k] = normal[top + k / Width][left + k % Width];
  }
  const Index stride = factor.packs() * kLanes;
  const double* across = factor.numbers(0) + left * kLanes;
  const double* down = factor.numbers(0) + top;
  for (Index e = 0; e < std::ssize(piece.rows); ++e) {
    const auto* packs = reinterpret_cast<const Pack*>(across + piece.rows[e] * stride);
    const double* numbers = down + piece.rows[e] * stride;
    // Each tile fetches its own last pack, which spreads the waiting over all of them.
    __builtin_prefetch(across + piece.ahead[e] * stride + (Width - 1) * kLanes);
    if (Width > 1 && HasValues && top == 0) __builtin_prefetch(across + piece.ahead[e] * stride);
#pragma GCC unroll 8
    for (Index i = 0; i < Height; ++i) {
      const double weight = HasValues && i == Height - 1 ? piece.values[e] : numbers[i];
#pragma GCC unroll 3
      for (Index k = 0; k < Width; ++k) sums[i * Width + k] += weight * packs[k];
    }
  }
#pragma GCC unroll 24
  for (Index k = 0; k < Height * Width; ++k) normal[top + k / Width][left + k % Width] = sums[k];
}

/// Adds to the lower triangle of F' F and, in the row under it, to b' F.
void add_to_normal_equations(const Rows& factor, const ColumnPiece& piece, Rows& normal) {
  const Index full = factor.columns() / kLanes;
  for (Index tile = 0; tile < full; ++tile) {
    packed::for_runs<3>(tile + 1, [&]<Index Width>(Index left) {
      add_to_tile<kLanes, Width, false>(factor, piece, tile * kLanes, left, normal);
    });
  }
  packed::for_runs<kLanes>(factor.columns() % kLanes + 1, [&]<Index Height>(Index /*top*/) {
    packed::for_runs<3>(factor.packs(), [&]<Index Width>(Index left) {
      add_to_tile<Height, Width, true>(factor, piece, full * kLanes, left, normal);
    });
  });
}

/// Small symmetric systems, one in each lane, which are solved together at the price of one.
class LaneSystems {
 public:
  explicit LaneSystems(Index size)
      : size_(size), triangle_(1, (size + 1) * (size + 2) / 2 * kLanes), work_(3, size * kLanes) {}

  /// Takes the lower triangle and, in the row under it, the right side.
  void set(Index lane, const Rows& normal) {
    double* to = triangle_.numbers(0) + lane;
    for (Index i = 0; i <= size_; ++i) {
      const double* from = normal.numbers(i);
      const Index length = std::min(i + 1, size_);
#pragma GCC unroll 4
      for (Index k = 0; k < length; ++k, to += kLanes) *to = from[k];
    }
  }

  struct Solution {
    const Pack* x;
    /// b' b minus the squared residual.
    Pack explained;
    /// The size of the terms that cancel in it.
    Pack magnitude;
  };

  /// By L D L'. Eliminating the right side with the other rows is the forward substitution.
  Solution solve(const Vector& ridge) {
    for (Index j = 0; j < size_; ++j) eliminate(j, ridge(j));
    Pack* x = row(size_);
    Solution solution{x, {}, {}};
    for (Index j = 0; j < size_; ++j) solution.explained += x[j] * work_[1][j] * x[j];
    for (Index j = size_ - 1; j >= 0; --j) {
      x[j] *= work_[1][j];
      for (Index k = 0; k < j; ++k) x[k] -= row(j)[k] * x[j];
      solution.explained += ridge(j) * x[j] * x[j];
      solution.magnitude += work_[2][j] * x[j] * x[j];
    }
    return solution;
  }

 private:
  Pack* row(Index i) { return triangle_[0] + i * (i + 1) / 2; }

  /// Turns column j into that of L D.
  void eliminate(Index j, double ridge) {
    Pack* multipliers = work_[0];
    Pack* inverse_pivots = work_[1];
    const Pack diagonal = work_[2][j] = row(j)[j] += ridge;
    for (Index k = 0; k < j; ++k) multipliers[k] = row(j)[k] * inverse_pivots[k];
    packed::for_runs<4>(size_ + 1 - j, [&]<Index Height>(Index top) {
      Packs<Height> sums{};
      for (Index k = 0; k < j; ++k) {
#pragma GCC unroll 4
        for (Index i = 0; i < Height; ++i) sums[i] += row(j + top + i)[k] * multipliers[k];
      }
#pragma GCC unroll 4
      for (Index i = 0; i < Height; ++i) row(j + top + i)[j] -= sums[i];
    });
    const Pack pivot = row(j)[j];
    inverse_pivots[j] = pivot > 1e-14 * diagonal ? 1 / pivot : Pack{};
  }

  Index size_;
  Rows triangle_;
  Rows work_;
};

/// Fits a run of columns, as many at a time as there are lanes.
class ColumnFitter {
 public:
  ColumnFitter(const SparsePattern& pattern, std::span<const double> values, const Rows& factor)
      : pattern_(pattern),
        values_(values),
        factor_(factor),
        normal_(factor.columns() + 1, factor.columns()),
        systems_(factor.columns()),
        solved_(1, factor.columns()) {}

  /// Returns the squared residual.
  double fit(Index first, Index last, const Vector& ridge, Matrix& solution) {
    for (Index j = first; j < last; ++j) {
      for_pieces(j, [&](const ColumnPiece& piece) { add_to_normal_equations(factor_, piece, normal_); });
      systems_.set(j - first, normal_);
    }
    const auto [x, explained, magnitude] = systems_.solve(ridge);
    double squares = 0;
    for (Index j = first; j < last; ++j) {
      for (Index k = 0; k < ridge.size(); ++k) solution(j, k) = solved_.numbers(0)[k] = x[k][j - first];
      const double total = flat(values_.subspan(pattern_.start(j), pattern_.column(j).size())).squaredNorm();
      const double rest = total - explained[j - first];
      squares += rest > kTrustedShare * (total + magnitude[j - first]) ? rest : summed_residual(j);
    }
    return squares;
  }

 private:
  /// The rows of a piece stay in the nearest cache from one tile to the next.
  static constexpr Index kPiece = 128;
  static constexpr Index kLookAhead = 96;

  /// A difference that keeps this share of its terms has about six digits, and saves a pass over the rows.
  static constexpr double kTrustedShare = 1e-9;

  double summed_residual(Index j) {
    double squares = 0;
    for_pieces(j, [&](const ColumnPiece& piece) {
      const Index count = std::ssize(piece.rows);
      packed::sample(factor_, piece.rows, solved_[0], fitted_.data());
      squares += (fitted_.head(count) - Eigen::Map<const Vector>(piece.values, count)).squaredNorm();
    });
    return squares;
  }

  /// An empty column is one empty piece.
  template <typename Body>
  void for_pieces(Index j, const Body& body) const {
    const auto rows = pattern_.column(j);
    for (Index e = 0; e == 0 || e < std::ssize(rows); e += kPiece) {
      const Index place = pattern_.start(j) + e;
      const Index ahead = place + kPiece + kLookAhead <= pattern_.count() ? kLookAhead : 0;
      body({rows.subspan(e, std::min(kPiece, std::ssize(rows) - e)), values_.data() + place,
            rows.data() + e + ahead, e == 0});
    }
  }

  const SparsePattern& pattern_;
  std::span<const double> values_;
  const Rows& factor_;
  Rows normal_;
  LaneSystems systems_;
  Rows solved_;
  Vector fitted_ = Vector(kPiece);
};

}  // namespace

RidgeFit ridge_columns(const SparsePattern& pattern, std::span<const double> values, const MatrixIn& factor,
                       const Vector& ridge) {
  const Rows factor_rows(factor);
  Matrix solution(pattern.columns(), factor.cols());
  std::vector<double> squares(pattern.parts(factor.cols() * factor_rows.packs()));
  pattern.for_parts(static_cast<int>(squares.size()), [&](int part, Index first, Index last) {
    ColumnFitter fitter(pattern, values, factor_rows);
    double sum = 0;
    for (Index j = first; j < last; j += kLanes)
      sum += fitter.fit(j, std::min(j + kLanes, last), ridge, solution);
    squares[part] = sum;
  });
  return {std::move(solution), std::accumulate(squares.begin(), squares.end(), 0.0)};
}

}  // namespace lacuna
