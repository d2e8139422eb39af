#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace lacuna {

/// The code behind an external command: the files that it names, and the sources beside them that those
/// load in turn.
class CommandCode {
 public:
  /// `directory` is where the command runs; empty for ours.
  CommandCode(const std::string& command, const std::filesystem::path& directory);

  [[nodiscard]] std::string fingerprint() const;
  /// "Python", "Octave", "MATLAB", "R" or "Julia" where the command shows it, and otherwise "external".
  [[nodiscard]] const std::string& language() const { return language_; }
  /// Throws std::runtime_error if a source or a program has been edited since.
  void check_unchanged() const;

 private:
  struct Mentions;
  struct Version {
    std::filesystem::file_time_type written;
    std::string hash;
  };

  void add_file(const std::filesystem::path& file);
  void add_sources_under(const std::filesystem::path& folder);
  void add_mentioned(const std::filesystem::path& folder, const Mentions& mentions);

  std::map<std::filesystem::path, Version> files_;
  std::string language_;
};

}  // namespace lacuna
