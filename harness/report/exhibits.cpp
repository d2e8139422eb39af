#include <atomic>
#include <future>
#include <lacuna/report/exhibits.hpp>
#include <lacuna/report/text.hpp>
#include <lacuna/support/files.hpp>
#include <lacuna/support/machine.hpp>

namespace lacuna::report {
namespace {

constexpr std::string_view kComparisons = R"({
  "figures": [{"name": "comparison", "type": "dots", "metric": "hidden_error", "title": "Error of each method"}],
  "tables": [
    {"name": "comparison-error", "title": "Relative error of the hidden entries",
     "columns": [{"title": "error", "metric": "hidden_error", "statistic": "mean", "spread": "deviation"}]},
    {"name": "comparison-seconds", "title": "Solve time",
     "columns": [{"title": "seconds", "metric": "seconds", "statistic": "mean", "spread": "deviation"}]}]})";
constexpr std::string_view kOverviewTable = R"({"name": "overview", "layout": "long", "columns": [
  {"title": "error", "metric": "hidden_error"},
  {"title": "solved", "metric": "success"},
  {"title": "iterations", "metric": "iterations", "best": "none"},
  {"title": "seconds", "metric": "seconds"}]})";

void claim_file_name(const JsonNode& exhibit, std::set<std::string>& taken) {
  const JsonNode node = exhibit.at("name");
  const std::string name = node.text();
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  if (name.empty() || name.size() > 100 || name.front() == '.' ||
      name.find_first_not_of(kAllowed) != std::string::npos) {
    node.reject("up to 100 letters, digits, '-', '_' and '.', not starting with '.'");
  }
  if (!taken.insert(name).second)
    node.reject("a name that no other file has; these are taken: " + listed(taken));
}

}  // namespace

ExhibitSpecs::ExhibitSpecs(const JsonNode& config, const Plan* plan) {
  const analysis::Vocabulary vocabulary(config, plan);
  std::set<std::string> names;
  if (plan) {
    names = {"summary",          "leaderboard",        "comparison",
             "comparison-error", "comparison-seconds", "performance-profiles",
             "data-profiles"};
  }
  std::set<std::string> ids;
  const auto add_claim = [&](analysis::Claim claim, const JsonNode& place) {
    if (!ids.insert(claim.id).second) place.fail("two claims have the id '" + claim.id + "'");
    claims.push_back(std::move(claim));
  };
  for (const JsonNode& node : config.items("figures")) {
    figures.push_back(FigureSpec::read(node, vocabulary));
    claim_file_name(node, names);
  }
  for (const JsonNode& node : config.items("tables")) {
    tables.push_back(TableSpec::read(node, vocabulary));
    claim_file_name(node, names);
    for (analysis::Claim& claim : tables.back().claims()) add_claim(std::move(claim), node);
  }
  for (const JsonNode& node : config.items("claims"))
    add_claim(analysis::Claim::read(node, vocabulary), node);
}

std::pair<Findings, std::size_t> ExhibitSpecs::judge(const analysis::Results& results) const {
  Findings findings;
  std::size_t unmeasured = 0;
  for (const analysis::Claim& claim : claims) {
    const Findings cases = analysis::assess(claim, results);
    findings.insert(findings.end(), cases.begin(), cases.end());
    if (cases.empty()) ++unmeasured;
  }
  return {findings, unmeasured};
}

Exhibits::Exhibits(const ExhibitSpecs& specs, const analysis::Results& results, bool comparisons) {
  const auto add = [&](const ExhibitSpecs& wanted, bool with_figures) {
    for (const FigureSpec& spec : wanted.figures) {
      if (auto figure = with_figures ? make_figure(spec, results) : std::nullopt)
        figures.push_back(*std::move(figure));
    }
    for (const TableSpec& spec : wanted.tables) {
      if (auto table = make_table(spec, results)) tables.push_back(*std::move(table));
    }
  };
  add(specs, true);
  if (comparisons || (specs.figures.empty() && specs.tables.empty())) {
    add(ExhibitSpecs(JsonNode::parse(kComparisons, ""), nullptr), specs.figures.empty());
  }
}

std::optional<ResultTable> overview_table(const analysis::Results& results) {
  return make_table(
      TableSpec::read(JsonNode::parse(kOverviewTable, ""), analysis::Vocabulary(results.config)), results);
}

std::vector<std::string> draw_figures(const std::vector<Figure>& figures,
                                      const std::filesystem::path& folder) {
  std::vector<std::string> drawings(figures.size());
  std::atomic<std::size_t> next = 0;
  const auto draw = [&] {
    for (std::size_t k = next++; k < figures.size(); k = next++) {
      const auto& [name, title, notes, chart] = figures[k];
      if (!folder.empty()) write_file(folder / (name + ".csv"), chart_csv(chart));
      if (!gnuplot_is_installed()) continue;
      drawings[k] = chart_svg(chart);
      if (folder.empty()) continue;
      write_file(folder / (name + ".svg"), drawings[k]);
      write_chart(chart, folder / (name + ".pdf"));
    }
  };
  std::vector<std::future<void>> workers;
  while (std::ssize(workers) < std::min<Index>(usable_cores(), std::ssize(figures))) {
    workers.push_back(std::async(std::launch::async, draw));
  }
  for (std::future<void>& worker : workers) worker.get();
  if (!gnuplot_is_installed()) drawings.clear();
  return drawings;
}

void write_table(const ResultTable& table, const std::filesystem::path& folder) {
  write_file(folder / (table.name + ".md"), table.grid.markdown());
  write_file(folder / (table.name + ".tex"), table.grid.latex());
  write_file(folder / (table.name + ".csv"), table.csv);
}

}  // namespace lacuna::report
