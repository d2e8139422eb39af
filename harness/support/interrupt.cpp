#include <atomic>
#include <ctime>
#include <lacuna/support/interrupt.hpp>

namespace lacuna {

namespace {

/// When the first signal came, in seconds, or 0.
std::atomic<double> first_signal = 0;

void note_signal(int number) {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  const double now = static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  // Tools such as `timeout` signal both the process and its group, which is one request and not two.
  if (first_signal == 0) {
    first_signal = now;
  } else if (now - first_signal > 1) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

InterruptGuard::InterruptGuard() {
  struct sigaction action{};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, &previous_interrupt_);
  ::sigaction(SIGTERM, &action, &previous_terminate_);
}

InterruptGuard::~InterruptGuard() {
  ::sigaction(SIGINT, &previous_interrupt_, nullptr);
  ::sigaction(SIGTERM, &previous_terminate_, nullptr);
  first_signal = 0;
}

bool interrupted() { return first_signal != 0; }

}  // namespace lacuna
