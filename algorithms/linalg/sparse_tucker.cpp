#include <omp.h>

#include <algorithm>
#include <lacuna/linalg/packed.hpp>
#include <lacuna/linalg/sparse_tucker.hpp>
#include <numeric>

namespace lacuna {
namespace {

using packed::Pack;
using packed::Rows;

/// Cuts ascending offsets into runs that share offset / `length`, which `quotients` receives.
Buffer<Index> run_starts(std::span<const Index> offsets, Index length, Buffer<Index>& quotients) {
  const Index count = std::ssize(offsets);
  std::vector<std::vector<Index>> found(count > 50'000 ? omp_get_max_threads() : 1);
  const Index parts = std::ssize(found);
#pragma omp parallel for schedule(static, 1) if (parts > 1)
  for (Index part = 0; part < parts; ++part) {
    std::vector<Index> own;
    const Index first = count * part / parts;
    const Index last = count * (part + 1) / parts;
    Index end = first == 0 ? 0 : (offsets[first - 1] / length + 1) * length;
    for (Index e = first; e < last; ++e) {
      if (offsets[e] < end) continue;
      own.push_back(e);
      end = (offsets[e] / length + 1) * length;
    }
    found[part] = std::move(own);
  }
  Buffer<Index> starts;
  for (const auto& own : found) starts.insert(starts.end(), own.begin(), own.end());
  quotients.resize(starts.size());
  std::ranges::transform(starts, quotients.begin(), [&](Index e) { return offsets[e] / length; });
  starts.push_back(count);
  return starts;
}

/// The pattern whose columns are the runs, with `row(run, entry)` as each entry's row.
template <typename RowOf>
SparsePattern pattern_of_runs(Index rows, Buffer<Index> starts, const RowOf& row) {
  Buffer<std::int32_t> indices(starts.back());
#pragma omp parallel for schedule(static) if (starts.back() > 50'000)
  for (Index run = 0; run < std::ssize(starts) - 1; ++run) {
    for (Index e = starts[run]; e < starts[run + 1]; ++e) indices[e] = static_cast<std::int32_t>(row(run, e));
  }
  return {rows, std::move(starts), std::move(indices)};
}

SparsePattern first_mode_fibres(const Observations& data, Buffer<Index>& columns) {
  const Index length = data.shape()[0];
  const auto offsets = data.offsets();
  return pattern_of_runs(length, run_starts(offsets, length, columns),
                         [&](Index run, Index e) { return offsets[e] - columns[run] * length; });
}

/// Parts by rows. The core's rows are its fibres along mode 0.
struct PackedTucker {
  explicit PackedTucker(const TuckerParts& parts)
      : core(as_matrix(parts.core, parts.core.shape()[0]).transpose()) {
    for (const Matrix& factor : parts.factors) factors.emplace_back(factor);
  }

  Rows core;
  std::vector<Rows> factors;
};

/// A core's shape at each depth of the tree. Level p has modes 0 to p, so the last has them all.
class CoreLevels {
 public:
  explicit CoreLevels(const PackedTucker& model) {
    Index fibres = 1;
    for (const Rows& factor : model.factors) {
      if (!levels_.empty()) fibres *= factor.columns();
      levels_.emplace_back(fibres, model.core.columns());
      ranks_.push_back(factor.columns());
      packs_.push_back(fibres * model.core.packs());
    }
  }
  CoreLevels(const PackedTucker& model, const Rows& core) : CoreLevels(model) { levels_.back() = core; }

  Pack* operator[](Index level) { return levels_[level][0]; }
  [[nodiscard]] Index packs(Index level) const { return packs_[level]; }
  [[nodiscard]] Rows take_core() { return std::move(levels_.back()); }

  /// The level's slices along its last mode, by number.
  auto slices(Index level) {
    return [base = (*this)[level], packs = packs_[level - 1]](Index k) { return base + k * packs; };
  }
  /// Contracts the level's last mode with `weights`.
  void contract(Index level, const double* weights, Pack* out) {
    packed::combine(slices(level), weights, ranks_[level], packs_[level - 1], out);
  }

 private:
  std::vector<Rows> levels_;
  std::vector<Index> ranks_;
  std::vector<Index> packs_;
};

/// Evaluates the model on the way down the tree, and sums the gradient on the way back up.
class MisfitVisitor {
 public:
  MisfitVisitor(const SparsePattern& fibres, std::span<const double> values, const PackedTucker& model)
      : fibres_(fibres), values_(values), model_(model), partial_(model, model.core), sums_(model) {
    for (const Rows& factor : model.factors) gradients_.emplace_back(factor.rows(), factor.columns());
  }

  void enter(Index mode, Index index) {
    partial_.contract(mode, model_.factors[mode].numbers(index), partial_[mode - 1]);
    if (mode > 1) std::fill_n(sums_[mode - 1], sums_.packs(mode - 1), Pack{});
  }

  void visit(Index fibre) {
    const auto rows = fibres_.column(fibre);
    const double* wanted = values_.data() + fibres_.start(fibre);
    double* residual = residual_.data();
    packed::sample(model_.factors[0], rows, partial_[0], residual);
    double squares = 0;
    for (std::size_t e = 0; e < rows.size(); ++e) {
      residual[e] -= wanted[e];
      squares += residual[e] * residual[e];
    }
    squares_ += squares;
    packed::scatter(partial_[0], rows, residual, gradients_[0]);
    packed::gather(model_.factors[0], rows, residual, sums_[0]);
  }

  void leave(Index mode, Index index) {
    const Rows& factor = model_.factors[mode];
    const Pack* below = sums_[mode - 1];
    const Index packs = sums_.packs(mode - 1);
    const auto slice = partial_.slices(mode);
    for (Index k = 0; k < factor.packs(); ++k) {
      // Lanes past the rank repeat the last slice, and land in padding that is never read.
      const auto in_lane = [&](Index lane) {
        return slice(std::min(k * packed::kLanes + lane, factor.columns() - 1));
      };
      gradients_[mode][index][k] += packed::dots(in_lane, below, packs);
    }
    packed::spread(below, factor.numbers(index), factor.columns(), packs, sums_.slices(mode));
  }

  [[nodiscard]] double squares() const { return squares_; }
  Rows take_core() { return sums_.take_core(); }
  Rows take_factor(Index mode) { return std::move(gradients_[mode]); }

 private:
  const SparsePattern& fibres_;
  std::span<const double> values_;
  const PackedTucker& model_;
  CoreLevels partial_;
  CoreLevels sums_;
  std::vector<Rows> gradients_;
  Vector residual_ = Vector(fibres_.rows());
  double squares_ = 0;
};

/// Carries the model and its derivative down the tree by the product rule.
class DerivativeVisitor {
 public:
  /// `paired` has the change of factor 0, then the factor itself, each padded to whole packs.
  DerivativeVisitor(const SparsePattern& fibres, const PackedTucker& model, const PackedTucker& change,
                    const Rows& paired)
      : fibres_(fibres),
        model_(model),
        change_(change),
        paired_(paired),
        partial_(model, model.core),
        derivative_(model, change.core),
        term_(model),
        pair_(1, paired.columns()) {}

  void enter(Index mode, Index index) {
    const Index packs = partial_.packs(mode - 1);
    Pack* value = mode == 1 ? pair_[0] : partial_[mode - 1];
    Pack* derivative = mode == 1 ? pair_[0] + packs : derivative_[mode - 1];
    Pack* term = term_[mode - 1];
    partial_.contract(mode, model_.factors[mode].numbers(index), value);
    partial_.contract(mode, change_.factors[mode].numbers(index), term);
    derivative_.contract(mode, model_.factors[mode].numbers(index), derivative);
    for (Index k = 0; k < packs; ++k) derivative[k] += term[k];
  }

  void visit(Index fibre) { squares_ += packed::sample_squares(paired_, fibres_.column(fibre), pair_[0]); }
  void leave(Index /*mode*/, Index /*index*/) {}
  [[nodiscard]] double squares() const { return packed::lane_sum(squares_); }

 private:
  const SparsePattern& fibres_;
  const PackedTucker& model_;
  const PackedTucker& change_;
  const Rows& paired_;
  CoreLevels partial_;
  CoreLevels derivative_;
  CoreLevels term_;
  Rows pair_;
  Pack squares_{};
};

}  // namespace

FibreTree::FibreTree(const Observations& data)
    : shape_(data.shape()), fibres_(first_mode_fibres(data, fibre_columns_)) {}

template <typename Visitor>
void FibreTree::walk(Index first, Index last, Visitor& visitor) const {
  const Index order = std::ssize(shape_);
  std::vector<Index> open(order, -1);
  std::vector<Index> next(order);
  const auto leave_up_to = [&](Index top) {
    for (Index mode = 2; mode <= top && open[mode] >= 0; ++mode) visitor.leave(mode, open[mode]);
  };
  for (Index fibre = first; fibre < last;) {
    const Index slice = fibre_columns_[fibre] / shape_[1];
    Index top = 1;
    for (Index mode = 2, rest = slice; mode < order; rest /= shape_[mode++]) {
      next[mode] = rest % shape_[mode];
      if (next[mode] != open[mode]) top = mode;
    }
    leave_up_to(top);
    for (Index mode = top; mode >= 2; --mode) visitor.enter(mode, open[mode] = next[mode]);
    for (; fibre < last && fibre_columns_[fibre] < (slice + 1) * shape_[1]; ++fibre) {
      const Index index = fibre_columns_[fibre] - slice * shape_[1];
      visitor.enter(1, index);
      visitor.visit(fibre);
      visitor.leave(1, index);
    }
  }
  leave_up_to(order - 1);
}

TuckerMisfit FibreTree::misfit(const TuckerParts& model, std::span<const double> values) const {
  const PackedTucker rows(model);
  const Index order = std::ssize(shape_);
  const int parts =
      fibres_.parts(4 * rows.core.columns(), std::accumulate(shape_.begin(), shape_.end(), Index{0}));
  std::vector<double> squares(parts);
  std::vector<Rows> cores(parts);
  std::vector<std::vector<Rows>> factors(order, cores);
  fibres_.for_parts(parts, [&](int part, Index first, Index last) {
    MisfitVisitor visitor(fibres_, values, rows);
    walk(first, last, visitor);
    squares[part] = visitor.squares();
    cores[part] = visitor.take_core();
    for (Index mode = 0; mode < order; ++mode) factors[mode][part] = visitor.take_factor(mode);
  });

  TuckerMisfit misfit{std::accumulate(squares.begin(), squares.end(), 0.0), {Tensor(model.core.shape()), {}}};
  for (const Rows& core : cores) as_matrix(misfit.gradient.core, core.columns()) += core.transposed();
  for (const auto& sums : factors) misfit.gradient.factors.push_back(packed::total(sums));
  return misfit;
}

double FibreTree::squared_derivative(const TuckerParts& model, const TuckerParts& change) const {
  const PackedTucker model_rows(model);
  const PackedTucker change_rows(change);
  const Index rank = model_rows.core.columns();
  const Index padded = model_rows.core.packs() * packed::kLanes;
  Rows paired(shape_[0], 2 * padded);
  paired.transposed().topRows(rank) = change_rows.factors[0].transposed();
  paired.transposed().middleRows(padded, rank) = model_rows.factors[0].transposed();

  std::vector<double> squares(fibres_.parts(4 * rank));
  fibres_.for_parts(static_cast<int>(squares.size()), [&](int part, Index first, Index last) {
    DerivativeVisitor visitor(fibres_, model_rows, change_rows, paired);
    walk(first, last, visitor);
    squares[part] = visitor.squares();
  });
  return std::accumulate(squares.begin(), squares.end(), 0.0);
}

SparseMatrix sparse_unfolding(const Observations& data, Index mode) {
  const ModeSplit split(data.shape(), mode);
  const auto offsets = data.offsets();
  std::vector<Index> kept;
  if (split.columns() > data.count()) {
    kept.resize(data.count());
    std::ranges::transform(offsets, kept.begin(), [&](Index offset) { return split.column(offset); });
    std::ranges::sort(kept);
    kept.erase(std::ranges::unique(kept).begin(), kept.end());
  }
  // Entries that differ only in earlier modes lie together, and share a row of the unfolding.
  Buffer<Index> rows;
  Buffer<Index> starts = run_starts(offsets, split.before, rows);
  std::vector<Index> shifts(rows.size());
  for (std::size_t run = 0; run < rows.size(); ++run) {
    shifts[run] = (rows[run] / split.length - rows[run]) * split.before;
    rows[run] %= split.length;
  }
  const auto column = [&](Index run, Index e) {
    const Index full = offsets[e] + shifts[run];
    return kept.empty() ? full : std::ranges::lower_bound(kept, full) - kept.begin();
  };
  const Index columns = kept.empty() ? split.columns() : std::ssize(kept);
  SparseMatrix unfolding = transposed(pattern_of_runs(columns, std::move(starts), column), data.values());
  unfolding.pattern.renumber_rows(split.length, rows);
  return unfolding;
}

}  // namespace lacuna
