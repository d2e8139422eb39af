#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <lacuna/run/progress.hpp>
#include <memory>

namespace lacuna {

namespace {

std::string progress_text(const RunProgress& progress) {
  std::string text = fmt::format("{}: {} of {} trials", progress.experiment, progress.done, progress.total);
  if (!progress.seconds_left || progress.done == progress.total) return text;
  const auto left = static_cast<Index>(std::ceil(*progress.seconds_left));
  if (left < 100) return fmt::format("{}, about {} s left", text, left);
  if (left < 6000) return fmt::format("{}, about {} min left", text, (left + 30) / 60);
  return fmt::format("{}, about {:.1f} h left", text, *progress.seconds_left / 3600);
}

class Terminal {
 public:
  void show(const RunProgress& progress) {
    const auto now = std::chrono::steady_clock::now();
    const bool finished = progress.done == progress.total;
    const bool due = progress.experiment != experiment_ || now - last_ >= std::chrono::seconds(10);
    if (!redraws_ && !finished && !due) return;
    clear();
    line_open_ = redraws_ && !finished;
    fmt::print(stderr, "{}{}", progress_text(progress), line_open_ ? "" : "\n");
    experiment_ = progress.experiment;
    last_ = now;
  }

  void print(std::FILE* stream, const std::string& text) {
    clear();
    fmt::print(stream, "{}{}", text, text.ends_with('\n') ? "" : "\n");
    std::fflush(stream);
  }

 private:
  void clear() {
    if (line_open_) fmt::print(stderr, "\r\033[K");
    line_open_ = false;
  }

  bool redraws_ = ::isatty(STDERR_FILENO) != 0;
  bool line_open_ = false;
  std::string experiment_;
  std::chrono::steady_clock::time_point last_;
};

}  // namespace

RunListener terminal_listener() {
  const auto terminal = std::make_shared<Terminal>();
  return {.progress = [=](const RunProgress& progress) { terminal->show(progress); },
          .notice = [=](const std::string& text) { terminal->print(stderr, text); },
          .result = [=](const std::string& text) { terminal->print(stdout, text); }};
}

}  // namespace lacuna
