#include <fmt/format.h>
#include <unistd.h>

#include <lacuna/complete/progress.hpp>

namespace lacuna {

FitProgress::FitProgress(bool quiet) : quiet_(quiet), terminal_(::isatty(STDERR_FILENO) != 0) {}

void FitProgress::say(const std::string& line) {
  erase();
  if (!quiet_) fmt::print(stderr, "{}\n", line);
}

void FitProgress::show(const Iteration& iteration) {
  const auto now = std::chrono::steady_clock::now();
  if (quiet_ || now < due_) return;
  due_ = now + std::chrono::milliseconds(terminal_ ? 100 : 2000);
  erase();
  fmt::print(stderr, "  iteration {}, change {:.2e}, {:.1f} s{}", iteration.number, iteration.change,
             iteration.seconds, terminal_ ? "; Ctrl-C keeps the estimate so far" : "\n");
  in_place_ = terminal_;
}

void FitProgress::erase() {
  if (in_place_) std::fputs("\r\033[K", stderr);
  in_place_ = false;
}

}  // namespace lacuna
