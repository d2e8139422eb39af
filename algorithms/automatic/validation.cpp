#include <algorithm>
#include <cmath>
#include <lacuna/automatic/stacking.hpp>
#include <lacuna/automatic/validation.hpp>
#include <lacuna/core/random.hpp>

namespace lacuna {
namespace {

constexpr double kHeldOutShare = 0.1;
constexpr double kMostHeldOut = 2e5;
constexpr Index kMostFolds = 10;
constexpr double kEnoughEvidence = 2500;
// The entries of one block tell little more than one does.
constexpr double kEntriesPerBlockEntry = 10;
// With this much evidence, the errors and the wish for even weights have an equal say.
constexpr double kEvidenceOfPrior = 40;
// Candidates without weight are dropped once there are this many folds, or this many errors.
constexpr double kDoubtBeforeDropping = 2;
constexpr Index kFoldsBeforeDropping = 5;
constexpr Index kFewestToJudge = 100;
// A slice under this share of the data's RMS is emphasised as if it had that size.
constexpr double kSmallSlice = 0.03;

/// The leading candidates that can be scored once and refitted. The first two run whatever they cost.
std::vector<Candidate> affordable(std::vector<Candidate> candidates, double budget) {
  std::vector<Candidate> kept;
  for (Candidate& candidate : candidates) {
    const double cost = (candidate.whole ? 1 : 2) * candidate.cost;
    if (std::isinf(cost) || (cost > budget && kept.size() >= 2)) continue;
    budget -= cost;
    kept.push_back(std::move(candidate));
  }
  return kept;
}

double total_cost(const std::vector<Candidate>& candidates) {
  double cost = 0;
  for (const Candidate& candidate : candidates) cost += candidate.cost;
  return cost;
}

/// Has fewer models than candidates if time ran short.
Fold score_fold(Search& search, const std::vector<Candidate>& candidates, Holdout split) {
  Fold fold{std::move(split)};
  fold.errors.resize(fold.split.held_out.count(), std::ssize(candidates));
  for (const Candidate& candidate : candidates) {
    if (search.hurried() && fold.models.size() >= 2) break;
    ModelPtr model = candidate.fit(fold.split.training);
    if (search.stopped()) break;
    fold.errors.col(std::ssize(fold.models)) = flat(residuals_of(*model, fold.split.held_out));
    fold.models.push_back(std::move(model));
  }
  fold.errors.conservativeResize(Eigen::NoChange, std::ssize(fold.models));
  return fold;
}

void drop_unused(const Observations& data, Validation& validation) {
  const Vector weights = validation.weights(data, kDoubtBeforeDropping);
  // The first is the plain one that the blend must beat.
  for (Index k = weights.size() - 1; k > 0; --k) {
    if (weights[k] > 0) continue;
    validation.candidates.erase(validation.candidates.begin() + k);
    for (Fold& fold : validation.folds) {
      const Index later = fold.errors.cols() - 1 - k;
      fold.models.erase(fold.models.begin() + k);
      fold.errors.middleCols(k, later) = fold.errors.rightCols(later).eval();
      fold.errors.conservativeResize(Eigen::NoChange, k + later);
    }
  }
}

}  // namespace

Matrix Validation::errors() const {
  Matrix all(0, std::ssize(candidates));
  for (const Fold& fold : folds) {
    all.conservativeResize(all.rows() + fold.errors.rows(), Eigen::NoChange);
    all.bottomRows(fold.errors.rows()) = fold.errors;
  }
  return all;
}

Eigen::ArrayXd Validation::in_block() const {
  std::vector<double> flags;
  for (const Fold& fold : folds)
    flags.insert(flags.end(), fold.split.in_block.begin(), fold.split.in_block.end());
  return flat(flags);
}

double Validation::evidence(const Observations& data) const {
  const Matrix emphasised = error_emphasis(data, *this).asDiagonal() * errors();
  Index best = 0;
  emphasised.colwise().stableNorm().minCoeff(&best);
  return effective_count(emphasised.col(best)) / std::lerp(1, kEntriesPerBlockEntry, in_block().mean());
}

Vector Validation::weights(const Observations& data, double doubt) const {
  return blend_weights(error_emphasis(data, *this).asDiagonal() * errors(),
                       doubt * kEvidenceOfPrior / evidence(data));
}

Validation validate(Search& search, std::vector<Candidate> candidates) {
  const Observations& data = search.data();
  const double share = std::min(kHeldOutShare, kMostHeldOut / static_cast<double>(data.count()));
  Validation validation{affordable(std::move(candidates), search.budget())};
  double spent = 0;
  std::vector<bool> used(data.count());
  for (Index number = 0; number < kMostFolds && !search.stopped(); ++number) {
    const double cost = total_cost(validation.candidates);
    if (number > 0 && (spent + 2 * cost > search.budget() || search.hurried() ||
                       validation.evidence(data) > kEnoughEvidence))
      break;
    Holdout split = hold_out(
        data, share, derive_seed(search.run().options().seed, "fold " + std::to_string(number)), &used);
    if (split.held_out.count() == 0) break;
    spent += cost;
    Fold fold = score_fold(search, validation.candidates, std::move(split));
    if (number == 0) validation.candidates.resize(fold.models.size());
    if (fold.models.empty() || fold.models.size() < validation.candidates.size()) break;
    validation.folds.push_back(std::move(fold));
    if (number + 1 >= kFoldsBeforeDropping || validation.errors().rows() >= kFewestToJudge)
      drop_unused(data, validation);
  }
  return validation;
}

Vector error_emphasis(const Observations& data, const Validation& validation) {
  const Matrix errors = validation.errors();
  Eigen::ArrayXd emphasis = Eigen::ArrayXd::Ones(errors.rows());
  for (Index mode = 0; mode < data.order(); ++mode) {
    const std::vector<std::int32_t> rows = data.indices(mode);
    Eigen::Array2Xd sums = Eigen::Array2Xd::Zero(2, data.shape()[mode]);
    const double unit = data.rms();
    for (Index k = 0; k < data.count(); ++k)
      sums.col(rows[k]) += Eigen::Array2d(1, std::pow(data.values()[k] / unit, 2));
    Index entry = 0;
    for (const Fold& fold : validation.folds) {
      for (const std::int32_t row : fold.split.held_out.indices(mode)) {
        const double size = std::sqrt(sums(1, row) / sums(0, row));
        if (size > 0) emphasis[entry] = std::max(emphasis[entry], kSmallSlice / size);
        ++entry;
      }
    }
  }
  const Eigen::ArrayXd in_block = validation.in_block();
  Eigen::ArrayXd levels = Eigen::ArrayXd::Zero(errors.rows());
  for (const Eigen::ArrayXd& kind : {in_block, Eigen::ArrayXd(1 - in_block)}) {
    const Matrix own = (kind * emphasis).matrix().asDiagonal() * errors;
    levels += kind * own.colwise().stableNorm().minCoeff() / std::sqrt(std::max(kind.sum(), 1.0));
  }
  return emphasis / levels.max(1e-12 * data.rms());
}

}  // namespace lacuna
