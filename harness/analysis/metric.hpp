#pragma once

#include <lacuna/analysis/results.hpp>

namespace lacuna::analysis {

inline constexpr double kSuccessThreshold = 1e-3;

/// A number that each trial has, by its name in configs, such as "hidden_rmse".
class Metric {
 public:
  enum class Kind { kError, kDecibels, kRmse, kMape, kPsnr, kSuccess, kIterations, kTime, kExtra, kMeasure };

  Metric() : Metric("hidden_error") {}
  /// A name that is not one of names(), nor under "work.", "findings." or "parameters.", is a trace's
  /// measure.
  explicit Metric(std::string name, double success_threshold = kSuccessThreshold);
  static const std::vector<std::string>& names();

  /// NaN if the trial lacks it. A failed trial has infinite errors and no costs.
  [[nodiscard]] double of(const Sample& sample) const;
  /// The value at a point of a trace.
  [[nodiscard]] double of(const SlimTrace& trace, std::size_t point) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_traced() const;
  /// -1 if lower is better, 1 if higher is, 0 if neither.
  [[nodiscard]] int better() const;
  /// For an axis: "NSE of the model (dB)".
  [[nodiscard]] std::string description() const;

 private:
  std::string name_;
  Kind kind_ = Kind::kMeasure;
  Scope scope_ = Scope::kModel;
  double Sample::* cost_ = nullptr;
  double success_threshold_;
};

}  // namespace lacuna::analysis
