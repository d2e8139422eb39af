#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <fstream>
#include <lacuna/core/error.hpp>
#include <lacuna/support/files.hpp>
#include <system_error>

namespace lacuna {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) throw InputError(path.string() + ": cannot read: " + error.message());
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw InputError(path.string() + ": cannot read: " + std::generic_category().message(errno));
  }
  return bytes;
}

void write_atomically(const fs::path& path, const std::function<void(const fs::path&)>& write) {
  static std::atomic<int> serial = 0;
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  const fs::path temporary = path.parent_path() / (".partial-" + std::to_string(::getpid()) + "-" +
                                                   std::to_string(serial++) + path.extension().string());
  try {
    write(temporary);
    fs::rename(temporary, path);
  } catch (...) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw;
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  write_atomically(path, [&](const fs::path& temporary) {
    std::ofstream out(temporary, std::ios::binary);
    out.write(bytes.data(), std::ssize(bytes));
    out.close();
    if (!out) throw std::system_error(errno, std::generic_category(), path.string() + ": cannot write");
  });
}

}  // namespace lacuna
