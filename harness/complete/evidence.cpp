#include <fmt/format.h>

#include <cmath>
#include <lacuna/complete/evidence.hpp>
#include <lacuna/report/text.hpp>

namespace lacuna {

std::string held_out_table(const Observations& data, const HeldOut& held_out, Index mode,
                           const ModeNames& names) {
  struct Tally {
    Index observed = 0;
    Index held_out = 0;
    double error = 0;
    double absolute_error = 0;
    double squared_error = 0;
  };
  const ModeSplit split(data.shape(), mode);
  std::vector<Tally> tallies(split.length);
  for (const Index offset : data.offsets()) ++tallies[split.row(offset)].observed;
  for (Index i = 0; i < held_out.truth.count(); ++i) {
    const double error = held_out.predicted[i] - held_out.truth.values()[i];
    if (std::isnan(error)) continue;
    Tally& tally = tallies[split.row(held_out.truth.offsets()[i])];
    ++tally.held_out;
    tally.error += error;
    tally.absolute_error += std::abs(error);
    tally.squared_error += error * error;
  }
  std::string table = report::csv_field(names.name) + ",observed,missing,held_out,rmse,mae,bias\n";
  for (Index index = 0; index < split.length; ++index) {
    const Tally& tally = tallies[index];
    const auto count = static_cast<double>(tally.held_out);
    table += fmt::format("{},{},{},{},", report::csv_field(names.label(index)), tally.observed,
                         split.columns() - tally.observed, tally.held_out);
    table += count == 0 ? ",,\n"
                        : fmt::format("{:.6g},{:.6g},{:.6g}\n", std::sqrt(tally.squared_error / count),
                                      tally.absolute_error / count, tally.error / count);
  }
  return table;
}

}  // namespace lacuna
