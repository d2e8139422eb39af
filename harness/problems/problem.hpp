#pragma once

#include <lacuna/core/observations.hpp>
#include <lacuna/core/parameters.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lacuna {

/// A larger problem is never made dense.
inline constexpr Index kMaxDenseEntries = Index{1} << 26;

/// All that decides a problem's instances, but for the seed and the trial number.
struct Problem {
  /// Those of its generator and of its mask, with their defaults.
  Settings fields;
  Shape shape;
  /// The entries of a file's array.
  std::optional<Observations> file_entries;
  /// What a mask file keeps of the known entries.
  std::shared_ptr<const std::vector<bool>> file_mask;
  /// Canonical JSON of the fields that shape the data, with checksums in place of paths.
  std::string identity;
};

/// A choice for the field `generator` or `mask`, with the fields that go with it.
struct ProblemPart {
  std::string name;
  std::vector<Parameter> fields;
};

}  // namespace lacuna
