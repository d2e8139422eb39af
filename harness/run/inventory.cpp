#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <lacuna/core/error.hpp>
#include <lacuna/records/folder.hpp>
#include <lacuna/records/parser.hpp>
#include <lacuna/run/inventory.hpp>
#include <lacuna/support/stamp.hpp>
#include <unordered_map>

namespace lacuna {

namespace fs = std::filesystem;

namespace {

class RecordSorter {
 public:
  explicit RecordSorter(const Schedule& schedule) : schedule_(schedule) {
    const Experiment& experiment = schedule.experiment;
    for (Index index = 0; index < std::ssize(schedule.pairings); ++index) {
      const Pairing& pairing = schedule.pairings[index];
      const std::string& label = experiment.contenders[pairing.contender].label;
      by_name_[{experiment.scenarios[pairing.scenario].name, label}] = index;
      labels_.insert(label);
    }
  }

  void read(const fs::path& file, bool superseded) {
    std::ifstream in(file, std::ios::binary);
    if (!in && fs::exists(file)) throw InputError(file.string() + ": cannot read");
    Index number = 0;
    for (std::string line; std::getline(in, line);) {
      ++number;
      try {
        if (auto trial = parser_.parse(line)) {
          place_by_name(*trial, line, superseded);
        } else if (!superseded && !line.empty()) {
          ++inventory_.damaged_lines;
        }
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: line {}: {}", file.string(), number, error.what()));
      }
    }
  }

  /// Places the records whose names did not lead to their slot.
  Inventory finish() {
    if (!unplaced_.empty()) index_open_slots();
    for (auto& [line, superseded] : unplaced_) {
      Trial trial = *parser_.parse(line);
      if (!superseded && keep_added(trial)) continue;
      if (const auto open = open_slots_.find(trial.key); open != open_slots_.end()) {
        place(open->second, trial);
        open_slots_.erase(open);
      } else if (!superseded) {
        inventory_.stale.push_back(std::move(line));
      }
    }
    return std::move(inventory_);
  }

 private:
  void place_by_name(Trial& trial, const std::string& line, bool superseded) {
    if (const auto named = by_name_.find({trial.problem, trial.label}); named != by_name_.end()) {
      const Slot slot = {schedule_.pairings[named->second].scenario, trial.trial, named->second};
      if (schedule_.key(slot) == trial.key) return place(slot, trial);
    }
    unplaced_.emplace_back(line, superseded);
  }

  void place(const Slot& slot, Trial& trial) {
    if (inventory_.current.contains(slot) && inventory_.failed.erase(slot) == 0) return;
    if (trial.status == Status::kFailed) inventory_.failed.insert(slot);
    // Names and marks may have changed in the config with no effect on the numbers.
    schedule_.describe(slot, trial);
    inventory_.current[slot] = record_line(trial);
  }

  void index_open_slots() {
    for (Index index = 0; index < std::ssize(schedule_.pairings); ++index) {
      const Pairing& pairing = schedule_.pairings[index];
      for (Slot slot = {pairing.scenario, 0, index}; slot.trial < pairing.trials; ++slot.trial) {
        if (!inventory_.current.contains(slot)) open_slots_.emplace(schedule_.key(slot), slot);
      }
    }
  }

  /// An algorithm that an earlier command added stays while its problem, the terms that all methods share
  /// and its code, as far as that is known, are the same.
  bool keep_added(Trial& trial) {
    if (!trial.added || labels_.contains(trial.label)) return false;
    if (!trial.key.starts_with(schedule_.terms)) return false;
    const bool ours = trial.command.empty() && builtin_algorithms().has(trial.algorithm);
    if (ours && trial.fingerprint != kBuildStamp.fingerprint) return false;
    const Experiment& experiment = schedule_.experiment;
    const auto scenario = std::ranges::find(experiment.scenarios, trial.problem, &Scenario::name);
    if (scenario == experiment.scenarios.end() ||
        instance_id(scenario->problem, experiment.seed, trial.trial) != trial.instance) {
      return false;
    }
    const auto [place, first] =
        added_.try_emplace({trial.problem, trial.label + trial.instance}, inventory_.added.size());
    if (first) inventory_.added.emplace_back();
    // A shard's record is later than the folder's, which may be of a failure or of older code.
    inventory_.added[place->second] = record_line(trial);
    return true;
  }

  using Names = std::pair<std::string, std::string>;

  const Schedule& schedule_;
  RecordParser parser_;
  std::map<Names, Index> by_name_;
  std::set<std::string> labels_;
  std::map<Names, std::size_t> added_;
  std::vector<std::pair<std::string, bool>> unplaced_;
  std::unordered_multimap<std::string, Slot> open_slots_;
  Inventory inventory_;
};

}  // namespace

Inventory take_inventory(const Schedule& schedule) {
  std::vector<fs::path> shard_files;
  std::error_code no_shards;
  for (const auto& entry : fs::directory_iterator(schedule.folder / kShardFolder, no_shards)) {
    if (entry.path().extension() == ".jsonl") shard_files.push_back(entry.path());
  }
  std::ranges::sort(shard_files);
  RecordSorter sorter(schedule);
  sorter.read(schedule.folder / kTrialsFile, false);
  for (const fs::path& file : shard_files) sorter.read(file, false);
  sorter.read(schedule.folder / kSupersededFile, true);
  Inventory inventory = sorter.finish();
  inventory.shard_files = std::move(shard_files);
  return inventory;
}

std::vector<Slot> pending_slots(const Inventory& inventory, std::vector<Slot> slots) {
  std::erase_if(slots, [&](const Slot& slot) {
    return inventory.current.contains(slot) && !inventory.failed.contains(slot);
  });
  return slots;
}

}  // namespace lacuna
