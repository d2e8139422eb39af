#pragma once

#include <chrono>
#include <lacuna/core/observer.hpp>
#include <string>

namespace lacuna {

/// Shows a completion's progress on standard error: in place on a terminal, and elsewhere as a line every
/// few seconds.
class FitProgress {
 public:
  explicit FitProgress(bool quiet);
  ~FitProgress() { erase(); }
  FitProgress(const FitProgress&) = delete;
  FitProgress& operator=(const FitProgress&) = delete;

  void say(const std::string& line);
  void show(const Iteration& iteration);
  /// Takes the line that is shown in place off the terminal.
  void erase();

 private:
  bool quiet_;
  bool terminal_;
  bool in_place_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace lacuna
