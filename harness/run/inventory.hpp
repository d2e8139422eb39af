#pragma once

#include <lacuna/run/schedule.hpp>
#include <map>
#include <set>

namespace lacuna {

/// Where records that no longer fit the config or the code are kept. They come back if they fit again.
inline constexpr std::string_view kSupersededFile = "superseded.jsonl";
/// Holds a file of records for each shard, until they are merged.
inline constexpr std::string_view kShardFolder = "shards";

/// A result folder's records, sorted by what a schedule can do with them. Each is one line.
struct Inventory {
  /// Those that fit a slot, whether or not it is selected.
  std::map<Slot, std::string> current;
  /// Those of the current ones that failed, and so are tried again.
  std::set<Slot> failed;
  /// Those of algorithms that an earlier command added, on problems that are unchanged.
  std::vector<std::string> added;
  /// Those that have just ceased to fit.
  std::vector<std::string> stale;
  Index damaged_lines = 0;
  std::vector<std::filesystem::path> shard_files;
};

/// Reads the schedule's folder, which need not exist, and changes nothing.
Inventory take_inventory(const Schedule& schedule);

/// Those of `slots` that have no record, or a failed one.
std::vector<Slot> pending_slots(const Inventory& inventory, std::vector<Slot> slots);

}  // namespace lacuna
