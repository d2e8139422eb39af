#pragma once

#include <filesystem>
#include <lacuna/core/tensor.hpp>
#include <string>
#include <string_view>

namespace lacuna::io {

/// The bytes that this process can still take: the least that the machine, its control group and its own
/// limits allow.
double available_memory();

/// Whether so many more bytes can be taken.
bool fits_in_memory(double bytes);

/// "WHAT needs about 80 GB of memory, and 12 GB are available".
std::string memory_message(std::string_view what, double bytes);

/// A tensor with unset values, on huge pages where it is large. Throws InputError if it would not fit.
Tensor allocate_tensor(const Shape& shape);

/// A file's bytes, mapped instead of copied.
class MappedFile {
 public:
  /// Throws InputError with the cause.
  explicit MappedFile(const std::filesystem::path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  [[nodiscard]] std::string_view bytes() const { return {static_cast<const char*>(address_), size_}; }
  /// Gives back the pages that hold `part`, if it lies in this file. The bytes stay readable.
  void release(std::string_view part) const;

 private:
  void* address_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace lacuna::io
