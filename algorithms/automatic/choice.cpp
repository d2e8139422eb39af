#include <algorithm>
#include <array>
#include <cmath>
#include <lacuna/automatic/choice.hpp>
#include <lacuna/core/error.hpp>

namespace lacuna {
namespace {

// A kind of gap is minor if another is over twice as common.
constexpr double kMinorRatio = 0.5;
constexpr double kLeastShareToMention = 0.02;

struct KindNames {
  const char* finding;
  const char* phrase;
};
constexpr std::array<KindNames, 3> kKindNames{{{"expected_rmse_scattered", "that are scattered"},
                                               {"expected_rmse_in_blocks", "in blocks"},
                                               {"expected_rmse_in_empty_slices", "in empty slices"}}};

std::string three_digits(double value) {
  const double unit = std::pow(10, std::floor(std::log10(std::max(value, 1e-300))) - 2);
  return number_text(unit < 1 ? std::round(value / unit) / std::round(1 / unit)
                              : std::round(value / unit) * unit);
}

bool is_minor(const GapError& error, const std::vector<GapError>& all) {
  return error.share < kMinorRatio * std::ranges::max(all, {}, &GapError::share).share;
}

double main_error(const std::vector<GapError>& errors) {
  double norm = 0;
  double share = 0;
  for (const GapError& error : errors) {
    if (is_minor(error, errors)) continue;
    norm = std::hypot(norm, std::sqrt(error.share) * error.rmse);
    share += error.share;
  }
  return share > 0 ? norm / std::sqrt(share) : 0;
}

}  // namespace

void announce(Run& run, const Choice& choice) {
  std::vector<GapError> errors = choice.errors;
  std::erase_if(errors, [](const GapError& error) { return error.share == 0; });
  run.record_finding("expected_rmse", main_error(errors));
  std::string note = choice.description;
  for (const GapError& error : errors) {
    const KindNames& names = kKindNames.at(static_cast<std::size_t>(error.kind));
    if (errors.size() > 1) run.record_finding(names.finding, error.rmse);
    if (!is_minor(error, errors) || error.share < kLeastShareToMention) continue;
    note += "; for the " + std::to_string(std::lround(100 * error.share)) + "% of gaps " + names.phrase +
            " expect an RMSE of " + three_digits(error.rmse);
  }
  run.set_note(note);
  if (std::erase_if(errors, [](const GapError& error) { return error.kind == GapKind::kEmptySlice; }) > 0) {
    run.record_finding("expected_rmse_outside_empty_slices", main_error(errors));
  }
}

}  // namespace lacuna
