#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <lacuna/cli/commands.hpp>
#include <lacuna/report/report.hpp>
#include <memory>

namespace lacuna {

Command report_command(CLI::App& app, const Registry& /*registry*/) {
  const auto options = std::make_shared<ReportOptions>();
  CLI::App* parser =
      app.add_subcommand("report", "Write one offline page from stored records, solving nothing");
  parser->add_option("DIR", options->folders, "A result folder, or a folder of them")
      ->type_name("")
      ->required();
  parser->add_option("-o,--output", options->page, "The page")->type_name("FILE.html")->required();
  parser
      ->add_option("--files", options->files,
                   "Write every figure and table here too, as PDF, SVG, LaTeX, Markdown and CSV")
      ->type_name("DIR");
  parser->footer(
      "Folders of one experiment are drawn together, and their joint figures and tables go into "
      "FILE-files/.\n\n"
      "Examples:\n"
      "  lacuna report runs -o report.html\n"
      "  lacuna report runs/ts1-table1 results/ts1-table1 -o mine.html\n"
      "See docs/report.md.");
  return {parser, [options] {
            const ReportSummary summary = write_report(*options);
            for (const std::string& warning : summary.warnings) fmt::print(stderr, "lacuna: {}\n", warning);
            for (const std::filesystem::path& path : summary.written) fmt::print("{}\n", path.string());
            return kSuccess;
          }};
}

}  // namespace lacuna
