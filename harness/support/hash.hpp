#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

// XXH64, which is the same on every machine and in every release.
namespace lacuna {

std::uint64_t hash_number(std::string_view bytes);
/// Sixteen hexadecimal digits.
std::string hash_text(std::string_view bytes);
/// What `xxhsum FILE` prints. Throws InputError if the file cannot be read.
std::string hash_file(const std::filesystem::path& path);

}  // namespace lacuna
