#include <algorithm>
#include <array>
#include <cmath>
#include <lacuna/automatic/empty_slices.hpp>
#include <lacuna/automatic/gaps.hpp>
#include <lacuna/automatic/ordering.hpp>
#include <lacuna/automatic/search.hpp>
#include <lacuna/automatic/series.hpp>
#include <lacuna/automatic/stacking.hpp>
#include <lacuna/core/random.hpp>
#include <lacuna/linalg/modes.hpp>

namespace lacuna {
namespace {

constexpr Index kFillings = 3;
constexpr Index kMostRehearsals = 10;
constexpr double kRehearsedShare = 0.08;
constexpr Index kEnoughRuns = 60;
constexpr Index kEnoughRehearsedEntries = 300000;
constexpr double kFillingCaution = 0.02;

/// Which slices of the mode are empty.
using Empty = std::vector<bool>;

/// `series` has a row for each slice.
std::array<Matrix, kFillings> fillings(Matrix series, const Empty& empty, double correlation) {
  const auto filled = static_cast<double>(std::ranges::count(empty, false));
  for (Index row = 0; row < series.rows(); ++row) {
    if (empty[row]) series.row(row).setZero();
  }
  const Eigen::RowVectorXd mean = series.colwise().sum() / filled;
  for (Index row = 0; row < series.rows(); ++row) {
    if (!empty[row]) series.row(row) -= mean;
  }
  const Matrix bridged = bridge_rows(series, empty, correlation);
  return {series.rowwise() + mean, bridged.rowwise() + mean,
          autoregress_rows(bridged, empty).rowwise() + mean};
}

/// The length of each run of empty slices.
std::vector<Index> run_lengths(const Empty& empty) {
  std::vector<Index> lengths;
  for (auto first = empty.begin(); (first = std::find(first, empty.end(), true)) != empty.end();) {
    const auto last = std::find(first, empty.end(), false);
    lengths.push_back(last - first);
    first = last;
  }
  return lengths;
}

class SliceBridge {
 public:
  SliceBridge(const Observations& data, const Tensor& completed, Index mode, Empty empty)
      : series_(unfold(completed, mode) / data.rms()),
        observed_(unfold(data.dense(std::numeric_limits<double>::quiet_NaN()), mode) / data.rms()),
        empty_(std::move(empty)),
        correlation_(order_along(data, mode).correlation) {}

  /// The errors of each filling on copies of the empty runs. There are none if one slice alone has data.
  [[nodiscard]] Matrix rehearse(Random& random) const {
    const std::vector<Index> lengths = run_lengths(empty_);
    const Index filled = std::ranges::count(empty_, false);
    std::vector<double> errors;
    Index runs = 0;
    for (Index round = 0; round < kMostRehearsals && runs < kEnoughRuns && filled > 1 &&
                          std::ssize(errors) < kEnoughRehearsedEntries;
         ++round) {
      Empty hidden = empty_;
      for (Index taken = 0; static_cast<double>(taken) < kRehearsedShare * static_cast<double>(filled);
           ++runs) {
        const Index length = std::min(lengths[random.below(std::ssize(lengths))], (filled + 2) / 3);
        const auto first = hidden.begin() + random.below(series_.rows() - length + 1);
        taken += std::count(first, first + length, false);
        std::fill(first, first + length, true);
      }
      append_errors(hidden, errors);
    }
    return Eigen::Map<const Matrix>(errors.data(), kFillings, std::ssize(errors) / kFillings).transpose();
  }

  [[nodiscard]] Matrix filled(const Vector& weights) const {
    const auto parts = fillings(series_, empty_, correlation_);
    return weights[0] * parts[0] + weights[1] * parts[1] + weights[2] * parts[2];
  }

 private:
  void append_errors(const Empty& hidden, std::vector<double>& errors) const {
    const auto parts = fillings(series_, hidden, correlation_);
    for (Index column = 0; column < series_.cols(); ++column) {
      for (Index row = 0; row < series_.rows(); ++row) {
        if (!hidden[row] || std::isnan(observed_(row, column))) continue;
        for (const Matrix& part : parts) errors.push_back(observed_(row, column) - part(row, column));
      }
    }
  }

  Matrix series_;
  Matrix observed_;
  Empty empty_;
  double correlation_;
};

}  // namespace

BridgedModel bridge_empty_slices(const Observations& data, ModelPtr model, std::uint64_t seed) {
  const auto counts = slice_counts(data);
  if (std::ranges::all_of(counts, [](const auto& mode) { return std::ranges::min(mode) > 0; })) {
    return {std::move(model)};
  }
  Random random(derive_seed(seed, "empty slices"));
  Tensor completed = model->dense();
  data.put_into(completed);
  const auto entries = static_cast<double>(completed.size());
  double untouched = entries;
  double squares = 0;
  for (Index mode = 0; mode < data.order(); ++mode) {
    Empty empty;
    for (const Index count : counts[mode]) empty.push_back(count == 0);
    const double reached =
        untouched * static_cast<double>(std::ranges::count(empty, true)) / static_cast<double>(empty.size());
    if (reached == 0) continue;
    const SliceBridge bridge(data, completed, mode, std::move(empty));
    const Matrix errors = bridge.rehearse(random);
    const bool scored = errors.rows() > 0;
    const Vector weights = scored ? blend_weights(errors, kFillingCaution) : Vector::Unit(kFillings, 0);
    squares += reached * (scored ? (errors * weights).cwiseAbs2().mean()
                                 : std::pow(standard_deviation(data) / data.rms(), 2));
    untouched -= reached;
    completed = fold(data.rms() * bridge.filled(weights), data.shape(), mode);
  }
  data.with_values(model->at(data.offsets())).put_into(completed);
  return {dense_model(std::move(completed)),
          (entries - untouched) / (entries - static_cast<double>(data.count())),
          data.rms() * std::sqrt(squares / (entries - untouched))};
}

}  // namespace lacuna
