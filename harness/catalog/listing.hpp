#pragma once

#include <lacuna/core/registry.hpp>
#include <string>

namespace lacuna {

enum class ListingFormat { kText, kJson, kMarkdown };

/// What `lacuna list` prints: every algorithm, or the one named. Throws InputError for an unknown name.
std::string listing(const Registry& registry, const std::string& name, ListingFormat format);

}  // namespace lacuna
