#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/report/exhibits.hpp>
#include <lacuna/report/outputs.hpp>
#include <lacuna/report/text.hpp>
#include <lacuna/report/verdicts.hpp>
#include <lacuna/support/files.hpp>

namespace lacuna {
namespace {

constexpr std::size_t kMostTerminalRows = 40;

/// The metrics that some trial has.
std::vector<analysis::Metric> recorded_metrics(const analysis::Results& results) {
  std::vector<analysis::Metric> recorded;
  for (const std::string& name : analysis::Metric::names()) {
    const analysis::Metric metric(name);
    const auto has_it = [&](const analysis::Sample& sample) {
      return !sample.failed() && !std::isnan(metric.of(sample));
    };
    const auto anywhere = [&](const analysis::ProblemResults& problem) {
      return std::ranges::any_of(
          problem.cells, [&](const auto& cell) { return std::ranges::any_of(cell.second.samples, has_it); });
    };
    if (name != "success" && std::ranges::any_of(results.problems, anywhere)) recorded.push_back(metric);
  }
  return recorded;
}

std::string summary_csv(const analysis::Results& results) {
  using namespace analysis;
  const std::vector<Metric> metrics = recorded_metrics(results);
  std::vector<std::string> head = {"problem", "label",  "algorithm", "from_truth",
                                   "trials",  "failed", "successes"};
  for (const Metric& metric : metrics) {
    for (const char* statistic : {"_median", "_mean", "_sd"}) head.push_back(metric.name() + statistic);
  }
  std::string text = report::csv_line(head);
  const Quantity successes{.metric = Metric("success"), .statistic = Statistic::kSum};
  for (const ProblemResults& problem : results.problems) {
    for (const Label& label : results.labels) {
      if (!problem.find(label.name)) continue;
      const Samples samples = problem.find(label.name)->all();
      std::vector<std::string> fields = {
          problem.name,
          label.name,
          label.algorithm,
          join(std::vector(label.from_truth.begin(), label.from_truth.end()), " "),
          std::to_string(samples.size()),
          std::to_string(std::ranges::count_if(samples, &Sample::failed)),
          report::long_number(successes.of(samples).value)};
      for (const Metric& metric : metrics) {
        const Summary mean = Quantity{metric, Statistic::kMean, Spread::kDeviation}.of(samples);
        for (const double value : {Quantity{metric}.of(samples).value, mean.value, mean.high - mean.value}) {
          fields.push_back(report::long_number(value));
        }
      }
      text += report::csv_line(fields);
    }
  }
  return text;
}

/// What the terminal shows where there are no verdicts.
std::string overview_for_terminal(const analysis::Results& results) {
  std::size_t cells = 0;
  for (const analysis::ProblemResults& problem : results.problems) cells += problem.cells.size();
  if (cells == 0 || cells > kMostTerminalRows) return "";
  return report::overview_table(results)->grid.terminal();
}

}  // namespace

void check_outputs(const JsonNode& config, const Plan& plan) {
  const report::ExhibitSpecs specs(config, &plan);
}

std::string write_outputs(const std::filesystem::path& folder) {
  const analysis::Results results = analysis::load_results(folder);
  const report::ExhibitSpecs specs(results.config, nullptr);
  const report::Exhibits exhibits(specs, results);
  const auto [findings, unmeasured_claims] = specs.judge(results);
  write_file(folder / "summary.csv", summary_csv(results));
  write_file(folder / "claims.json", report::verdicts_json(findings));
  for (const report::ResultTable& table : exhibits.tables) report::write_table(table, folder);
  report::draw_figures(exhibits.figures, folder);

  std::string text = findings.empty() ? overview_for_terminal(results)
                                      : fmt::format("{}: {}\n{}", results.name, report::tally_text(findings),
                                                    report::verdicts_for_terminal(findings));
  if (unmeasured_claims > 0) {
    text += fmt::format("  Claims left out, since this run did not measure them: {}.\n", unmeasured_claims);
  }
  if (!exhibits.figures.empty() && !gnuplot_is_installed()) {
    text += "  gnuplot is not installed, so the figures are only CSV files.\n";
  }
  return text;
}

}  // namespace lacuna
