#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Child processes. Nothing that a child starts outlives it, or outlives this program.
namespace lacuna {

struct ProcessOptions {
  /// The working directory; empty keeps ours.
  std::filesystem::path directory;
  /// Set on top of our own environment.
  std::map<std::string, std::string> environment;
  /// The child's standard input.
  std::string input;
  double time_limit = std::numeric_limits<double>::infinity();
  /// Asked several times a second; true kills the child. May be empty.
  std::function<bool()> cancelled;
};

struct ProcessResult {
  [[nodiscard]] bool succeeded() const { return exit_code == 0 && signal == 0 && !timed_out && !cancelled; }
  /// "exited with code 3", "was killed by signal 11 (Segmentation fault)", "ran past its time limit".
  [[nodiscard]] std::string ending() const;

  int exit_code = 0;  ///< 127 if the program could not be started.
  int signal = 0;
  bool timed_out = false;
  bool cancelled = false;
  std::string output;  ///< Standard output: its last 16 MB.
  std::string errors;  ///< Standard error, likewise.
  double seconds = 0;
  double cpu_seconds = 0;  ///< With its descendants'.
};

/// Runs a program, found on PATH, with no shell. For a shell, run {"/bin/sh", "-c", command}.
ProcessResult run_process(const std::vector<std::string>& arguments, const ProcessOptions& options = {});

/// Calls `body` in a copy of this process, which a crash or a hang cannot leave. What it returns is the
/// result's `output`, and all that it prints is in `errors`. It keeps our environment.
ProcessResult run_isolated(const std::function<std::string()>& body, const ProcessOptions& options = {});

/// The text as one word of a shell command.
std::string shell_quoted(std::string_view text);

}  // namespace lacuna
