#pragma once

#include <lacuna/core/algorithm.hpp>
#include <lacuna/linalg/sampled_svd.hpp>

// Iterative singular value thresholding: Y = X + step (B - P(X)), then X = Y with its singular values
// shrunk. TS1's three schemes, FPCA and NIHT are this loop with different rules.
namespace lacuna {

inline constexpr const char* kTs1Citation =
    "Zhang, Yin and Xin, Transformed Schatten-1 thresholding algorithms for low rank matrix completion, "
    "talk of 25 May 2016; arXiv 1506.04444";

enum class SvdKind {
  kExact,
  kSampled,  ///< Of a fresh sample of Y's columns.
  kTracked,  ///< Of all of Y, by subspace iteration from the last vectors where that is cheaper.
};

/// What a rule needs of one iteration's SVD.
struct SvdRequest {
  SvdKind kind = SvdKind::kExact;
  /// The values that ShrinkageRule::adapt sees.
  Index count = 1;
  /// How many of them the rule expects to keep.
  Index rank = 1;
  /// If the rule keeps all `count` values, up to this many are computed.
  Index limit = 0;
  /// For kSampled: the columns to draw, and the distinct ones without which the SVD is exact.
  Index draws = 0;
  Index min_distinct = 0;
};

/// The current X = left right', where `left` has orthonormal columns.
struct ThresholdingIterate {
  [[nodiscard]] ModelSource model() const;
  /// B - X on the observed entries.
  [[nodiscard]] Vector residual(const Observations& data) const;

  Matrix left;
  Matrix right;
  Vector values;  ///< The shrunk singular values.
  Matrix dense;
};

/// What one iteration did.
struct ThresholdingProgress {
  double distance = 0;  ///< The norm of the new X minus the previous one.
  double change = 0;    ///< `distance` over the previous norm, or over the data's RMS if that is larger.
};

class ShrinkageRule {
 public:
  virtual ~ShrinkageRule() = default;

  /// The step length from `x`.
  virtual double step(const ThresholdingIterate& /*x*/) { return 1; }
  [[nodiscard]] virtual SvdRequest request() const = 0;
  /// Sets this iteration's parameters from Y's leading singular values, padded with zeros to the
  /// requested count.
  virtual void adapt(const Vector& /*values*/) {}
  /// The new singular value at `place`, from 0. The first zero ends the list.
  [[nodiscard]] virtual double shrink(double value, Index place) const = 0;
  /// Reports the iteration and may stop the run: by default, once the change is under the tolerance.
  virtual void conclude(Run& run, const ThresholdingIterate& x, ThresholdingProgress progress);
};

/// Runs the loop from X = 0.
ModelPtr threshold_singular_values(Run& run, ShrinkageRule& rule);

/// Algorithm::memory for the loop.
double thresholding_memory(const ProblemSize& size, const Settings& settings);

/// The sampled SVD's sizes as TS1 and FPCA choose them, under the run's `svd` parameter.
class SamplingPlan {
 public:
  explicit SamplingPlan(const Run& run);

  /// The usual number of columns to draw.
  [[nodiscard]] Index columns() const { return columns_; }
  /// A request for `count` values, of which `rank` should stay, in the run's current iteration.
  [[nodiscard]] SvdRequest request(Index count, Index rank) const;

 private:
  const Run& run_;
  Index max_rank_;
  Index columns_;
  bool sampled_;
};

namespace parameter {
Parameter svd(SvdKind fallback);
/// The tolerance on ThresholdingProgress::change.
Parameter change_tolerance();
}  // namespace parameter

}  // namespace lacuna
