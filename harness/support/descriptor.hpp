#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// Owns a file descriptor. Failures throw std::system_error that starts with `subject`.
class Descriptor {
 public:
  /// Takes what a call such as open() returned, and throws if that was an error.
  Descriptor(int descriptor, std::string subject);
  ~Descriptor() { close(); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int get() const { return descriptor_; }
  /// Writes every byte.
  void write(std::string_view bytes) const;
  void close();

 private:
  int descriptor_;
  std::string subject_;
};

/// The descriptors that this process has open.
std::vector<int> open_descriptors();

}  // namespace lacuna
