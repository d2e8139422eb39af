#pragma once

#include <filesystem>
#include <lacuna/io/content.hpp>
#include <optional>

namespace lacuna::io {

/// Reads a variable of the MAT file at `path`, whose bytes are given too.
Content read_mat(const std::filesystem::path& path, std::string_view bytes, const std::string& variable);

/// Writes a new file of version 5, or 7.3 for an array too large for that.
void write_mat(const std::filesystem::path& path, const Tensor& tensor, const std::string& variable);

/// Checks that the variables of a version 5 file hold what they promise, which matio takes on trust.
/// matio also skips objects, so if there are any, such as the Tensor Toolbox's, this returns the same file
/// with structs in their place.
std::optional<std::string> screen_mat(std::string_view bytes);

}  // namespace lacuna::io
