#pragma once

#include <lacuna/records/trial.hpp>
#include <span>
#include <string>
#include <vector>

namespace lacuna::analysis {

enum class Statistic { kMedian, kMean, kPowerMean, kMin, kMax, kSum };
inline const std::vector<std::string> kStatisticNames = {"median", "mean", "power-mean", "min", "max", "sum"};

enum class Spread { kNone, kQuartiles, kRange, kDeviation };
inline const std::vector<std::string> kSpreadNames = {"none", "quartiles", "range", "deviation"};

/// A statistic with its spread. `value` is NaN if nothing was measured.
struct Summary {
  double value = kAbsent;
  double low = kAbsent;
  double high = kAbsent;
  Index count = 0;
};

/// NaN values are left out. `in_decibels` tells the power mean what the values are.
Summary summarize(std::vector<double> values, Statistic statistic, Spread spread = Spread::kNone,
                  bool in_decibels = false);

struct Moments {
  explicit Moments(std::span<const double> values);
  Moments(Index size, double average, double standard_deviation)
      : count(size), mean(average), deviation(standard_deviation) {}

  Index count = 0;
  double mean = 0;
  double deviation = 0;  ///< With n - 1; 0 for one value.
};

/// The value that Student's t exceeds with probability `tail`.
double student_critical_value(Index degrees_of_freedom, double tail);

}  // namespace lacuna::analysis
