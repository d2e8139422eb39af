#pragma once

#include <array>
#include <lacuna/analysis/statistics.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The statistics of a comparison. docs/comparing.md gives the reasons.
namespace lacuna::compare {

enum class Measure { kError, kSuccess, kIterations, kSeconds, kSecondsToTarget };
inline constexpr std::array kMeasures = {Measure::kError, Measure::kSuccess, Measure::kIterations,
                                         Measure::kSeconds, Measure::kSecondsToTarget};
inline const std::vector<std::string> kMeasureNames = {"error", "success", "iterations", "seconds",
                                                       "seconds-to-target"};

inline bool is_timed(Measure measure) { return measure >= Measure::kSeconds; }

enum class Verdict { kSame, kBetter, kUndecided, kWorse };
inline const std::vector<std::string> kVerdictNames = {"same", "better", "undecided", "worse"};

struct Criteria {
  [[nodiscard]] double threshold_of(Measure measure) const {
    return threshold.value_or(is_timed(measure) ? 1.25 : 1.1);
  }

  /// The chance that any interval of a family misses its true ratio.
  double alpha = 0.05;
  /// The least ratio that matters.
  std::optional<double> threshold;
  /// Relative errors below it count as equal.
  double error_floor = 1e-10;
  std::vector<Measure> measures = {kMeasures.begin(), kMeasures.end()};
};

/// A candidate against a baseline in one measure.
struct Contrast {
  /// Of values in pairs: positive ones, or for success 0 and 1.
  static Contrast paired(Measure measure, std::span<const double> baseline,
                         std::span<const double> candidate);
  /// Of the logarithms of two independent samples.
  static Contrast unpaired(Measure measure, const analysis::Moments& baseline,
                           const analysis::Moments& candidate);

  Measure measure = Measure::kError;
  Index count = 0;
  /// Geometric means, or rates of success.
  double baseline = 0;
  double candidate = 0;
  /// The mean difference of the logarithms, or of the successes.
  double shift = 0;
  double standard_error = 0;

  // Set by judge().
  double ratio = 1;  ///< Candidate over baseline.
  double low = 1;
  double high = 1;
  Verdict verdict = Verdict::kSame;
};

/// Gives each its interval and verdict, corrected for the size of the family.
void judge(std::span<Contrast* const> family, const Criteria& criteria);

}  // namespace lacuna::compare
