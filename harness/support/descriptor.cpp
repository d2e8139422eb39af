#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <lacuna/support/descriptor.hpp>
#include <system_error>
#include <utility>

namespace lacuna {

Descriptor::Descriptor(int descriptor, std::string subject)
    : descriptor_(descriptor), subject_(std::move(subject)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), subject_);
}

void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), subject_);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void Descriptor::close() {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
}

std::vector<int> open_descriptors() {
  std::vector<int> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    found.push_back(std::stoi(entry.path().filename()));
  }
  return found;
}

}  // namespace lacuna
