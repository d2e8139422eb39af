#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct zip;  // NOLINT(readability-identifier-naming): libzip's own name

namespace lacuna::io {

/// A zip archive in memory, which must outlive it. Throws InputError if it is damaged.
class Archive {
 public:
  explicit Archive(std::string_view bytes);

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool has(const std::string& name) const;
  /// The member's first `limit` bytes.
  [[nodiscard]] std::string read(const std::string& name, std::size_t limit = std::string::npos) const;

 private:
  std::size_t size_;
  std::shared_ptr<zip> archive_;
};

/// Writes the members, by name and uncompressed, to a new file.
void write_archive(const std::filesystem::path& path, const std::map<std::string, std::string>& members);

}  // namespace lacuna::io
