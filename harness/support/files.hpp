#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace lacuna {

/// The file's bytes. Throws InputError with the path and the cause.
std::string read_file(const std::filesystem::path& path);

/// Calls `write` with a temporary path beside `path` that has the same extension, then renames it, so
/// that a failure leaves the old file or none. Makes missing folders.
void write_atomically(const std::filesystem::path& path,
                      const std::function<void(const std::filesystem::path&)>& write);

/// Writes the bytes atomically. Throws std::system_error with the path and the cause.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace lacuna
