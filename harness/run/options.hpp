#pragma once

#include <filesystem>
#include <functional>
#include <lacuna/core/parameters.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lacuna {

struct Shard {
  Index index = 0;  ///< From 0.
  Index count = 1;
};

/// The options of `lacuna run`.
struct RunOptions {
  /// Each experiment goes into a folder of its name in here.
  std::filesystem::path out = "runs";
  std::optional<Index> trials;
  /// Trials at a time. By default, as many as keep every core busy and fit in memory.
  std::optional<int> jobs;
  int threads = 1;
  /// If there are any of these, only they run. Each is a label or an algorithm of the config, or else
  /// an algorithm of the registry.
  std::vector<std::string> algorithms;
  /// Likewise: names with their commands.
  std::vector<std::pair<std::string, std::string>> externals;
  /// For each algorithm that runs and takes them.
  Settings set;
  /// If there are any, only problems that match one run: a name, or coordinates such as "rank=5 cor=0.5".
  std::vector<std::string> problems;
  std::optional<double> time_limit;
  std::optional<Shard> shard;
  /// The number of shards to submit to Slurm, and more options for sbatch, as shell text.
  std::optional<Index> slurm;
  std::vector<std::string> sbatch;
  /// The folder of data sets. By default, LACUNA_DATA.
  std::filesystem::path data;
  /// The folder that holds the shipped experiments/. By default, shipped_folder().
  std::filesystem::path shipped;
  /// Checks the configs and describes the work, but does none.
  bool dry_run = false;

  /// For algorithms that are not Lacuna's own: text that changes when their code does, by name.
  /// By default it is the running program's checksum.
  std::map<std::string, std::string> fingerprints;
  /// Their language, unless it is C++.
  std::string language;
  /// Whether each of their trials runs in a copy of this process, so that a crash or a hang fails it alone.
  bool isolate = false;
  /// Asked on the calling thread several times a second. True stops the run and keeps the finished trials.
  std::function<bool()> cancelled;
};

}  // namespace lacuna
