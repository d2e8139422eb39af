#include <algorithm>
#include <array>
#include <cmath>
#include <lacuna/automatic/blending.hpp>
#include <lacuna/automatic/ordering.hpp>
#include <lacuna/automatic/stacking.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/core/random.hpp>
#include <lacuna/models/blend.hpp>
#include <numeric>

namespace lacuna {
namespace {

// Non-negative values this many are no accident.
constexpr Index kFewestToShowSign = 50;
// A refit that strays from the scored fit by this many times that fit's error has failed.
constexpr double kStrayRefit = 5;
constexpr Index kStrayProbes = 20000;
constexpr double kClearGain = 0.9;
constexpr double kStandardErrors = 2;

/// How far the residuals of neighbours reach: see neighbour_means.
struct Reach {
  double decay;
  double prior;
};
constexpr std::array<Reach, 3> kReaches{{{0.3, 0.1}, {0.75, 0.5}, {0.96, 3}}};

ModelPtr weighted(const std::vector<ModelPtr>& models, const Vector& weights) {
  std::vector<BlendTerm> terms;
  for (Index k = 0; k < weights.size(); ++k) {
    if (weights[k] > 0) terms.push_back({models[k], weights[k]});
  }
  return terms.size() == 1 ? terms[0].model : blend_model(std::move(terms));
}

Observations residuals_in(const Tensor& model, const Observations& data) {
  std::vector<double> residuals(data.count());
  for (Index k = 0; k < data.count(); ++k) residuals[k] = data.values()[k] - model[data.offsets()[k]];
  return data.with_values(std::move(residuals));
}

/// Correction k is the residuals' neighbour mean along mode k / 3, at reach k % 3.
Tensor correction(const Observations& residuals, Index k) {
  const Reach& reach = kReaches.at(k % std::ssize(kReaches));
  return neighbour_means(residuals, k / std::ssize(kReaches), reach.decay, reach.prior);
}

/// Every correction at every held-out entry.
Matrix held_out_corrections(const Validation& validation, const Vector& weights, Index rows) {
  Matrix corrections(rows, validation.folds[0].split.training.order() * std::ssize(kReaches));
  Index first = 0;
  for (const Fold& fold : validation.folds) {
    const Observations residuals = residuals_in(weighted(fold.models, weights)->dense(), fold.split.training);
    const auto offsets = fold.split.held_out.offsets();
    for (Index k = 0; k < corrections.cols(); ++k) {
      const Tensor means = correction(residuals, k);
      for (Index e = 0; e < std::ssize(offsets); ++e) corrections(first + e, k) = means[offsets[e]];
    }
    first += std::ssize(offsets);
  }
  return corrections;
}

ModelPtr corrected(const Model& model, const Observations& data, const Vector& weights) {
  Tensor result = model.dense();
  const Observations residuals = residuals_in(result, data);
  for (Index k = 0; k < weights.size(); ++k) {
    if (weights[k] > 0) flat(result) += weights[k] * flat(correction(residuals, k));
  }
  return dense_model(std::move(result));
}

bool strays(const Model& refit, const Model& scored, double error, std::uint64_t seed) {
  const Index entries = entry_count(refit.shape());
  const std::vector<Index> probes =
      Random(derive_seed(seed, "probes")).subset(entries, std::min(entries, kStrayProbes));
  const double distance = (flat(refit.at(probes)) - flat(scored.at(probes))).stableNorm();
  return !(distance <= kStrayRefit * error * std::sqrt(static_cast<double>(probes.size())));
}

/// The heaviest first, so that a stop leaves the least on a fit that missed the held-out entries.
ModelPtr refitted(Search& search, const Validation& validation, const Vector& weights) {
  const Matrix errors = validation.errors();
  std::vector<ModelPtr> models = validation.folds[0].models;
  search.show(weighted(models, weights));
  std::vector<Index> order(models.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(), [&](Index k) { return weights[k]; });
  for (const Index k : order) {
    if (weights[k] == 0 || search.stopped()) break;
    const Candidate& candidate = validation.candidates[k];
    const ModelPtr refit = candidate.whole ? candidate.whole : candidate.fit(search.data());
    const double error = errors.col(k).stableNorm() / std::sqrt(static_cast<double>(errors.rows()));
    if (search.stopped() || strays(*refit, *models[k], error, search.run().options().seed)) continue;
    models[k] = refit;
    search.show(weighted(models, weights));
  }
  return weighted(models, weights);
}

/// Keeps counts and the like from going negative.
ModelPtr with_sign_of(const Observations& data, ModelPtr model) {
  if (data.count() < kFewestToShowSign || std::ranges::min(data.values()) < 0) return model;
  Tensor values = model->dense();
  if (flat(values).minCoeff() >= 0) return model;
  flat(values) = flat(values).cwiseMax(0);
  return dense_model(std::move(values));
}

/// Weights that were fitted on the held-out entries flatter them.
double optimism(const Vector& residuals, Index fitted) {
  return std::sqrt(1 + 2 * static_cast<double>(fitted - 1) / static_cast<double>(residuals.size()));
}

std::vector<GapError> errors_by_kind(const Validation& validation, const Vector& residuals) {
  std::vector<GapError> errors;
  for (const GapKind kind : {GapKind::kScattered, GapKind::kBlock}) {
    const Eigen::ArrayXd own = kind == GapKind::kBlock ? validation.in_block() : 1 - validation.in_block();
    if (own.sum() == 0) continue;
    errors.push_back(
        {kind, own.mean(), (own * residuals.array()).matrix().stableNorm() / std::sqrt(own.sum())});
  }
  return errors;
}

/// Whether these residuals are clearly smaller than the plain ones, or else smaller by more than chance.
bool improves_on(const Vector& plain, const Vector& residuals) {
  const double norm = plain.stableNorm();
  if (residuals.stableNorm() < kClearGain * norm) return true;
  const Eigen::ArrayXd gains = (plain / norm).array().square() - (residuals / norm).array().square();
  return gains.sum() > kStandardErrors * (gains - gains.mean()).matrix().norm();
}

/// A plain candidate alone, if nothing improves on it: `mean`, or another that is the best of all.
Vector chosen_weights(const Search& search, const Validation& validation) {
  const Matrix errors = error_emphasis(search.data(), validation).asDiagonal() * validation.errors();
  Index best = 0;
  errors.colwise().stableNorm().minCoeff(&best);
  Vector weights = search.run().settings().flag("blend") ? validation.weights(search.data())
                                                         : Vector::Unit(errors.cols(), best);
  const Vector residuals = errors * weights;
  if (!improves_on(errors.col(0), optimism(residuals, errors.cols()) * residuals))
    return Vector::Unit(errors.cols(), 0);
  const bool suffices = validation.candidates[best].plain && !improves_on(errors.col(best), residuals);
  return suffices ? Vector::Unit(errors.cols(), best) : weights;
}

std::string choice_text(const Validation& validation, const Vector& weights) {
  std::vector<std::pair<double, std::string>> parts;
  for (Index k = 0; k < weights.size(); ++k) {
    if (weights[k] > 0) parts.emplace_back(weights[k], validation.candidates[k].label);
  }
  if (parts.size() == 1) return parts[0].second;
  std::ranges::sort(parts, std::greater<>());
  std::vector<std::string> words;
  for (const auto& [weight, label] : parts)
    words.push_back(std::to_string(std::lround(100 * weight)) + "% " + label);
  return "a blend of " + join(words);
}

}  // namespace

Choice blend(Search& search, const Validation& validation) {
  const Settings& settings = search.run().settings();
  const Matrix errors = validation.errors();
  const Vector weights = chosen_weights(search, validation);
  Vector residuals = errors * weights;
  Index fitted = (weights.array() > 0).count();
  std::string note = choice_text(validation, weights);
  ModelPtr model = refitted(search, validation, weights);

  if (search.dense() && settings.flag("neighbours") && !search.stopped()) {
    const Matrix corrections = held_out_corrections(validation, weights, errors.rows());
    const Vector emphasis = error_emphasis(search.data(), validation);
    const Vector shares =
        correction_weights(emphasis.asDiagonal() * corrections, emphasis.cwiseProduct(residuals));
    if (shares.sum() > 0) {
      model = corrected(*model, search.data(), shares);
      residuals -= corrections * shares;
      fitted += (shares.array() > 0).count();
      note += ", corrected by neighbouring residuals";
    }
  }
  if (search.dense()) model = with_sign_of(search.data(), std::move(model));
  return {std::move(model), note, errors_by_kind(validation, optimism(residuals, fitted) * residuals)};
}

}  // namespace lacuna
