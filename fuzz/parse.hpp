#pragma once

#include <cstdint>
#include <cstdlib>
#include <lacuna/core/error.hpp>
#include <lacuna/io/content.hpp>

namespace lacuna::fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// What the rest of the program takes for granted of any parser's result.
inline void check(const io::Content& content) {
  const Index entries = entry_count(content.shape());
  require(content.form.modes.size() == content.shape().size());
  require(content.form.listed || content.dense.size() == entries);
  require(content.entries.offsets.size() == content.entries.values.size());
  for (const Index offset : content.entries.offsets) require(offset >= 0 && offset < entries);
  if (content.place && !content.entries.offsets.empty()) content.place(content.entries.offsets.back());
}

/// Runs `parse` on the bytes. InputError is the only allowed failure.
template <typename Parse>
int attempt(const std::uint8_t* data, std::size_t size, Parse parse) {
  try {
    parse(std::string_view(reinterpret_cast<const char*>(data), size));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}

}  // namespace lacuna::fuzz

/// Defines libFuzzer's entry point from statements that use `bytes`.
#define LACUNA_FUZZ(...)                                                              \
  extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) { \
    using namespace lacuna;                                                           \
    return fuzz::attempt(data, size, [](std::string_view bytes) { __VA_ARGS__; });    \
  }
