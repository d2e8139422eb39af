#include <fmt/format.h>

#include <algorithm>
#include <lacuna/core/error.hpp>
#include <lacuna/io/coordinates.hpp>
#include <lacuna/io/text.hpp>

namespace lacuna::io {
namespace {

struct Banner {
  bool coordinate = true;
  bool pattern = false;
  /// What the mirrored entry is multiplied by, or 0 for a general matrix.
  double mirror = 0;
};

Banner parse_banner(std::string_view text) {
  constexpr std::size_t kSearched = 4096;
  std::string line = lowered(text.substr(0, kSearched));
  const auto start = line.find("%matrixmarket");
  if (start == std::string::npos) {
    throw InputError("line 1: expected a banner such as '%%MatrixMarket matrix coordinate real general'");
  }
  line = line.substr(start, line.find_first_of("\r\n", start) - start);
  const auto says = [&](std::string_view word) { return line.find(word) != std::string::npos; };
  if (says("complex")) throw InputError("line 1: holds complex numbers; only real data can be completed");
  if (!says("coordinate") && !says("array"))
    throw InputError("line 1: the banner must say 'coordinate' or 'array'");
  Banner banner{.coordinate = says("coordinate"), .pattern = says("pattern")};
  if (says("symmetric") || says("hermitian")) banner.mirror = says("skew") ? -1 : 1;
  return banner;
}

void add_mirrored(Entries& entries, double factor) {
  const Index size = entries.shape[0];
  for (std::size_t i = 0, listed = entries.offsets.size(); i < listed; ++i) {
    const Index mirrored = entries.offsets[i] % size * size + entries.offsets[i] / size;
    if (mirrored == entries.offsets[i]) continue;
    entries.offsets.push_back(mirrored);
    entries.values.push_back(factor * entries.values[i]);
  }
}

/// An array file lists columns; a symmetric one lists the lower triangle, and a skew one omits the diagonal.
Tensor parse_array(const HeaderLines& header, const Shape& shape, double mirror, const ReadOptions& options) {
  const Index size = shape[0];
  if (mirror == 0) return {shape, parse_values(header, static_cast<double>(entry_count(shape)), options)};
  const Index skipped = mirror < 0 ? 1 : 0;
  const Index count = size * (size + 1) / 2 - skipped * size;
  const std::vector<double> values = parse_values(header, static_cast<double>(count), options);
  Tensor matrix(shape);
  auto value = values.begin();
  for (Index column = 0; column < size; ++column) {
    for (Index row = column + skipped; row < size; ++row) {
      matrix[column + row * size] = mirror * *value;
      matrix[row + column * size] = *value++;
    }
  }
  return matrix;
}

}  // namespace

Content parse_mtx(std::string_view text, const ReadOptions& options, const ListContext& context) {
  const Banner banner = parse_banner(text);
  HeaderLines header(text);
  const std::vector<double> sizes = banner.coordinate
                                        ? header.numbers(3, "the numbers of rows, columns and entries")
                                        : header.numbers(2, "the numbers of rows and columns");
  const Shape shape = shape_from_lengths(std::span(sizes).first(2));
  if (banner.mirror != 0 && shape[0] != shape[1]) {
    throw InputError("a symmetric matrix is square; this one is " + shape_text(shape));
  }
  if (!banner.coordinate) {
    return {.dense = parse_array(header, shape, banner.mirror, options),
            .form = {.modes = numbered_modes(2, 1)}};
  }
  const Listing listing{.order = 2, .values = banner.pattern ? 0 : 1, .shape = shape, .promised = sizes[2]};
  Content content = parse_entries(header, listing, options, context);
  if (banner.mirror != 0) add_mirrored(content.entries, banner.mirror);
  return content;
}

void write_mtx(std::ostream& out, const Entries& entries) {
  out << fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", entries.shape[0],
                     entries.shape[1], entries.offsets.size());
  write_entry_lines(out, entries, 1);
}

void write_mtx(std::ostream& out, const Tensor& matrix) {
  out << fmt::format("%%MatrixMarket matrix array real general\n{} {}\n", matrix.shape()[0],
                     matrix.shape()[1]);
  write_value_lines(out, matrix.values());
}

}  // namespace lacuna::io
