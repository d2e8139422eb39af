#include <omp.h>

#include <algorithm>
#include <lacuna/linalg/packed.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/linalg/sparse.hpp>
#include <numeric>

namespace lacuna {
namespace {

/// A dense product reuses what it loads, which repays its work on the gaps only when those are few and
/// the factors are wide.
bool dense_products_win(const SparsePattern& pattern, Index width) {
  const double cells = static_cast<double>(pattern.rows()) * static_cast<double>(pattern.columns());
  return static_cast<double>(pattern.count()) > cells * (0.35 + 8.0 / static_cast<double>(width));
}

/// Calls `body(first, panel)` on runs of columns, with a dense panel of that many columns as scratch.
template <typename Body>
void for_panels(Index rows, Index first, Index last, const Body& body) {
  const Index width = std::min(last - first, std::max<Index>(48, 48'000 / rows));
  Matrix panel(rows, width);
  for (; first < last; first += width) body(first, MatrixOut(panel.leftCols(std::min(width, last - first))));
}

void fill_panel(const SparsePattern& pattern, std::span<const double> values, Index first, MatrixOut panel) {
  for (Index j = 0; j < panel.cols(); ++j) {
    panel.col(j).setZero();
    const double* value = values.data() + pattern.start(first + j);
    for (const Index i : pattern.column(first + j)) panel(i, j) = *value++;
  }
}

void read_panel(const SparsePattern& pattern, const MatrixOut& panel, Index first, std::span<double> values) {
  for (Index j = 0; j < panel.cols(); ++j) {
    double* value = values.data() + pattern.start(first + j);
    for (const Index i : pattern.column(first + j)) *value++ = panel(i, j);
  }
}

Matrix panel_times(const SparsePattern& pattern, std::span<const double> values, const MatrixIn& x) {
  const int parts = pattern.parts(x.cols(), pattern.rows());
  std::vector<Matrix> sums(parts);
  pattern.for_parts(parts, [&](int part, Index first, Index last) {
    sums[part].setZero(pattern.rows(), x.cols());
    for_panels(pattern.rows(), first, last, [&](Index column, const MatrixOut& panel) {
      fill_panel(pattern, values, column, panel);
      multiply(panel, Op::kPlain, x.middleRows(column, panel.cols()), Op::kPlain, sums[part], 1, 1);
    });
  });
  for (int part = 1; part < parts; ++part) sums[0] += sums[part];
  return std::move(sums[0]);
}

}  // namespace

SparsePattern::SparsePattern(const Observations& data)
    : rows_(data.shape()[0]), starts_(entry_count(data.shape()) / rows_ + 1), row_indices_(data.count()) {
  const auto offsets = data.offsets();
#pragma omp parallel if (count() > 50'000)
  {
    const Index threads = omp_get_num_threads();
    const Index first = columns() * omp_get_thread_num() / threads;
    const Index last = columns() * (omp_get_thread_num() + 1) / threads;
    Index e = std::ranges::lower_bound(offsets, first * rows_) - offsets.begin();
    for (Index j = first; j < last; ++j) {
      starts_[j] = e;
      for (; e < count() && offsets[e] < (j + 1) * rows_; ++e) {
        row_indices_[e] = static_cast<std::int32_t>(offsets[e] - j * rows_);
      }
    }
  }
  starts_.back() = count();
}

SparsePattern::SparsePattern(Index rows, Buffer<Index> starts, Buffer<std::int32_t> row_indices)
    : rows_(rows), starts_(std::move(starts)), row_indices_(std::move(row_indices)) {}

void SparsePattern::renumber_rows(Index rows, std::span<const Index> numbers) {
  rows_ = rows;
#pragma omp parallel for schedule(static) if (count() > 50'000)
  for (std::int32_t& row : row_indices_) row = static_cast<std::int32_t>(numbers[row]);
}

int SparsePattern::parts(Index width, Index private_rows) const {
  constexpr Index kWorkPerThread = 100'000;
  if (omp_in_parallel() != 0) return 1;
  const Index useful = std::min(count() * (width + 4) / kWorkPerThread, count() / (2 * private_rows + 1));
  return static_cast<int>(std::clamp<Index>(useful, 1, omp_get_max_threads()));
}

void SparsePattern::for_parts(int parts, const std::function<void(int, Index, Index)>& body) const {
  if (parts == 1) {
    body(0, 0, columns());
    return;
  }
  // A column costs about as much as a few entries.
  const auto work_before = [&](const Index& start) { return start + 4 * (&start - starts_.data()); };
  const auto boundary = [&](int part) {
    const Index work = work_before(starts_.back()) * part / parts;
    return std::ranges::lower_bound(starts_, work, {}, work_before) - starts_.begin();
  };
#pragma omp parallel for schedule(static, 1) num_threads(parts)
  for (int part = 0; part < parts; ++part) body(part, boundary(part), boundary(part + 1));
}

double SparsePattern::sum_over_entries(const std::function<double(Index, Index)>& body) const {
  std::vector<double> sums(parts(0));
  for_parts(static_cast<int>(sums.size()),
            [&](int part, Index first, Index last) { sums[part] = body(start(first), start(last)); });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

void SparsePattern::sample(const MatrixIn& left, const MatrixIn& right, std::span<double> out) const {
  if (dense_products_win(*this, left.cols())) {
    for_parts(parts(left.cols()), [&](int /*part*/, Index first, Index last) {
      for_panels(rows_, first, last, [&](Index j, const MatrixOut& panel) {
        multiply(left, Op::kPlain, right.middleRows(j, panel.cols()), Op::kTransposed, panel);
        read_panel(*this, panel, j, out);
      });
    });
    return;
  }
  const packed::Rows left_rows(left);
  const packed::Rows right_rows(right);
  for_parts(parts(left.cols()), [&](int /*part*/, Index first, Index last) {
    for (Index j = first; j < last; ++j) {
      packed::sample(left_rows, column(j), right_rows[j], out.data() + start(j));
    }
  });
}

Matrix SparsePattern::times(std::span<const double> values, const MatrixIn& x) const {
  if (dense_products_win(*this, x.cols())) return panel_times(*this, values, x);
  const packed::Rows x_rows(x);
  std::vector<packed::Rows> sums(parts(x.cols(), rows_));
  for_parts(static_cast<int>(sums.size()), [&](int part, Index first, Index last) {
    sums[part] = packed::Rows(rows_, x.cols());
    for (Index j = first; j < last; ++j) {
      packed::scatter(x_rows[j], column(j), values.data() + start(j), sums[part]);
    }
  });
  return packed::total(sums);
}

Matrix SparsePattern::transposed_times(std::span<const double> values, const MatrixIn& x) const {
  if (dense_products_win(*this, x.cols())) {
    Matrix out(columns(), x.cols());
    for_parts(parts(x.cols()), [&](int /*part*/, Index first, Index last) {
      for_panels(rows_, first, last, [&](Index j, const MatrixOut& panel) {
        fill_panel(*this, values, j, panel);
        multiply(panel, Op::kTransposed, x, Op::kPlain, out.middleRows(j, panel.cols()));
      });
    });
    return out;
  }
  const packed::Rows x_rows(x);
  packed::Rows out(columns(), x.cols());
  for_parts(parts(x.cols()), [&](int /*part*/, Index first, Index last) {
    for (Index j = first; j < last; ++j) packed::gather(x_rows, column(j), values.data() + start(j), out[j]);
  });
  return out.matrix();
}

Matrix SparsePattern::gram_times(std::span<const double> values, const MatrixIn& x) const {
  const packed::Rows x_rows(x);
  std::vector<packed::Rows> sums(parts(x.cols(), rows_));
  for_parts(static_cast<int>(sums.size()), [&](int part, Index first, Index last) {
    sums[part] = packed::Rows(rows_, x.cols());
    packed::Rows inner(1, x.cols());
    for (Index j = first; j < last; ++j) {
      packed::gather(x_rows, column(j), values.data() + start(j), inner[0]);
      packed::scatter(inner[0], column(j), values.data() + start(j), sums[part]);
    }
  });
  return packed::total(sums);
}

SparseMatrix transposed(const SparsePattern& pattern, std::span<const double> values) {
  // A counting sort, in which each part of the columns has its own place within every row.
  const int parts = pattern.parts(1, pattern.rows());
  std::vector<std::vector<Index>> places(parts);
  pattern.for_parts(parts, [&](int part, Index first, Index last) {
    places[part].resize(pattern.rows());
    for (Index j = first; j < last; ++j) {
      for (const Index i : pattern.column(j)) ++places[part][i];
    }
  });
  Buffer<Index> starts(pattern.rows() + 1);
  Index next = 0;
  for (Index i = 0; i < pattern.rows(); ++i) {
    starts[i] = next;
    for (auto& place : places) next += std::exchange(place[i], next);
  }
  starts.back() = next;

  Buffer<std::int32_t> indices(pattern.count());
  Buffer<double> moved(pattern.count());
  pattern.for_parts(parts, [&](int part, Index first, Index last) {
    for (Index j = first; j < last; ++j) {
      const double* value = values.data() + pattern.start(j);
      for (const Index i : pattern.column(j)) {
        const Index place = places[part][i]++;
        indices[place] = static_cast<std::int32_t>(j);
        moved[place] = *value++;
      }
    }
  });
  return {SparsePattern(pattern.columns(), std::move(starts), std::move(indices)), std::move(moved)};
}

}  // namespace lacuna
