#include <algorithm>
#include <lacuna/report/chapter.hpp>
#include <lacuna/report/exhibits.hpp>
#include <lacuna/report/provenance.hpp>
#include <lacuna/report/standings.hpp>
#include <lacuna/support/files.hpp>

namespace lacuna::report {
namespace {

namespace fs = std::filesystem;
using analysis::Results;

/// A figure's file in its result folder, or in the plots/ that goes with results/.
std::optional<fs::path> stored_figure(const fs::path& folder, const std::string& name) {
  const fs::path whole = fs::canonical(folder);
  for (const fs::path& place : {whole, whole.parent_path().parent_path() / "plots" / whole.filename()}) {
    if (fs::is_regular_file(place / (name + ".svg"))) return place / (name + ".svg");
  }
  return std::nullopt;
}

/// Adds the stored figures that cannot be redrawn: pictures without their previews, and all without gnuplot.
void add_stored_figures(Chapter& chapter, const Results& results, const ExhibitSpecs& specs) {
  for (const analysis::Source& source : results.sources) {
    for (const FigureSpec& spec : specs.figures) {
      if (gnuplot_is_installed() && (spec.type != FigureSpec::Type::kPicture || source.has_previews))
        continue;
      const std::optional<fs::path> file = stored_figure(source.folder, spec.node.text_or("name"));
      if (!file) continue;
      chapter.figures.push_back(
          {.title = spec.node.text_or("title"),
           .notes = {spec.node.text_or("note"), "As stored with " + source.folder.string() + "."},
           .svg = read_file(*file),
           .stored = true,
           .command = rerun_command(results, source)});
    }
  }
}

/// Writes their files too, unless `folder` is empty.
std::vector<Chapter::Illustration> illustrate(const std::vector<Figure>& figures, const fs::path& folder,
                                              const std::string& command) {
  const std::vector<std::string> drawings = draw_figures(figures, folder);
  std::vector<Chapter::Illustration> list;
  for (std::size_t k = 0; k < drawings.size(); ++k) {
    list.push_back({figures[k].title.empty() ? figures[k].name : figures[k].title, figures[k].notes,
                    drawings[k], false, command});
  }
  return list;
}

Chapter::Listing list_table(const ResultTable& table, const fs::path& folder, const std::string& command) {
  if (!folder.empty()) write_table(table, folder);
  return {table.grid, command};
}

}  // namespace

Chapter make_chapter(Results results, std::vector<Results>& others, const std::string& name,
                     const ChapterOptions& options) {
  const ExhibitSpecs specs(results.config, nullptr);
  Chapter chapter{.name = name,
                  .title = results.config.text_or("title", results.name),
                  .description = results.config.text_or("description"),
                  .verdict_command = rerun_command(results, results.sources.front())};
  std::tie(chapter.findings, chapter.unmeasured_claims) = specs.judge(results);
  std::erase_if(others, [&](Results& other) { return results.join(other); });
  chapter.joint = results.sources.size() > 1;
  for (const analysis::Source& source : results.sources) chapter.trials += source.trials;

  const fs::path folder = chapter.joint || options.always_write_files ? options.files / name : fs::path();
  const std::string& command = folder.empty() ? chapter.verdict_command : options.command;
  const Exhibits exhibits(specs, results, !folder.empty());
  chapter.figures = illustrate(exhibits.figures, folder, command);
  add_stored_figures(chapter, results, specs);
  for (const ResultTable& table : exhibits.tables)
    chapter.tables.push_back(list_table(table, folder, command));

  const analysis::Contest contest(results);
  if (!contest.entrants.empty())
    chapter.leaderboard = list_table(leaderboard(contest), folder, options.command);
  chapter.leaders = leaders(contest, false);
  chapter.leaders_without_hints = leaders(contest, true);
  chapter.profiles = illustrate(profiles(contest), folder, options.command);

  chapter.provenance = provenance_grids(results);
  for (const analysis::Source& source : results.sources) {
    chapter.recipes.push_back(
        {"Runs the trials of " + source.folder.string(), rerun_command(results, source)});
  }
  if (contest.clocks.size() > 1)
    chapter.recipes.push_back({"Times every method on one machine", retiming_command(results)});
  return chapter;
}

}  // namespace lacuna::report
