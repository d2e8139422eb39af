#pragma once

#include <lacuna/core/run.hpp>
#include <lacuna/linalg/ridge.hpp>
#include <map>
#include <optional>

namespace lacuna {

/// The two factors of alternating ridge least squares, under the run's `rank`, `ridge` and start.
///
/// The model is solved x fixed', where the fixed factor's columns are orthogonal with unit mean square.
/// In that gauge each component's ridge follows from its own strength.
class AlternatingFit {
 public:
  explicit AlternatingFit(const Run& run);
  AlternatingFit(const AlternatingFit&) = delete;
  AlternatingFit& operator=(const AlternatingFit&) = delete;

  /// Solves for each factor in turn, and goes past the solution by `overshoot` times the step to it.
  void sweep(double overshoot);
  /// Whether some row or column has a component nearly to itself.
  [[nodiscard]] bool has_dominant_lines() const;
  /// A sweep in which such lines have no say, so that their components turn to the rest of the data.
  void sweep_without_dominant_lines();

  [[nodiscard]] ModelPtr model() const;
  [[nodiscard]] double squared_residual() const { return squared_residual_; }
  /// The estimated variance of the noise.
  [[nodiscard]] double noise() const { return noise_; }

 private:
  /// The data as one half of a sweep sees them: each column is one small regression.
  struct Side {
    Side(const SparsePattern& positions, std::span<const double> numbers);
    /// The degrees of freedom that the regressions spend.
    [[nodiscard]] double freedom(const Vector& ridge) const;

    const SparsePattern& pattern;
    std::span<const double> values;
    std::map<Index, double> columns_by_count;
    /// Those with an entry.
    double filled_columns = 0;
  };

  [[nodiscard]] const Side& first() const { return tall_ ? columns_ : rows_; }
  [[nodiscard]] const Side& last() const { return tall_ ? rows_ : columns_; }
  void start_from_model(const Run& run, Index rank);
  void start_at_random(const Run& run, Index rank);
  /// Fixes the factor that `before` solved for, and solves for the other. Returns the ridge.
  Vector half_sweep(const Side& before, const Side& side, double overshoot);
  [[nodiscard]] Vector ridge_for(const Vector& strengths, const Side& before, const Side& side) const;
  void estimate_noise(const Side& side, const Vector& ridge);

  SparsePattern pattern_;
  SparseMatrix flipped_;
  Side columns_;
  Side rows_;
  /// The side with the thinner regressions comes last, so that the model keeps their shrinkage.
  bool tall_;
  /// Keeps the regressions of thin rows well posed on exact data.
  double least_noise_;
  std::optional<double> given_ridge_;

  Matrix solved_;
  /// `solved_` with the overshoot, from which the next half sweep goes on.
  Matrix relaxed_;
  Matrix fixed_;
  double squared_residual_ = 0;
  double noise_ = 0;
  /// What the last half sweep spent.
  double freedom_ = 0;
};

}  // namespace lacuna
