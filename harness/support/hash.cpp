#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <lacuna/support/files.hpp>
#include <lacuna/support/hash.hpp>

namespace lacuna {

std::uint64_t hash_number(std::string_view bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

std::string hash_text(std::string_view bytes) { return fmt::format("{:016x}", hash_number(bytes)); }

std::string hash_file(const std::filesystem::path& path) { return hash_text(read_file(path)); }

}  // namespace lacuna
