#pragma once

#include <filesystem>
#include <lacuna/problems/problem.hpp>
#include <map>

namespace lacuna {

/// The fields of the generator "file".
std::vector<Parameter> file_fields();

/// Finds and reads the files that problems name, each once.
class ProblemFiles {
 public:
  struct Array {
    Observations entries;
    std::string checksum;
  };

  /// Relative paths are tried under each folder in turn.
  explicit ProblemFiles(std::vector<std::filesystem::path> folders) : folders_(std::move(folders)) {}

  /// Throws InputError, which says where it looked and, with a `source`, where to get the file.
  [[nodiscard]] std::filesystem::path locate(const std::string& path, const std::string& source = {}) const;
  /// The array that the fields describe, permuted and cropped. Throws InputError.
  const Array& array(const Settings& fields);

 private:
  std::vector<std::filesystem::path> folders_;
  std::map<std::string, Array> arrays_;
};

}  // namespace lacuna
