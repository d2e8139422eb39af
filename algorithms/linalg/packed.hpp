#pragma once

#include <algorithm>
#include <cstdint>
#include <lacuna/linalg/matrix.hpp>
#include <utility>

// What the sparse kernels share: factors stored by rows in whole SIMD registers, and the three things
// that one line of sparse entries does with such rows.
namespace lacuna::packed {

/// Doubles in one register.
inline constexpr Index kLanes = std::max(EIGEN_MAX_ALIGN_BYTES, 16) / 8;
using Pack = double __attribute__((vector_size(8 * kLanes), may_alias));

/// Several registers.
template <Index Count>
struct Packs {
  Pack& operator[](Index k) { return packs[k]; }
  // std::array would drop the vector type's attributes.
  Pack packs[Count];  // NOLINT(modernize-avoid-c-arrays)
};

constexpr Index packs_for(Index count) { return (count + kLanes - 1) / kLanes; }

/// A matrix stored by rows, each padded with zeros to whole packs.
class Rows {
 public:
  Rows() = default;
  /// All zero.
  Rows(Index rows, Index columns);
  explicit Rows(const MatrixIn& matrix);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] Index packs() const { return packs_; }
  [[nodiscard]] double* numbers(Index row) { return values_.data() + row * packs_ * kLanes; }
  [[nodiscard]] const double* numbers(Index row) const { return values_.data() + row * packs_ * kLanes; }
  Pack* operator[](Index row) { return reinterpret_cast<Pack*>(numbers(row)); }
  const Pack* operator[](Index row) const { return reinterpret_cast<const Pack*>(numbers(row)); }

  /// The storage as a column-major matrix, which is the transpose.
  [[nodiscard]] auto transposed() {
    return Eigen::Map<Matrix>(values_.data(), packs_ * kLanes, rows_).topRows(columns_);
  }
  [[nodiscard]] auto transposed() const {
    return Eigen::Map<const Matrix>(values_.data(), packs_ * kLanes, rows_).topRows(columns_);
  }
  [[nodiscard]] Matrix matrix() const;

 private:
  Index rows_ = 0;
  Index columns_ = 0;
  Index packs_ = 0;
  Buffer<double> values_;
};

/// Calls `body<Size>(first)` on runs of at most `Most` packs. The size is a compile-time constant, so that
/// the run can stay in registers.
template <Index Most, typename Body>
[[gnu::always_inline]] inline void for_runs(Index packs, const Body& body, Index first = 0) {
  for (; first + Most <= packs; first += Most) body.template operator()<Most>(first);
  if constexpr (Most > 1) for_runs<Most - 1>(packs, body, first);
}

template <std::size_t... Lane>
Pack add_neighbours(Pack a, Pack b, std::index_sequence<Lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (2 * Lane)...) + __builtin_shufflevector(a, b, (2 * Lane + 1)...);
}

/// Lane k of the result is the sum of the lanes of `packs[k]`.
template <Index Count = kLanes>
[[gnu::always_inline]] inline Pack lane_sums(const Pack* packs) {
  if constexpr (Count == 1) {
    return *packs;
  } else {
    return add_neighbours(lane_sums<Count / 2>(packs), lane_sums<Count / 2>(packs + Count / 2),
                          std::make_index_sequence<kLanes>{});
  }
}

/// The dot products of `vector` with the rows `row(0)` to `row(kLanes - 1)`.
template <typename RowAt>
[[gnu::always_inline]] inline Pack dots(const RowAt& row, const Pack* vector, Index packs) {
  Packs<kLanes> sums{};
  for (Index k = 0; k < packs; ++k) {
#pragma GCC unroll 8
    for (Index lane = 0; lane < kLanes; ++lane) sums[lane] += row(lane)[k] * vector[k];
  }
  return lane_sums(sums.packs);
}

/// Calls `body(e, dots, count)` with the dot products of `vector` and the `count` rows that `indices` names
/// from e on. The lanes past `count` repeat the last.
template <typename Body>
[[gnu::always_inline]] inline void for_dots(const Rows& rows, std::span<const std::int32_t> indices,
                                            const Pack* vector, const Body& body) {
  const Index count = std::ssize(indices);
  const Index packs = rows.packs();
  const Pack* base = rows[0];
  Index e = 0;
  for (; e + kLanes <= count; e += kLanes) {
    body(e, dots([&](Index lane) { return base + indices[e + lane] * packs; }, vector, packs), kLanes);
  }
  if (e == count) return;
  const auto row = [&](Index lane) { return base + indices[std::min(e + lane, count - 1)] * packs; };
  body(e, dots(row, vector, packs), count - e);
}

/// out[e] = rows[indices[e]] . vector
inline void sample(const Rows& rows, std::span<const std::int32_t> indices, const Pack* vector, double* out) {
  for_dots(rows, indices, vector, [&](Index e, Pack sums, Index count) {
#pragma GCC unroll 8
    for (Index lane = 0; lane < kLanes; ++lane) out[e + std::min(lane, count - 1)] = sums[lane];
  });
}

/// The squares of those dot products, summed into the lanes.
inline Pack sample_squares(const Rows& rows, std::span<const std::int32_t> indices, const Pack* vector) {
  Pack lanes{};
  for (Index lane = 0; lane < kLanes; ++lane) lanes[lane] = static_cast<double>(lane);
  Pack squares{};
  for_dots(rows, indices, vector, [&](Index /*e*/, Pack sums, Index count) {
    squares += lanes < static_cast<double>(count) ? sums * sums : Pack{};
  });
  return squares;
}

inline double lane_sum(Pack pack) {
  double sum = 0;
  for (Index lane = 0; lane < kLanes; ++lane) sum += pack[lane];
  return sum;
}

/// out = the sum over e < count of weights[e] row(e)
template <typename RowAt>
[[gnu::always_inline]] inline void combine(const RowAt& row, const double* weights, Index count, Index packs,
                                           Pack* out) {
  for_runs<6>(packs, [&]<Index Size>(Index first) {
    // Two sums hide the latency of the additions.
    Packs<Size> even{};
    Packs<Size> odd{};
    const auto add = [&](Packs<Size>& sums, Index e) {
      const Pack* from = row(e) + first;
#pragma GCC unroll 8
      for (Index k = 0; k < Size; ++k) sums[k] += weights[e] * from[k];
    };
    for (Index e = 0; e + 1 < count; e += 2) {
      add(even, e);
      add(odd, e + 1);
    }
    if (count % 2 == 1) add(even, count - 1);
#pragma GCC unroll 8
    for (Index k = 0; k < Size; ++k) out[first + k] = even[k] + odd[k];
  });
}

/// row(e) += weights[e] vector, for e < count
template <typename RowAt>
[[gnu::always_inline]] inline void spread(const Pack* vector, const double* weights, Index count, Index packs,
                                          const RowAt& row) {
  for_runs<6>(packs, [&]<Index Size>(Index first) {
    Packs<Size> held{};
#pragma GCC unroll 8
    for (Index k = 0; k < Size; ++k) held[k] = vector[first + k];
    for (Index e = 0; e < count; ++e) {
      Pack* to = row(e) + first;
      const double weight = weights[e];
#pragma GCC unroll 8
      for (Index k = 0; k < Size; ++k) to[k] += weight * held[k];
    }
  });
}

/// out = the sum of weights[e] rows[indices[e]]
inline void gather(const Rows& rows, std::span<const std::int32_t> indices, const double* weights,
                   Pack* out) {
  const auto row = [indices, base = rows[0], packs = rows.packs()](Index e) {
    return base + indices[e] * packs;
  };
  combine(row, weights, std::ssize(indices), rows.packs(), out);
}

/// rows[indices[e]] += weights[e] vector
inline void scatter(const Pack* vector, std::span<const std::int32_t> indices, const double* weights,
                    Rows& rows) {
  const auto row = [indices, base = rows[0], packs = rows.packs()](Index e) {
    return base + indices[e] * packs;
  };
  spread(vector, weights, std::ssize(indices), rows.packs(), row);
}

/// The sum of the threads' own accumulators, added in their order.
Matrix total(std::span<const Rows> parts);

}  // namespace lacuna::packed
