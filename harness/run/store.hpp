#pragma once

#include <lacuna/run/inventory.hpp>
#include <lacuna/run/progress.hpp>
#include <lacuna/support/descriptor.hpp>
#include <list>

namespace lacuna {

/// The run was cancelled while it waited for another to leave the folder.
struct RunCancelled : std::exception {};

/// A result folder while a run writes to it. A whole run has the folder to itself; shards share it, and
/// each writes a file of its own. Every step leaves files from which the next run can go on.
class TrialStore {
 public:
  /// Waits for the folder. A whole run then merges the shards and sets aside what no longer fits.
  TrialStore(const Schedule& schedule, const RunOptions& options, const RunListener& listener);

  [[nodiscard]] const Inventory& inventory() const { return inventory_; }
  /// Drops the failed records of `slots`, and opens the file that add() writes.
  void begin(const std::vector<Slot>& slots);
  /// Writes a record at once. Throws std::system_error if the disk is full.
  void add(const Slot& slot, std::string line);
  /// Puts a whole run's records in order.
  void end();

 private:
  void lock(const std::filesystem::path& file, int kind, const RunOptions& options,
            const RunListener& listener);
  void set_aside_stale() const;
  void write_all() const;

  const Schedule& schedule_;
  bool sharded_;
  std::filesystem::path file_;
  std::list<Descriptor> locks_;
  std::optional<Descriptor> appender_;
  Inventory inventory_;
};

}  // namespace lacuna
