#pragma once

#include <csignal>

namespace lacuna {

/// While one lives, Ctrl-C and SIGTERM only set a flag. A second Ctrl-C, over a second after the first,
/// ends the program at once.
class InterruptGuard {
 public:
  InterruptGuard();
  ~InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;

 private:
  struct sigaction previous_interrupt_{};
  struct sigaction previous_terminate_{};
};

/// Whether such a signal has come during the current guard's life.
bool interrupted();

}  // namespace lacuna
