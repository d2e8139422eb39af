#pragma once

#include <filesystem>
#include <functional>
#include <lacuna/records/trial.hpp>
#include <string_view>
#include <vector>

// Reading a result folder.
namespace lacuna {

/// The records. Once a run has ended they are in the config's order: by problem, trial, then label.
inline constexpr std::string_view kTrialsFile = "trials.jsonl";
/// A copy of the config.
inline constexpr std::string_view kExperimentFile = "experiment.json";

/// `path` itself if it holds kTrialsFile, or else the folders directly in it that do, by name.
/// Throws InputError if there are none.
std::vector<std::filesystem::path> result_folders(const std::filesystem::path& path);

/// Streams a folder's trials. A last line that is torn is skipped, since a run may be writing it; any
/// other bad line throws InputError with its number.
void for_each_trial(const std::filesystem::path& folder, const std::function<void(Trial&&)>& visit);
std::vector<Trial> read_trials(const std::filesystem::path& folder);

/// The small PNG pictures of a problem that asks for previews, kept for its trial 0. They may not exist.
struct PreviewFiles {
  std::filesystem::path truth;
  std::filesystem::path observed;
  std::filesystem::path completed;
};

PreviewFiles preview_files(const std::filesystem::path& folder, const Trial& trial);

}  // namespace lacuna
