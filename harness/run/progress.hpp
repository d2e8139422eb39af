#pragma once

#include <functional>
#include <lacuna/core/tensor.hpp>
#include <optional>
#include <string>

namespace lacuna {

struct RunProgress {
  std::string experiment;
  Index done = 0;  ///< With the trials that were reused.
  Index total = 0;
  std::optional<double> seconds_left;
};

/// What a run tells its caller, always on the calling thread.
struct RunListener {
  std::function<void(const RunProgress&)> progress = [](const RunProgress&) {};
  /// A line about the run, such as what was reused or why a trial failed.
  std::function<void(const std::string&)> notice = [](const std::string&) {};
  /// An experiment's verdicts, or what a dry run found.
  std::function<void(const std::string&)> result = [](const std::string&) {};
};

/// Prints results to standard output, and the rest to standard error: on a terminal as one line that is
/// redrawn, and otherwise as a line now and then.
RunListener terminal_listener();

}  // namespace lacuna
