#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/io/content.hpp>

namespace lacuna::io {

std::size_t choose_variable(const std::vector<Variable>& variables, const std::string& wanted) {
  if (variables.empty()) throw InputError("holds no numeric array");
  std::vector<std::string> names;
  std::vector<std::string> candidates;
  std::size_t chosen = 0;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const auto& [name, shape, sparse] = variables[i];
    if (name == wanted) return i;
    names.push_back(name);
    if (std::ranges::count_if(shape, [](Index length) { return length > 1; }) < 2) continue;
    candidates.push_back(fmt::format("{} ({})", name, shape_text(shape)));
    chosen = i;
  }
  if (!wanted.empty()) throw InputError(unknown_name_message("variable", wanted, names));
  if (candidates.size() == 1 || variables.size() == 1) return chosen;
  throw InputError(
      fmt::format("holds several arrays: {}. Choose one with --variable, or for a mask with --mask-variable",
                  join(candidates.empty() ? names : candidates)));
}

Entries entries_from_indices(Shape shape, const std::vector<std::span<const double>>& indices,
                             std::span<const double> values, Index first) {
  if (indices.size() != shape.size()) throw InputError("the sparse array's indices do not suit its shape");
  Entries entries{.offsets = std::vector<Index>(values.size()), .values = {values.begin(), values.end()}};
  for (Index mode = std::ssize(shape) - 1; mode >= 0; --mode) {
    if (indices[mode].size() != values.size()) {
      throw InputError(
          fmt::format("the sparse array has {} indices for {} values", indices[mode].size(), values.size()));
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double index = indices[mode][i] - static_cast<double>(first);
      if (!(index >= 0 && index < static_cast<double>(shape[mode]))) {
        throw InputError(fmt::format("entry {} lies outside the shape {}", i + 1, shape_text(shape)));
      }
      entries.offsets[i] = entries.offsets[i] * shape[mode] + static_cast<Index>(index);
    }
  }
  entries.shape = std::move(shape);
  return entries;
}

std::vector<double> expand_starts(std::span<const double> starts, Index entries) {
  std::vector<double> lines;
  for (std::size_t line = 1; line < starts.size(); ++line) {
    if (!(starts[line] >= static_cast<double>(lines.size()) &&
          starts[line] <= static_cast<double>(entries))) {
      throw InputError("the sparse matrix's index pointers are damaged");
    }
    lines.resize(static_cast<std::size_t>(starts[line]), static_cast<double>(line - 1));
  }
  return lines;
}

Shape shape_from_lengths(std::span<const double> lengths) {
  Shape shape;
  for (const double length : lengths) {
    if (!(length >= 1 && length <= kMaxModeLength) || length != std::floor(length)) {
      throw InputError(fmt::format("{} is no length of a mode; each is a whole number from 1 to {}", length,
                                   kMaxModeLength));
    }
    shape.push_back(static_cast<Index>(length));
  }
  check_shape(shape);
  return shape;
}

}  // namespace lacuna::io
