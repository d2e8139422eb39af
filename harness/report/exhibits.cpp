#include <lacuna/report/exhibits.hpp>
#include <lacuna/support/files.hpp>

namespace lacuna::report {
namespace {

constexpr std::string_view kDefaultFigure =
    R"({"name": "errors", "type": "dots", "metric": "hidden_error", "title": "Error of each method"})";
constexpr std::string_view kComparisonTable = R"({"name": "comparison", "title": "All methods", "columns": [
    {"title": "mean error", "metric": "hidden_error", "statistic": "mean", "spread": "deviation"},
    {"title": "median error", "metric": "hidden_error"},
    {"title": "solved", "metric": "success"},
    {"title": "seconds", "metric": "seconds"}]})";

void claim_file_name(const JsonNode& exhibit, std::set<std::string>& taken) {
  const JsonNode node = exhibit.at("name");
  const std::string name = node.text();
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  if (name.empty() || name.size() > 100 || name.front() == '.' ||
      name.find_first_not_of(kAllowed) != std::string::npos) {
    node.reject("up to 100 letters, digits, '-', '_' and '.', not starting with '.'");
  }
  if (!taken.insert(name).second) node.reject("a name that no other figure or table has, and not 'summary'");
}

}  // namespace

ExhibitSpecs::ExhibitSpecs(const JsonNode& config, const Plan* plan) {
  const analysis::Vocabulary vocabulary(config, plan);
  std::set<std::string> names = {"summary"};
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

Exhibits::Exhibits(const analysis::Results& results) {
  ExhibitSpecs specs(results.config, nullptr);
  if (specs.figures.empty() && specs.tables.empty()) {
    specs.figures.push_back(
        FigureSpec::read(JsonNode::parse(kDefaultFigure, ""), analysis::Vocabulary(results.config)));
    if (auto table = comparison_table(results)) tables.push_back(*std::move(table));
  }
  for (const FigureSpec& spec : specs.figures) {
    if (auto figure = make_figure(spec, results)) figures.push_back(*std::move(figure));
  }
  for (const TableSpec& spec : specs.tables) {
    if (auto table = make_table(spec, results)) tables.push_back(*std::move(table));
  }
  for (const analysis::Claim& claim : specs.claims) {
    const std::vector<analysis::Finding> cases = analysis::assess(claim, results);
    findings.insert(findings.end(), cases.begin(), cases.end());
    if (cases.empty()) ++unmeasured_claims;
  }
}

std::optional<ResultTable> comparison_table(const analysis::Results& results, const std::string& layout) {
  TableSpec spec =
      TableSpec::read(JsonNode::parse(kComparisonTable, ""), analysis::Vocabulary(results.config));
  spec.layout = layout;
  return make_table(spec, results);
}

void write_figure(const Figure& figure, const std::filesystem::path& folder) {
  write_file(folder / (figure.name + ".csv"), chart_csv(figure.chart));
  if (!gnuplot_is_installed()) return;
  for (const char* extension : {".svg", ".pdf"})
    write_chart(figure.chart, folder / (figure.name + extension));
}

void write_table(const ResultTable& table, const std::filesystem::path& folder) {
  write_file(folder / (table.name + ".md"), table.grid.markdown());
  write_file(folder / (table.name + ".tex"), table.grid.latex());
  write_file(folder / (table.name + ".csv"), table.csv);
}

}  // namespace lacuna::report
