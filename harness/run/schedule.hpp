#pragma once

#include <compare>
#include <lacuna/config/experiment.hpp>
#include <lacuna/run/command_code.hpp>
#include <lacuna/run/options.hpp>

namespace lacuna {

/// One label on one problem, with all that is settled before any instance is drawn.
struct Pairing {
  Index scenario = 0;
  Index contender = 0;
  /// False for one of the config that this run leaves out. Its stored trials are still kept.
  bool selected = true;
  Index trials = 0;
  Settings settings;  ///< With the hints and the experiment's budget.
  std::vector<Settings> candidates;
  Settings hints;
  std::vector<std::string> from_truth;
  std::string origin;
  std::optional<double> time_limit;
  int threads = 1;
  /// The method's estimate of its working memory, in bytes.
  double memory = 0;
  /// Whether it is in the registry without being one of Lacuna's own.
  bool foreign = false;
  std::shared_ptr<const CommandCode> code;  ///< An external's.
  std::string fingerprint;
  /// A hash of everything but the instance that decides a trial's record.
  std::string signature;
};

/// A trial's place in an experiment. The order is that of the records.
struct Slot {
  auto operator<=>(const Slot& other) const = default;

  Index scenario = 0;
  Index trial = 0;
  Index pairing = 0;
};

/// An experiment as one command asks for it.
struct Schedule {
  /// The selected trials in order, or one shard's part of them.
  [[nodiscard]] std::vector<Slot> slots(Shard shard = {}) const;
  /// What a stored trial must carry to be reused in this slot.
  [[nodiscard]] std::string key(const Slot& slot) const;
  /// Fills in the fields that name the trial and say how it was set up.
  void describe(const Slot& slot, Trial& trial) const;

  Experiment experiment;  ///< With the contenders that the command line adds.
  std::filesystem::path folder;
  std::vector<Pairing> pairings;
  /// A hash of what the config asks of every method, with which each key starts. It tells whether the
  /// records of an algorithm that the config does not list are still comparable.
  std::string terms;
};

/// Checks each algorithm's settings against each of its problems. Throws InputError.
Schedule make_schedule(Experiment experiment, const Registry& registry, const RunOptions& options);

}  // namespace lacuna
