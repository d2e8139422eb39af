#include <algorithm>
#include <cmath>
#include <lacuna/compare/contrast.hpp>
#include <limits>

namespace lacuna::compare {
namespace {

using analysis::Moments;

/// Differences this small come from rounding.
constexpr double kRounding = 1e-6;
/// A pass must rule out a loss of this ratio.
constexpr double kGraveLoss = 2;

double squared_error(const Moments& moments) {
  return moments.deviation * moments.deviation / static_cast<double>(moments.count);
}

bool is_identical(const Contrast& contrast) {
  return std::abs(contrast.shift) < kRounding && contrast.standard_error < kRounding;
}

double ratio_at(const Contrast& contrast, double shift) {
  if (contrast.measure != Measure::kSuccess) return std::exp(shift);
  const double half_a_success = 0.5 / static_cast<double>(contrast.count);
  return std::clamp(contrast.baseline + shift, half_a_success, 1.0) /
         std::max(contrast.baseline, half_a_success);
}

double margin(const Contrast& contrast, double tail) {
  if (is_identical(contrast)) return 0;
  if (contrast.count < 2) return std::numeric_limits<double>::infinity();
  return analysis::student_critical_value(contrast.count - 1, tail) * contrast.standard_error;
}

Verdict verdict_on(const Contrast& contrast, double corrected_margin, const Criteria& criteria) {
  if (is_identical(contrast)) return Verdict::kSame;
  const double worse = contrast.measure == Measure::kSuccess ? -1 : 1;
  const auto loss_at = [&](double shift) { return std::pow(ratio_at(contrast, shift), worse); };
  const double threshold = criteria.threshold_of(contrast.measure);
  if (std::abs(contrast.shift) > corrected_margin) {
    if (loss_at(contrast.shift) >= threshold) return Verdict::kWorse;
    if (loss_at(contrast.shift) <= 1 / threshold) return Verdict::kBetter;
  }
  // To rule a loss out everywhere, each test must hold, so these need no correction.
  const double greatest_loss = loss_at(contrast.shift + worse * margin(contrast, criteria.alpha));
  return greatest_loss >= std::max(kGraveLoss, threshold) ? Verdict::kUndecided : Verdict::kSame;
}

}  // namespace

Contrast Contrast::paired(Measure measure, std::span<const double> baseline,
                          std::span<const double> candidate) {
  const bool is_rate = measure == Measure::kSuccess;
  const auto scaled = [&](double value) { return is_rate ? value : std::log(value); };
  const auto unscaled = [&](double value) { return is_rate ? value : std::exp(value); };
  std::vector<double> differences(baseline.size());
  double level = 0;
  for (std::size_t pair = 0; pair < baseline.size(); ++pair) {
    const double before = scaled(baseline[pair]);
    level += before;
    differences[pair] = scaled(candidate[pair]) - before;
  }
  const Moments moments(differences);
  level /= static_cast<double>(moments.count);
  return {.measure = measure,
          .count = moments.count,
          .baseline = unscaled(level),
          .candidate = unscaled(level + moments.mean),
          .shift = moments.mean,
          .standard_error = std::sqrt(squared_error(moments))};
}

Contrast Contrast::unpaired(Measure measure, const Moments& baseline, const Moments& candidate) {
  return {.measure = measure,
          .count = std::min(baseline.count, candidate.count),
          .baseline = std::exp(baseline.mean),
          .candidate = std::exp(candidate.mean),
          .shift = candidate.mean - baseline.mean,
          .standard_error = std::sqrt(squared_error(baseline) + squared_error(candidate))};
}

void judge(std::span<Contrast* const> family, const Criteria& criteria) {
  // Bonferroni, over the tests that can fire at all.
  const auto tests = std::ranges::count_if(
      family, [](const Contrast* contrast) { return contrast->count >= 2 && !is_identical(*contrast); });
  const double tail = criteria.alpha / 2 / std::max(1.0, static_cast<double>(tests));
  for (Contrast* contrast : family) {
    const double corrected_margin = margin(*contrast, tail);
    contrast->ratio = ratio_at(*contrast, contrast->shift);
    contrast->low = ratio_at(*contrast, contrast->shift - corrected_margin);
    contrast->high = ratio_at(*contrast, contrast->shift + corrected_margin);
    contrast->verdict = verdict_on(*contrast, corrected_margin, criteria);
  }
}

}  // namespace lacuna::compare
