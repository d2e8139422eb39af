#include <algorithm>
#include <cmath>
#include <lacuna/linalg/low_rank.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/matrix/rank_estimate.hpp>
#include <lacuna/matrix/thresholding.hpp>
#include <lacuna/models/factored.hpp>

namespace lacuna {
namespace {

/// Up to this side a direct eigensolver is as quick as subspace iteration.
constexpr Index kLargestDirectSide = 64;
/// Vectors tracked beyond the wanted ones.
constexpr Index kGuardVectors = 3;
/// A sample of fewer columns says too little about the rest.
constexpr Index kSmallestSample = 10;
/// From this side on, the first SVD is sampled too.
constexpr Index kSampledStartSide = 1000;
constexpr Index kParallelRefillEntries = Index{1} << 16;

class ThresholdingLoop {
 public:
  ThresholdingLoop(Run& run, ShrinkageRule& rule)
      : run_(run), data_(run.data()), rule_(rule), random_(derive_seed(run.options().seed, "sampled-svd")) {
    basis_.resize(data_.shape()[0], 0);
    x_.left.resize(data_.shape()[0], 0);
    x_.right.resize(data_.shape()[1], 0);
    x_.dense.setZero(data_.shape()[0], data_.shape()[1]);
  }

  ModelPtr solve() {
    while (run_.next()) {
      take_gradient_step(rule_.step(x_));
      const ThresholdingProgress progress = shrink(decompose(rule_.request()));
      rule_.conclude(run_, x_, progress);
    }
    return x_.model()();
  }

 private:
  /// Turns the dense X into Y.
  void take_gradient_step(double step) {
    double* entries = x_.dense.data();
    const Index* offsets = data_.offsets().data();
    const double* values = data_.values().data();
    const Index count = data_.count();
#pragma omp parallel for if (count >= kParallelRefillEntries)
    for (Index k = 0; k < count; ++k) entries[offsets[k]] += step * (values[k] - entries[offsets[k]]);
  }

  /// Leaves Y's leading left vectors in `basis_`, and returns the singular values that come with them.
  Vector decompose(const SvdRequest& request) {
    if (request.kind == SvdKind::kSampled) {
      const ColumnSample sample(x_.dense.cols(), request.draws, random_);
      if (sample.distinct() >= request.min_distinct) {
        if (sampled_.cols() < sample.distinct()) sampled_.resize(x_.dense.rows(), request.draws);
        sample.gather(x_.dense, sampled_.leftCols(sample.distinct()));
        run_.count_work("sampled_svd");
        return decompose(sampled_.leftCols(sample.distinct()), request, true);
      }
    }
    run_.count_work("svd");
    return decompose(x_.dense, request, request.kind == SvdKind::kTracked);
  }

  Vector decompose(const MatrixIn& matrix, const SvdRequest& request, bool may_track) {
    const Index side = std::min(matrix.rows(), matrix.cols());
    const Index block = std::max(request.count, request.rank + kGuardVectors);
    const bool has_start = basis_.size() > 0 || request.kind == SvdKind::kTracked;
    const bool track = may_track && has_start && side > std::max(kLargestDirectSide, 3 * block);
    LeftPairs pairs = track ? tracked_left_pairs(matrix, tracking_start(block), request.rank)
                            : left_pairs(matrix, request.count);
    Vector values = Vector::Zero(request.count);
    const Index found = std::min(request.count, pairs.values.size());
    values.head(found) = pairs.values.head(found);
    rule_.adapt(values);
    if (std::min(request.limit, side) > found && rule_.shrink(values[found - 1], found - 1) > 0) {
      pairs = left_pairs(matrix, request.limit);
      values = pairs.values;
    }
    basis_ = std::move(pairs.vectors);
    return values.head(std::min(values.size(), basis_.cols()));
  }

  /// The last iteration's vectors, and random ones if those are too few.
  Matrix tracking_start(Index count) {
    Matrix start(x_.dense.rows(), count);
    const Index known = std::min(count, basis_.cols());
    start.leftCols(known) = basis_.leftCols(known);
    random_.fill_normal({start.data() + known * start.rows(), start.data() + start.size()});
    return start;
  }

  /// X = the sum of (g(s) / s) u u' Y.
  ThresholdingProgress shrink(const Vector& values) {
    // Values that overflowed leave nothing to shrink.
    if (!values.allFinite()) return {.distance = std::nan(""), .change = std::nan("")};
    Vector shrunk(values.size());
    Index kept = 0;
    for (; kept < values.size() && values[kept] > 0; ++kept) {
      shrunk[kept] = rule_.shrink(values[kept], kept);
      if (shrunk[kept] <= 0) break;
    }
    x_.values = shrunk.head(kept);
    Matrix left = basis_.leftCols(kept);
    Matrix right = product_tn(x_.dense, left);
    right *= x_.values.cwiseQuotient(values.head(kept)).asDiagonal();

    const double distance = low_rank_distance(left, right, x_.left, x_.right);
    const double change = distance / std::max(x_.right.norm(), data_.rms());
    x_.left = std::move(left);
    x_.right = std::move(right);
    multiply(x_.left, Op::kPlain, x_.right, Op::kTransposed, x_.dense);
    return {.distance = distance, .change = change};
  }

  Run& run_;
  const Observations& data_;
  ShrinkageRule& rule_;
  Random random_;
  ThresholdingIterate x_;
  Matrix basis_;
  Matrix sampled_;
};

}  // namespace

ModelSource ThresholdingIterate::model() const {
  return [this] { return low_rank_model(left, right); };
}

Vector ThresholdingIterate::residual(const Observations& data) const {
  Vector result = flat(data.values());
  const std::span<const Index> offsets = data.offsets();
  for (Index k = 0; k < result.size(); ++k) result[k] -= dense.data()[offsets[k]];
  return result;
}

void ShrinkageRule::conclude(Run& run, const ThresholdingIterate& x, ThresholdingProgress progress) {
  run.report(progress.change, x.model());
  if (progress.change < run.tolerance()) run.stop(StopReason::kConverged);
}

ModelPtr threshold_singular_values(Run& run, ShrinkageRule& rule) {
  return ThresholdingLoop(run, rule).solve();
}

double thresholding_memory(const ProblemSize& size, const Settings& /*settings*/) {
  const auto side = static_cast<double>(std::min(size.shape[0], size.shape[1]));
  // Y and a sample of half its columns, then a Gram matrix and its eigensolver.
  return 1.5 * size.dense_bytes() + 4 * 8 * side * side;
}

SamplingPlan::SamplingPlan(const Run& run) : run_(run), max_rank_(max_identifiable_rank(run.data())) {
  const Index side = std::min(run.data().shape()[0], run.data().shape()[1]);
  columns_ = std::min((side + 1) / 2, 2 * max_rank_ - 2);
  if (columns_ < kSmallestSample) columns_ = side;
  sampled_ = run.settings().text("svd") == "sampled" && columns_ < side;
}

SvdRequest SamplingPlan::request(Index count, Index rank) const {
  const Index longer_side = std::max(run_.data().shape()[0], run_.data().shape()[1]);
  const bool first = run_.iteration() == 1;
  if (!sampled_ || (first && longer_side < kSampledStartSide)) {
    return {.kind = SvdKind::kExact, .count = count, .rank = rank, .limit = longer_side};
  }
  return {.kind = SvdKind::kSampled,
          .count = count,
          .rank = rank,
          .limit = first ? max_rank_ : count,
          .draws = columns_};
}

namespace parameter {

Parameter svd(SvdKind fallback) {
  Parameter declared = choice("svd", {"sampled", "exact"},
                              "SVD of a fresh sample of columns at each step, or of the whole matrix");
  declared.fallback = std::string(fallback == SvdKind::kSampled ? "sampled" : "exact");
  return declared;
}

Parameter change_tolerance() { return tolerance(1e-6, "the relative change of the model"); }

}  // namespace parameter
}  // namespace lacuna
