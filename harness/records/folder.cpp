#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <lacuna/core/error.hpp>
#include <lacuna/records/folder.hpp>
#include <lacuna/records/parser.hpp>

namespace lacuna {

namespace fs = std::filesystem;

std::vector<fs::path> result_folders(const fs::path& path) {
  if (!fs::is_directory(path)) throw InputError(path.string() + ": no such folder");
  if (fs::exists(path / kTrialsFile)) return {path};
  std::vector<fs::path> folders;
  for (const auto& entry : fs::directory_iterator(path)) {
    if (entry.is_directory() && fs::exists(entry.path() / kTrialsFile)) folders.push_back(entry.path());
  }
  if (folders.empty()) {
    throw InputError(
        fmt::format("{}: no {} in it or in a folder directly in it", path.string(), kTrialsFile));
  }
  std::ranges::sort(folders);
  return folders;
}

void for_each_trial(const fs::path& folder, const std::function<void(Trial&&)>& visit) {
  const fs::path file = folder / kTrialsFile;
  std::ifstream in(file, std::ios::binary);
  if (!in) throw InputError(file.string() + ": cannot read: " + std::generic_category().message(errno));
  RecordParser parser;
  Index number = 0;
  for (std::string line; std::getline(in, line);) {
    ++number;
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    std::optional<Trial> trial;
    try {
      trial = parser.parse(line);
      if (!trial && !in.eof()) throw InputError("not valid JSON; running the experiment again repairs it");
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: line {}: {}", file.string(), number, error.what()));
    }
    if (trial) visit(*std::move(trial));
  }
}

std::vector<Trial> read_trials(const fs::path& folder) {
  std::vector<Trial> trials;
  for_each_trial(folder, [&](Trial&& trial) { trials.push_back(std::move(trial)); });
  return trials;
}

PreviewFiles preview_files(const fs::path& folder, const Trial& trial) {
  // Only a name's last part is used, so that a record cannot point outside its folder.
  const auto file = [&](const std::string& name) { return folder / "previews" / fs::path(name).filename(); };
  return {file(trial.instance + "-truth.png"), file(trial.instance + "-observed.png"),
          file(trial.key + ".png")};
}

}  // namespace lacuna
