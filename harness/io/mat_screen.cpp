#include <fmt/format.h>
#include <matio.h>
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <lacuna/core/error.hpp>
#include <lacuna/io/mat.hpp>
#include <lacuna/io/memory.hpp>
#include <lacuna/io/text.hpp>

namespace lacuna::io {
namespace {

constexpr std::size_t kMatHeaderSize = 128;
constexpr std::size_t kTagSize = 8;
constexpr const char* kDamagedStream = "a compressed variable is damaged";

/// A tagged piece of a version 5 file.
struct Element {
  std::uint32_t type = 0;
  std::size_t start = 0;  ///< Of its data.
  std::size_t size = 0;
  std::size_t next = 0;
};

class ElementReader {
 public:
  explicit ElementReader(bool swapped) : swapped_(swapped) {}

  [[nodiscard]] std::uint32_t word(std::string_view bytes, std::size_t at) const {
    if (at + 4 > bytes.size()) throw InputError("a variable is cut short or damaged");
    std::uint32_t value = 0;
    std::memcpy(&value, &bytes[at], 4);
    return in_order(value);
  }

  void set_word(std::string& bytes, std::size_t at, std::size_t value) const {
    const std::uint32_t stored = in_order(static_cast<std::uint32_t>(value));
    std::memcpy(&bytes[at], &stored, 4);
  }

  [[nodiscard]] Element element(std::string_view bytes, std::size_t at) const {
    const std::uint32_t tag = word(bytes, at);
    if (tag >> 16 != 0) return {tag & 0xFFFF, at + 4, tag >> 16, at + kTagSize};
    const std::size_t size = word(bytes, at + 4);
    return {tag, at + kTagSize, size, at + kTagSize + (tag == MAT_T_COMPRESSED ? size : (size + 7) / 8 * 8)};
  }

 private:
  [[nodiscard]] std::uint32_t in_order(std::uint32_t value) const {
    return swapped_ ? __builtin_bswap32(value) : value;
  }

  bool swapped_;
};

/// The first `limit` bytes of a top-level element once inflated, its tag included.
std::string plain_start(std::string_view bytes, const Element& element, std::size_t limit) {
  if (element.type != MAT_T_COMPRESSED) {
    return std::string(bytes.substr(element.start - kTagSize, std::min(limit, element.size + kTagSize)));
  }
  if (!fits_in_memory(static_cast<double>(limit)))
    throw InputError(memory_message("a variable", static_cast<double>(limit)));
  std::string plain(limit, '\0');
  uLongf size = limit;
  const int status = ::uncompress(reinterpret_cast<Bytef*>(plain.data()), &size,
                                  reinterpret_cast<const Bytef*>(bytes.data() + element.start), element.size);
  if (status == Z_DATA_ERROR) throw InputError(kDamagedStream);
  plain.resize(size);
  return plain;
}

/// Inflates a compressed element to its end, where the checksum is, which matio never reaches.
std::size_t inflated_size(std::string_view compressed) {
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(compressed.data())),
                  .avail_in = static_cast<uInt>(compressed.size())};
  std::vector<Bytef> discarded(1 << 16);
  int status = inflateInit(&stream);
  while (status == Z_OK) {
    stream.next_out = discarded.data();
    stream.avail_out = static_cast<uInt>(discarded.size());
    status = ::inflate(&stream, Z_NO_FLUSH);
  }
  ::inflateEnd(&stream);
  if (status == Z_DATA_ERROR) throw InputError(kDamagedStream);
  return stream.total_out;
}

std::size_t stored_width(std::uint32_t type) {
  if (type == MAT_T_DOUBLE || type == MAT_T_INT64 || type == MAT_T_UINT64) return 8;
  if (type == MAT_T_SINGLE || type == MAT_T_INT32 || type == MAT_T_UINT32) return 4;
  return type == MAT_T_INT16 || type == MAT_T_UINT16 ? 2 : 1;
}

/// Checks one variable, and returns it as a struct if it is an object.
std::optional<std::string> screen_variable(std::string_view bytes, const Element& stored,
                                           const ElementReader& reader) {
  constexpr std::size_t kEnoughForHeaders = 4096;
  const std::string start = plain_start(bytes, stored, kEnoughForHeaders);
  const Element matrix = reader.element(start, 0);
  if (matrix.type != MAT_T_MATRIX || matrix.size == 0) return std::nullopt;
  if (stored.type == MAT_T_COMPRESSED &&
      matrix.size > inflated_size(bytes.substr(stored.start, stored.size))) {
    throw InputError(fmt::format("a variable promises {} bytes, more than the file holds", matrix.size));
  }
  const Element flags = reader.element(start, matrix.start);
  const std::uint32_t flag_word = reader.word(start, flags.start);
  const std::uint32_t array_class = flag_word & 0xFF;
  const bool numeric = array_class >= MAT_C_DOUBLE && array_class <= MAT_C_UINT64;
  if (!numeric && array_class != MAT_C_OBJECT) return std::nullopt;

  const Element lengths = reader.element(start, flags.next);
  const Element name = reader.element(start, lengths.next);
  const Element after_name = reader.element(start, name.next);
  if (numeric) {
    double entries = 1;
    for (std::size_t at = 0; at < lengths.size; at += 4) entries *= reader.word(start, lengths.start + at);
    const std::size_t held = std::min(after_name.size, matrix.size) / stored_width(after_name.type);
    if (entries <= static_cast<double>(held)) return std::nullopt;
    throw InputError(fmt::format("the variable {} promises {} numbers, but the file holds only {}",
                                 excerpt(start.substr(name.start, name.size)), entries, held));
  }
  // An object is a struct with its class's name after its own.
  std::string variable = plain_start(bytes, stored, matrix.next);
  if (after_name.next > variable.size()) throw InputError("an object is cut short or damaged");
  variable.erase(name.next, after_name.next - name.next);
  reader.set_word(variable, 4, variable.size() - kTagSize);
  reader.set_word(variable, flags.start, flag_word - MAT_C_OBJECT + MAT_C_STRUCT);
  return variable;
}

}  // namespace

std::optional<std::string> screen_mat(std::string_view bytes) {
  if (bytes.size() < kMatHeaderSize) return std::nullopt;
  const std::string_view version = bytes.substr(kMatHeaderSize - 4, 4);
  const bool swapped = version == std::string_view("\1\0MI", 4);
  if (!swapped && version != std::string_view("\0\1IM", 4)) return std::nullopt;
  const ElementReader reader(swapped);
  std::string rewritten;
  std::size_t copied = 0;
  for (std::size_t at = kMatHeaderSize; at + kTagSize <= bytes.size();) {
    const Element stored = reader.element(bytes, at);
    if (stored.size > bytes.size() - stored.start) {
      throw InputError(fmt::format(
          "the variable at byte {} promises {} bytes, but the file holds only {}; is it cut short?", at,
          stored.size, bytes.size() - stored.start));
    }
    if (const auto variable = screen_variable(bytes, stored, reader)) {
      rewritten.append(bytes.substr(copied, at - copied)).append(*variable);
      copied = std::min(stored.next, bytes.size());
    }
    at = stored.next;
  }
  return copied == 0 ? std::nullopt : std::optional(rewritten.append(bytes.substr(copied)));
}

}  // namespace lacuna::io
