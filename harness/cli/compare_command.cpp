#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <lacuna/cli/commands.hpp>
#include <lacuna/compare/presentation.hpp>

namespace lacuna {

namespace {

struct CompareArguments {
  std::string baseline;
  std::string candidate;
  compare::Criteria criteria;
  std::vector<std::string> measures = compare::kMeasureNames;
  std::string format = "text";
  bool every_row = false;
};

int execute_compare(const CompareArguments& arguments) {
  compare::Criteria criteria = arguments.criteria;
  std::erase_if(criteria.measures, [&](compare::Measure measure) {
    return std::ranges::count(arguments.measures,
                              compare::kMeasureNames[static_cast<std::size_t>(measure)]) == 0;
  });
  const compare::Comparison comparison = compare::compare(arguments.baseline, arguments.candidate, criteria);
  const auto markup =
      arguments.format == "markdown" ? compare::Markup::kMarkdown : compare::Markup::kTerminal;
  fmt::print("{}", arguments.format == "json" ? comparison_json(comparison)
                                              : comparison_text(comparison, markup, arguments.every_row));
  if (comparison.verdict() == compare::Verdict::kWorse) return kFailure;
  return comparison.verdict() == compare::Verdict::kUndecided ? kTooFewTrials : kSuccess;
}

}  // namespace

Command compare_command(CLI::App& app, const Registry& /*registry*/) {
  const auto arguments = std::make_shared<CompareArguments>();
  compare::Criteria& criteria = arguments->criteria;
  CLI::App* parser =
      app.add_subcommand("compare", "Rank a new algorithm against stored ones, and gate changes to them");
  parser
      ->add_option("BASELINE", arguments->baseline,
                   "A result folder, a folder of them, or Google Benchmark's JSON")
      ->type_name("")
      ->required();
  parser->add_option("CANDIDATE", arguments->candidate, "Another of the same kind")
      ->type_name("")
      ->required();
  parser
      ->add_option("--alpha", criteria.alpha,
                   "The level of significance, for all tests together (default: 0.05)")
      ->check(CLI::Range(1e-12, 0.5).description(""))
      ->type_name("P");
  parser
      ->add_option("--threshold", criteria.threshold,
                   "The least ratio that counts (default: 1.1, and 1.25 for seconds)")
      ->check(CLI::Range(1.0, 1e12).description(""))
      ->type_name("RATIO");
  parser
      ->add_option("--floor", criteria.error_floor,
                   "Relative errors below it count as equal (default: 1e-10)")
      ->check(CLI::Range(1e-300, 1.0).description(""))
      ->type_name("ERROR");
  parser->add_option("--measures", arguments->measures, "Compare only these, such as error,success")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(compare::kMeasureNames))
      ->type_name("LIST");
  parser->add_option("--format", arguments->format, "What to print (default: text)")
      ->check(CLI::IsMember({"text", "markdown", "json"}))
      ->type_name("NAME");
  parser->add_flag("--all", arguments->every_row, "Show every row of a long table");
  parser->footer(
      "Exits 1 for a regression, and 3 if there are too few trials to tell. Examples:\n"
      "  lacuna compare results/ts1-table1 runs/ts1-table1\n"
      "  lacuna compare results runs --measures error,success --format markdown\n"
      "See docs/comparing.md.");
  return {parser, [arguments] { return execute_compare(*arguments); }};
}

}  // namespace lacuna
