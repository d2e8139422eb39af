#include <fmt/format.h>

#include <algorithm>
#include <lacuna/core/error.hpp>
#include <lacuna/report/chart.hpp>
#include <lacuna/report/page.hpp>
#include <lacuna/report/provenance.hpp>
#include <lacuna/report/report.hpp>
#include <lacuna/support/files.hpp>

namespace lacuna {
namespace {

namespace fs = std::filesystem;
using analysis::Results;

struct ExperimentFolders {
  std::string name;
  std::vector<fs::path> folders;
};

/// In order of first appearance. A folder that is named twice counts once.
std::vector<ExperimentFolders> folders_by_experiment(const std::vector<fs::path>& paths) {
  std::vector<ExperimentFolders> experiments;
  std::set<fs::path> seen;
  for (const fs::path& path : paths) {
    for (const fs::path& folder : result_folders(path)) {
      if (!seen.insert(fs::canonical(folder)).second) continue;
      const std::string name = analysis::experiment_in(folder);
      auto same = std::ranges::find(experiments, name, &ExperimentFolders::name);
      if (same == experiments.end()) same = experiments.insert(same, {name, {}});
      same->folders.push_back(folder);
    }
  }
  return experiments;
}

/// The folder with the most of the config's own labels comes first: the others are drawn into its figures.
std::vector<Results> load_baseline_first(const std::vector<fs::path>& folders) {
  std::vector<Results> loaded;
  for (const fs::path& folder : folders) loaded.push_back(analysis::load_results(folder));
  std::ranges::stable_sort(loaded, {}, [](const Results& results) {
    return -std::ranges::count(results.labels, false, &analysis::Label::added);
  });
  return loaded;
}

std::string report_command_text(const ReportOptions& options) {
  std::string command = "lacuna report";
  for (const fs::path& folder : options.folders) command += " " + report::shell_word(folder);
  command += " -o " + report::shell_word(options.page);
  return options.files.empty() ? command : command + " --files " + report::shell_word(options.files);
}

/// An experiment's name comes from its records, and must not lead out of the folder of files.
std::string chapter_name(std::string experiment, int number) {
  std::ranges::replace(experiment, '/', '-');
  if (experiment.starts_with('.')) experiment.front() = '-';
  return number == 1 ? experiment : fmt::format("{}-{}", experiment, number);
}

}  // namespace

ReportSummary write_report(const ReportOptions& options) {
  const fs::path extension = options.page.extension();
  if ((extension != ".html" && extension != ".htm") || fs::is_directory(options.page)) {
    throw InputError(options.page.string() + ": the report must be a file whose name ends in .html");
  }
  const report::ChapterOptions settings = {
      .command = report_command_text(options),
      .files =
          options.files.empty() ? fs::path(options.page).replace_extension().concat("-files") : options.files,
      .always_write_files = !options.files.empty()};
  ReportSummary summary{.written = {options.page}};
  std::vector<report::Chapter> chapters;
  for (const auto& [name, folders] : folders_by_experiment(options.folders)) {
    std::vector<Results> waiting = load_baseline_first(folders);
    for (int number = 1; !waiting.empty(); ++number) {
      Results first = std::move(waiting.front());
      waiting.erase(waiting.begin());
      if (number > 1) {
        summary.warnings.push_back(
            fmt::format("{} holds other instances of {} than the first folder, so it is shown apart, as {}",
                        first.sources.front().folder.string(), name, chapter_name(name, number)));
      }
      chapters.push_back(
          report::make_chapter(std::move(first), waiting, chapter_name(name, number), settings));
      if (number > 1) chapters.back().title += fmt::format(" (other instances, {})", number);
      if (chapters.back().joint || settings.always_write_files)
        summary.written.push_back(settings.files / chapters.back().name);
    }
  }
  // What a user ran beside the stored results is what they came to see.
  std::ranges::stable_partition(chapters, &report::Chapter::joint);
  write_file(options.page, report::page_html(chapters, settings.command));
  if (!gnuplot_is_installed())
    summary.warnings.emplace_back("gnuplot is not installed, so the page has only stored figures");
  return summary;
}

}  // namespace lacuna
