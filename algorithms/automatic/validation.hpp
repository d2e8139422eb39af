#pragma once

#include <lacuna/automatic/candidates.hpp>
#include <lacuna/automatic/holdout.hpp>
#include <lacuna/linalg/matrix.hpp>

namespace lacuna {

/// One hold-out, with each candidate's fit to its training part.
struct Fold {
  Holdout split;
  std::vector<ModelPtr> models;
  /// Held-out entries by candidates: the value minus the prediction.
  Matrix errors;
};

/// The candidates that came near the best, and how they did.
struct Validation {
  /// The folds' errors, one above the other.
  [[nodiscard]] Matrix errors() const;
  /// For each of those rows, 1 if it stands for a gap in a block and 0 for a scattered one.
  [[nodiscard]] Eigen::ArrayXd in_block() const;
  /// How many independent normal errors they are worth.
  [[nodiscard]] double evidence(const Observations& data) const;
  /// The candidates' weights in a blend. The less evidence, or the more `doubt`, the more even they are.
  [[nodiscard]] Vector weights(const Observations& data, double doubt = 1) const;

  std::vector<Candidate> candidates;
  /// Empty if no entry can be spared, or if the run stopped before any candidate was scored.
  std::vector<Fold> folds;
};

/// Scores as many candidates, on as many hold-outs, as the budget allows.
Validation validate(Search& search, std::vector<Candidate> candidates);

/// The factor on each held-out error when weights are fitted. Scattered gaps and blocks count by their
/// number, whatever their errors, and slices in small units are not drowned by the others.
Vector error_emphasis(const Observations& data, const Validation& validation);

}  // namespace lacuna
