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
  Pack sums[kLanes] = {};  // NOLINT(*-avoid-c-arrays): a template argument would lose Pack's attributes
  for (Index k = 0; k < packs; ++k) {
#pragma GCC unroll 8
    for (Index lane = 0; lane < kLanes; ++lane) sums[lane] += row(lane)[k] * vector[k];
  }
  return lane_sums(sums);
}

/// out[e] = rows[indices[e]] . vector
inline void sample(const Rows& rows, std::span<const std::int32_t> indices, const Pack* vector, double* out) {
  const Index count = std::ssize(indices);
  const Index packs = rows.packs();
  const Pack* base = rows[0];
  Index e = 0;
  for (; e + kLanes <= count; e += kLanes) {
    const Pack sums = dots([&](Index lane) { return base + indices[e + lane] * packs; }, vector, packs);
    __builtin_memcpy(out + e, &sums, sizeof sums);
  }
  if (e == count) return;
  const auto place = [&](Index lane) { return std::min(e + lane, count - 1); };
  const Pack sums = dots([&](Index lane) { return base + indices[place(lane)] * packs; }, vector, packs);
#pragma GCC unroll 8
  for (Index lane = 0; lane < kLanes; ++lane) out[place(lane)] = sums[lane];
}

/// out = the sum over e < count of weights[e] row(e)
template <typename RowAt>
[[gnu::always_inline]] inline void combine(const RowAt& row, const double* weights, Index count, Index packs,
                                           Pack* out) {
  for_runs<6>(packs, [&]<Index Size>(Index first) {
    // Two sums hide the latency of the additions.
    Pack even[Size] = {};  // NOLINT(*-avoid-c-arrays)
    Pack odd[Size] = {};   // NOLINT(*-avoid-c-arrays)
    const auto add = [&](Pack* sums, Index e) {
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
    Pack held[Size];  // NOLINT(*-avoid-c-arrays)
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
