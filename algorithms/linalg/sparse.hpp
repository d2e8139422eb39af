#pragma once

#include <cstdint>
#include <functional>
#include <lacuna/core/observations.hpp>
#include <lacuna/linalg/matrix.hpp>
#include <vector>

namespace lacuna {

/// The positions of a sparse matrix, by compressed columns. Values are kept apart, one for each position,
/// so one pattern serves the data, a residual and a search direction.
///
/// The products use the calling thread's OpenMP team. Where the pattern is full enough they run as dense
/// products on a few columns at a time; the whole dense matrix is never formed.
class SparsePattern {
 public:
  /// The observed positions of a matrix, in the order of `data.values()`.
  explicit SparsePattern(const Observations& data);
  /// Column j holds `row_indices[starts[j]]` up to, but without, `row_indices[starts[j + 1]]`.
  SparsePattern(Index rows, Buffer<Index> starts, Buffer<std::int32_t> row_indices);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] Index count() const { return std::ssize(row_indices_); }
  /// The place of a column's first entry among all entries.
  [[nodiscard]] Index start(Index column) const { return starts_[column]; }
  /// The rows of a column's entries.
  [[nodiscard]] std::span<const std::int32_t> column(Index column) const {
    return {row_indices_.data() + starts_[column], row_indices_.data() + starts_[column + 1]};
  }

  /// Row i becomes row `numbers[i]` of `rows`.
  void renumber_rows(Index rows, std::span<const Index> numbers);

  /// Writes the entries of left right' on the pattern.
  void sample(const MatrixIn& left, const MatrixIn& right, std::span<double> out) const;
  /// S x, where S holds `values` on the pattern.
  [[nodiscard]] Matrix times(std::span<const double> values, const MatrixIn& x) const;
  /// S' x.
  [[nodiscard]] Matrix transposed_times(std::span<const double> values, const MatrixIn& x) const;
  /// S S' x, in memory that does not grow with the number of columns.
  [[nodiscard]] Matrix gram_times(std::span<const double> values, const MatrixIn& x) const;

  /// How many threads are worth starting for `width` operations on each entry, if each needs a
  /// private accumulator of `private_rows` rows.
  [[nodiscard]] int parts(Index width, Index private_rows = 0) const;
  /// Calls `body(part, first, last)` in parallel on `parts` runs of columns of about equal work.
  void for_parts(int parts, const std::function<void(int, Index, Index)>& body) const;
  /// The sum of `body(first, last)` over runs of entries, in parallel.
  [[nodiscard]] double sum_over_entries(const std::function<double(Index, Index)>& body) const;

 private:
  Index rows_ = 0;
  Buffer<Index> starts_;
  Buffer<std::int32_t> row_indices_;
};

struct SparseMatrix {
  SparsePattern pattern;
  Buffer<double> values;
};

SparseMatrix transposed(const SparsePattern& pattern, std::span<const double> values);

}  // namespace lacuna
