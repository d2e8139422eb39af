#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/simple/additive.hpp>
#include <lacuna/simple/fibres.hpp>

namespace lacuna {
namespace {

/// Calls `visit(offset of the fibre's first entry, fibre)` for each fibre of an array with NaN in its gaps.
template <typename Visit>
void for_each_fibre(const Tensor& gapped, const ModeSplit& split, const Visit& visit) {
  Fibre fibre;
  for (Index column = 0; column < split.columns(); ++column) {
    const Index first = split.offset(0, column);
    fibre.positions.clear();
    fibre.values.clear();
    for (Index position = 0; position < split.length; ++position) {
      const double value = gapped[first + position * split.before];
      if (std::isnan(value)) continue;
      fibre.positions.push_back(position);
      fibre.values.push_back(value);
    }
    visit(first, fibre);
  }
}

/// The mean squared error to expect in the gaps. Those in empty fibres are left to the fallback.
double expected_fibre_error(const Tensor& gapped, Index mode, FibreRule rule, double fallback_error) {
  const ModeSplit split(gapped.shape(), mode);
  double error = 0;
  Index tested = 0;
  Index gaps = 0;
  Index unreached = 0;
  for_each_fibre(gapped, split, [&](Index /*first*/, const Fibre& fibre) {
    gaps += split.length - fibre.count();
    if (fibre.count() == 0) unreached += split.length;
    if (fibre.count() < 2) return;
    error += rule.leave_one_out(fibre);
    tested += fibre.count();
  });
  // A mode that fills nothing by the rule is no candidate.
  if (tested == 0 || unreached == gaps) return Range::kInfinity;
  const double share = static_cast<double>(unreached) / static_cast<double>(gaps);
  return share * fallback_error + (1 - share) * error / static_cast<double>(tested);
}

Index best_fibre_mode(const Tensor& gapped, FibreRule rule, double fallback_error) {
  std::vector<double> errors(gapped.order());
  for (Index mode = 0; mode < gapped.order(); ++mode) {
    errors[mode] = expected_fibre_error(gapped, mode, rule, fallback_error);
  }
  return std::ranges::min_element(errors) - errors.begin();
}

ModelPtr fill_fibres(Run& run, FibreRule rule) {
  AdditiveFit fallback(run.data());
  for (Index sweep = 0; sweep < AdditiveFit::kSweeps; ++sweep) {
    if (fallback.sweep() < AdditiveFit::kTolerance) break;
  }
  const Tensor gapped = run.data().dense(std::nan(""));
  const Index mode = run.settings().has("mode")
                         ? run.settings().integer("mode")
                         : best_fibre_mode(gapped, rule, fallback.mean_squared_residual());
  run.record_finding("mode", static_cast<double>(mode));
  run.set_note("along mode " + std::to_string(mode));

  const ModeSplit split(gapped.shape(), mode);
  Tensor filled = fallback.model()->dense();
  std::vector<double> estimates(split.length);
  for_each_fibre(gapped, split, [&](Index first, const Fibre& fibre) {
    if (fibre.count() == 0) return;
    rule.estimate(fibre, estimates);
    for (Index position = 0; position < split.length; ++position) {
      filled[first + position * split.before] = estimates[position];
    }
  });
  return dense_model(std::move(filled));
}

void check_fibre_mode(const Shape& shape, const Settings& settings) {
  if (!settings.has("mode") || settings.integer("mode") < std::ssize(shape)) return;
  throw InputError("mode is " + std::to_string(settings.integer("mode")) + ", but the modes of a " +
                   shape_text(shape) + " array are 0 to " + std::to_string(shape.size() - 1));
}

}  // namespace

Algorithm fibre_imputer(std::string name, Description description, FibreRule rule) {
  return {.name = std::move(name),
          .description = std::move(description),
          .low_rank = false,
          .parameters = {parameter::optional(
              parameter::integer("mode", 0, Range::at_least(0), "The mode to work along, counted from 0"),
              "the mode with the least leave-one-out error")},
          .check = check_fibre_mode,
          .memory =
              [](const ProblemSize& size, const Settings&) {
                const auto order = static_cast<double>(size.shape.size());
                return 2 * size.dense_bytes() + (8 + 4 * order) * static_cast<double>(size.observed);
              },
          .solve = [rule](Run& run) { return fill_fibres(run, rule); }};
}

}  // namespace lacuna
