#pragma once

#include <lacuna/core/estimate.hpp>
#include <lacuna/records/trial.hpp>
#include <stdexcept>

namespace lacuna {

/// One solve, by a method of the registry or by a command.
struct Attempt {
  Estimate estimate;
  /// An external may give reasons that the library does not know.
  std::string stop_reason;
  double cpu_seconds = 0;
  double startup_seconds = kAbsent;
};

/// A solver crashed, hung or gave a bad answer.
struct SolveFailure : std::runtime_error {
  SolveFailure(const std::string& message, std::string printed, bool hung = false)
      : std::runtime_error(message), standard_error(std::move(printed)), timed_out(hung) {}

  std::string standard_error;
  bool timed_out;
};

}  // namespace lacuna
