#pragma once

#include <deque>
#include <lacuna/core/algorithm.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// Algorithms by name, in the order of registration. References stay valid as more are added.
class Registry {
 public:
  /// Throws InputError if the name is taken.
  void add(Algorithm algorithm);
  [[nodiscard]] bool has(std::string_view name) const;
  /// Throws InputError, with the nearest known name, if there is none.
  [[nodiscard]] const Algorithm& get(std::string_view name) const;
  [[nodiscard]] const std::deque<Algorithm>& all() const { return algorithms_; }
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::deque<Algorithm> algorithms_;
};

/// Lacuna's own algorithms. Copy it to add yours.
const Registry& builtin_algorithms();

}  // namespace lacuna
