#pragma once

#include <lacuna/core/tensor.hpp>
#include <string>
#include <string_view>

namespace lacuna::io {

/// How an array's numbers are stored, in NumPy's terms.
struct Storage {
  /// 'f', 'i', 'u' or 'b'.
  char kind = 'f';
  std::size_t width = 8;
  /// Whether the last index runs fastest.
  bool row_major = false;
};

/// Converts numbers in the machine's byte order. Throws InputError for a type that is not real.
Tensor convert_numbers(const char* bytes, const Shape& shape, const Storage& storage);

struct NpyHeader {
  /// Such as "<f8".
  std::string type;
  bool row_major = true;
  Shape shape;
  /// Where the numbers start.
  std::size_t size = 0;
};

NpyHeader parse_npy_header(std::string_view bytes);
/// An array of any order, also 0 and 1.
Tensor parse_npy_array(std::string_view bytes);

/// What precedes a tensor's own bytes in an NPY file.
std::string npy_header(const Shape& shape);
std::string_view raw_bytes(const Tensor& tensor);

}  // namespace lacuna::io
