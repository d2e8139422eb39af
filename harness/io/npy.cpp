#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <lacuna/core/error.hpp>
#include <lacuna/io/content.hpp>
#include <lacuna/io/memory.hpp>
#include <lacuna/io/npy.hpp>
#include <lacuna/io/text.hpp>

namespace lacuna::io {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
static_assert(std::endian::native == std::endian::little);

/// IEEE 754's 16-bit number.
struct Half {
  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : kMissing;
    return bits >> 15 != 0 ? -size : size;
  }

  std::uint16_t bits;
};

template <typename Stored>
double load(const char* bytes, Index place) {
  Stored number;
  std::memcpy(&number, bytes + place * sizeof(Stored), sizeof(Stored));
  return static_cast<double>(number);
}

template <typename Stored>
void convert_as(const char* bytes, bool row_major, Tensor& tensor) {
  if (!row_major || tensor.order() < 2 || tensor.size() == 0) {
    for (Index i = 0; i < tensor.size(); ++i) tensor[i] = load<Stored>(bytes, i);
    return;
  }
  // Reads a band of rows side by side, each in its stored order, so that every write fills cache lines.
  constexpr Index kBand = 32;
  const Shape& shape = tensor.shape();
  const Index row_length = tensor.size() / shape[0];
  std::vector<Index> strides;
  for (Index mode = 0; mode < tensor.order(); ++mode) strides.push_back(ModeSplit(shape, mode).before);
  std::vector<Index> indices(shape.size(), 0);
  for (Index first = 0; first < shape[0]; first += kBand) {
    const Index last = std::min(first + kBand, shape[0]);
    Index target = 0;
    for (Index place = 0; place < row_length; ++place) {
      for (Index row = first; row < last; ++row)
        tensor[target + row] = load<Stored>(bytes, row * row_length + place);
      for (Index mode = tensor.order() - 1; mode > 0; --mode) {
        target += strides[mode];
        if (++indices[mode] < shape[mode]) break;
        target -= strides[mode] * shape[mode];
        indices[mode] = 0;
      }
    }
  }
}

template <typename... Stored>
bool convert_by_width(const char* bytes, const Storage& storage, Tensor& tensor) {
  return ((storage.width == sizeof(Stored) && (convert_as<Stored>(bytes, storage.row_major, tensor), true)) ||
          ...);
}

/// The text after "'key':" in the header's Python dictionary.
std::string_view header_value(std::string_view header, std::string_view key) {
  const auto colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) throw InputError(fmt::format("the NPY header has no '{}'", key));
  return trimmed(header.substr(colon + 1));
}

Shape header_shape(std::string_view text) {
  const auto close = text.find(')');
  if (!text.starts_with('(') || close == std::string_view::npos)
    throw InputError("the NPY header's shape is damaged");
  Shape shape;
  double entries = 1;
  for (text = trimmed(text.substr(1, close - 1)); !text.empty();) {
    Index length = -1;
    std::from_chars(text.data(), text.data() + text.size(), length);
    entries *= std::max(1.0, static_cast<double>(length));
    if (length < 0 || entries > static_cast<double>(kMaxEntries) / 16) {
      throw InputError("the NPY header's shape is damaged or promises more than a file can hold");
    }
    shape.push_back(length);
    text = trimmed(text.substr(std::min(text.find(','), text.size() - 1) + 1));
  }
  return shape;
}

Storage storage_of(const NpyHeader& header) {
  Storage storage{
      .kind = header.type.size() > 1 ? header.type[1] : '?', .width = 0, .row_major = header.row_major};
  if (storage.kind == 'O') {
    throw InputError(
        "holds an object array, which is not read because it is pickled; save it with astype(float)");
  }
  if (storage.kind == 'c') throw InputError("holds complex numbers; only real data can be completed");
  if (std::string_view("fiub").find(storage.kind) != std::string_view::npos) {
    std::from_chars(header.type.data() + 2, header.type.data() + header.type.size(), storage.width);
  }
  if (!std::has_single_bit(storage.width) || storage.width > 16) {
    throw InputError(
        fmt::format("holds the type {}; only arrays of real numbers are read", excerpt(header.type)));
  }
  return storage;
}

}  // namespace

Tensor convert_numbers(const char* bytes, const Shape& shape, const Storage& storage) {
  Tensor tensor = allocate_tensor(shape);
  bool known = false;
  if (storage.kind == 'f') {
    known = convert_by_width<double, float, Half, long double>(bytes, storage, tensor);
  } else if (storage.kind == 'i') {
    known = convert_by_width<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(bytes, storage, tensor);
  } else {
    known =
        convert_by_width<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(bytes, storage, tensor);
  }
  if (!known) throw InputError(fmt::format("there is no real type '{}{}'", storage.kind, storage.width));
  return tensor;
}

NpyHeader parse_npy_header(std::string_view bytes) {
  if (!bytes.starts_with(kNpyMagic) || bytes.size() < 12)
    throw InputError("not an NPY file: it lacks NumPy's header");
  const bool first_version = bytes[6] == 1;
  const std::size_t start = first_version ? 10 : 12;
  const auto length = static_cast<std::size_t>(first_version ? load<std::uint16_t>(bytes.data() + 8, 0)
                                                             : load<std::uint32_t>(bytes.data() + 8, 0));
  if (length > bytes.size() - start) throw InputError("the file is cut short inside its NPY header");
  const std::string_view header = bytes.substr(start, length);
  const std::string_view type = header_value(header, "descr");
  const bool structured = type.empty() || type.front() == '[';
  return {.type = std::string(structured ? "structured" : type.substr(1, type.find(type.front(), 1) - 1)),
          .row_major = !header_value(header, "fortran_order").starts_with("True"),
          .shape = header_shape(header_value(header, "shape")),
          .size = start + length};
}

Tensor parse_npy_array(std::string_view bytes) {
  const NpyHeader header = parse_npy_header(bytes);
  const Storage storage = storage_of(header);
  const std::size_t promised = entry_count(header.shape) * storage.width;
  bytes.remove_prefix(header.size);
  if (promised > bytes.size()) {
    throw InputError(fmt::format(
        "the header promises {} numbers ({} bytes), but the file holds only {} bytes; is it cut short?",
        shape_text(header.shape), promised, bytes.size()));
  }
  if (header.type.front() != '>') return convert_numbers(bytes.data(), header.shape, storage);
  std::string swapped(bytes.substr(0, promised));
  for (char* number = swapped.data(); number < swapped.data() + promised; number += storage.width) {
    std::reverse(number, number + storage.width);
  }
  return convert_numbers(swapped.data(), header.shape, storage);
}

Content parse_npy(std::string_view bytes) {
  Content content{.dense = parse_npy_array(bytes)};
  check_shape(content.dense.shape());
  content.form.modes = numbered_modes(content.dense.order(), 0);
  return content;
}

std::string npy_header(const Shape& shape) {
  std::string lengths;
  for (const Index length : shape) lengths += fmt::format("{}, ", length);
  std::string header = fmt::format("{{'descr': '<f8', 'fortran_order': True, 'shape': ({}), }}", lengths);
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPreamble = 10;
  header.append(kAlignment - 1 - (kPreamble + header.size()) % kAlignment, ' ') += '\n';
  return std::string(kNpyMagic) + '\1' + '\0' + static_cast<char>(header.size() % 256) +
         static_cast<char>(header.size() / 256) + header;
}

std::string_view raw_bytes(const Tensor& tensor) {
  return {reinterpret_cast<const char*>(tensor.data()), tensor.values().size_bytes()};
}

}  // namespace lacuna::io
