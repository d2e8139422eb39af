#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <lacuna/core/error.hpp>
#include <lacuna/io/memory.hpp>
#include <limits>
#include <optional>
#include <system_error>

namespace lacuna::io {
namespace {

/// The number after the word `key` in a file of the kernel's, or without a key its first number.
std::optional<double> kernel_figure(const std::filesystem::path& file, std::string_view key = {}) {
  std::ifstream in(file);
  for (std::string word; word != key && in >> word;) continue;
  double figure = 0;
  return in >> figure ? std::optional(figure) : std::nullopt;
}

/// Containers and Slurm limit memory through the process's control group or one above it.
double control_group_limit() {
  double limit = std::numeric_limits<double>::infinity();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.rfind(':') + 1);; group = group.parent_path()) {
      const auto figure =
          kernel_figure(root + (group / (unified ? "memory.max" : "memory.limit_in_bytes")).string());
      limit = std::min(limit, figure.value_or(limit));
      if (!group.has_relative_path()) break;
    }
  }
  return limit;
}

std::string bytes_text(double bytes) {
  constexpr std::array kUnits = {"MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (bytes /= 1e6; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1e3;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

}  // namespace

double available_memory() {
  const auto used = [](std::string_view key) {
    return 1024 * kernel_figure("/proc/self/status", key).value_or(0);
  };
  rlimit address_space{};
  ::getrlimit(RLIMIT_AS, &address_space);
  const double machine =
      1024 *
      kernel_figure("/proc/meminfo", "MemAvailable:").value_or(std::numeric_limits<double>::infinity());
  return std::max(0.0, std::min({machine, control_group_limit() - used("RssAnon:"),
                                 static_cast<double>(address_space.rlim_cur) - used("VmSize:")}));
}

bool fits_in_memory(double bytes) {
  constexpr double kNotWorthAsking = 16e6;
  return bytes < kNotWorthAsking || bytes <= available_memory();
}

std::string memory_message(std::string_view what, double bytes) {
  return fmt::format("{} needs about {} of memory, and {} are available", what, bytes_text(bytes),
                     bytes_text(available_memory()));
}

Tensor allocate_tensor(const Shape& shape) {
  const double bytes = 8 * static_cast<double>(entry_count(shape));
  if (!fits_in_memory(bytes))
    throw InputError(memory_message("a dense array of " + shape_text(shape), bytes));
  Tensor tensor;
  tensor.resize(shape);
  // First touches of small pages would cost more than reading the file.
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  void* start = tensor.data();
  std::size_t space = tensor.values().size_bytes();
  if (std::align(kHugePage, kHugePage, start, space) != nullptr) ::madvise(start, space, MADV_HUGEPAGE);
  return tensor;
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error) throw InputError("cannot read: " + error.message());
  if (size_ == 0) throw InputError("the file is empty");
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  address_ = descriptor < 0 ? MAP_FAILED : ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  error.assign(errno, std::generic_category());
  if (descriptor >= 0) ::close(descriptor);
  if (address_ == MAP_FAILED) throw InputError("cannot read: " + error.message());
}

MappedFile::~MappedFile() { ::munmap(address_, size_); }

void MappedFile::release(std::string_view part) const {
  const auto start =
      reinterpret_cast<std::uintptr_t>(part.data()) - reinterpret_cast<std::uintptr_t>(address_);
  if (start >= size_) return;
  const std::size_t into_page = start % ::getpagesize();
  ::madvise(static_cast<char*>(address_) + start - into_page, part.size() + into_page, MADV_DONTNEED);
}

}  // namespace lacuna::io
