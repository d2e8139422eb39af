#include <fmt/format.h>

#include <algorithm>
#include <lacuna/analysis/selection.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/report/provenance.hpp>
#include <lacuna/report/text.hpp>
#include <lacuna/support/files.hpp>
#include <lacuna/support/process.hpp>
#include <lacuna/support/shipped.hpp>

namespace lacuna::report {
namespace {

using namespace analysis;

/// A shipped experiment's name, or else the folder's copy of its config.
std::string config_argument(const std::string& name, const Source& source) {
  static const std::set<std::string> shipped = [] {
    std::set<std::string> texts;
    std::error_code none_shipped;
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(shipped_folder() / "experiments", none_shipped)) {
      if (entry.path().extension() == ".json") texts.insert(read_file(entry.path()));
    }
    return texts;
  }();
  const std::filesystem::path copy = source.folder / kExperimentFile;
  return shell_word(std::filesystem::exists(copy) && shipped.contains(read_file(copy)) ? name
                                                                                       : copy.string());
}

/// The most trials that the config asks of one problem.
Index configured_trials(const JsonNode& config) {
  Index most = 0;
  const Index usual = config.integer_or("trials", 1);
  for (const JsonNode& block : config.items("problems")) {
    most = std::max(most, block.integer_or("trials", usual));
    for (const JsonNode& row : block.items("rows")) most = std::max(most, row.integer_or("trials", 0));
  }
  return most;
}

std::string label_option(const Label& label) {
  return label.command.empty() ? " --algorithm " + shell_word(label.added ? label.algorithm : label.name)
                               : " --external " + shell_word(label.name + "=" + label.command);
}

Grid source_grid(const Results& results) {
  Grid grid{.headings = {"folder", "trials", "commit", "machine", "build", "jobs"}};
  for (const Source& source : results.sources) {
    for (const Provenance& one : source.provenances) {
      const double trials =
          &one == &source.provenances.front() ? static_cast<double>(source.trials) : kAbsent;
      grid.rows.push_back({source.folder.string(),
                           {long_number(trials), trials},
                           one.commit,
                           one.machine,
                           one.build,
                           {std::to_string(one.jobs), static_cast<double>(one.jobs)}});
    }
  }
  std::set<std::string> credits;
  for (const JsonNode& block : results.config.items("problems")) {
    if (block.find("credit"))
      credits.insert(fmt::format("Data in {}: {}.", block.text_or("path"), block.text_or("credit")));
  }
  grid.notes.assign(credits.begin(), credits.end());
  return grid;
}

Grid method_grid(const Results& results) {
  Grid grid{.headings = {"method", "runs", "origin", "parameters shared by all its trials", "threads"}};
  for (const Label& label : results.labels) {
    std::vector<std::string> settings;
    for (const auto& [name, value] : label.parameters) settings.push_back(name + "=" + value_text(value));
    Entry parameters = join(settings, " ");
    if (!label.inferred.empty()) parameters.remark = "Inferred, not printed: " + listed(label.inferred) + ".";
    grid.rows.push_back({label.name,
                         label.command.empty() ? label.algorithm : label.command,
                         label.origin,
                         parameters,
                         {std::to_string(label.threads), static_cast<double>(label.threads)}});
  }
  return grid;
}

}  // namespace

std::vector<Grid> provenance_grids(const Results& results) {
  return {source_grid(results), method_grid(results)};
}

std::string rerun_command(const Results& results, const Source& source) {
  std::string command = "lacuna run " + config_argument(results.name, source);
  if (source.most_trials > 0 && source.most_trials != configured_trials(results.config)) {
    command += fmt::format(" --trials {}", source.most_trials);
  }
  const auto& labels = source.labels;
  if (std::ranges::any_of(labels, &Label::added)) {
    for (const Label& label : labels) command += label_option(label);
  }
  return command;
}

std::string retiming_command(const Results& results) {
  std::vector<std::string> commands;
  for (const Source& source : results.sources)
    commands.push_back(rerun_command(results, source) + " --out retimed");
  return join(commands, " && ");
}

std::string shell_word(const std::string& text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("-_./").find(letter) != std::string_view::npos;
  };
  return !text.empty() && std::ranges::all_of(text, plain) ? text : shell_quoted(text);
}

}  // namespace lacuna::report
