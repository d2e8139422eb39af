#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <lacuna/core/error.hpp>
#include <lacuna/io/content.hpp>
#include <lacuna/io/memory.hpp>
#include <lacuna/io/png.hpp>

namespace lacuna::io {
namespace {

/// libpng's handlers must not return. Unwinding through it frees as much as its own longjmp would.
[[noreturn]] void throw_png_error(png_structp /*png*/, png_const_charp message) {
  throw InputError(fmt::format("not a readable PNG image: {}", message));
}

void ignore_png_warning(png_structp /*png*/, png_const_charp /*message*/) {}

struct PngReader {
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  png_structp png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_png_error, ignore_png_warning);
  png_infop info = png_create_info_struct(png);
};

struct PngWriter {
  ~PngWriter() { png_destroy_write_struct(&png, &info); }

  png_structp png =
      png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_png_error, ignore_png_warning);
  png_infop info = png_create_info_struct(png);
};

void take_png_bytes(png_structp png, png_bytep target, std::size_t count) {
  auto& unread = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > unread.size()) throw_png_error(png, "the file is cut short");
  std::memcpy(target, unread.data(), count);
  unread.remove_prefix(count);
}

void append_png_bytes(png_structp png, png_bytep source, std::size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(source, source + count);
}

/// Samples as a PNG file holds them: row by row, pixel by pixel, high byte first.
class Raster {
 public:
  Raster(Index rows, Index columns, Index channels, int bit_depth)
      : channels_(channels), wide_(bit_depth == 16), bytes_(rows * columns * channels * bit_depth / 8) {
    for (Index row = 0; row < rows; ++row) rows_.push_back(&bytes_[bytes_.size() / rows * row]);
  }

  png_bytepp rows() { return rows_.data(); }

  [[nodiscard]] int get(Index row, Index column, Index channel) const {
    const png_byte* sample = address(row, column, channel);
    return wide_ ? sample[0] << 8 | sample[1] : sample[0];
  }

  void set(Index row, Index column, Index channel, int value) {
    png_byte* sample = address(row, column, channel);
    if (wide_) *sample++ = static_cast<png_byte>(value >> 8);
    *sample = static_cast<png_byte>(value);
  }

 private:
  [[nodiscard]] png_byte* address(Index row, Index column, Index channel) const {
    return rows_[row] + (column * channels_ + channel) * (wide_ ? 2 : 1);
  }

  Index channels_;
  bool wide_;
  std::vector<png_byte> bytes_;
  std::vector<png_bytep> rows_;
};

constexpr std::size_t kSignatureSize = 8;
/// A chunk's length, type and checksum.
constexpr std::size_t kChunkFrame = 12;
constexpr std::size_t kEndOfHeader = kSignatureSize + kChunkFrame + 13;

/// The chunks without which the same samples would be shown in other colours, at another size or turned.
std::string display_chunks(std::string_view file) {
  constexpr std::array<std::string_view, 7> kTypes = {"iCCP", "sRGB", "gAMA", "cHRM", "cICP", "pHYs", "eXIf"};
  std::string chunks;
  for (file.remove_prefix(kSignatureSize); file.size() >= kChunkFrame;) {
    const std::size_t size = kChunkFrame + png_get_uint_32(reinterpret_cast<png_const_bytep>(file.data()));
    if (size > file.size()) break;
    if (std::ranges::count(kTypes, file.substr(4, 4)) > 0) chunks += file.substr(0, size);
    file.remove_prefix(size);
  }
  return chunks;
}

}  // namespace

Content parse_png(std::string_view bytes) {
  std::string_view unread = bytes;
  const double capacity = kMaxInflation * static_cast<double>(bytes.size());
  const PngReader reader;
  png_set_read_fn(reader.png, &unread, take_png_bytes);
  png_read_info(reader.png, reader.info);
  const Index rows = png_get_image_height(reader.png, reader.info);
  const Index columns = png_get_image_width(reader.png, reader.info);
  if (static_cast<double>(rows * png_get_rowbytes(reader.png, reader.info)) > capacity) {
    throw InputError(
        fmt::format("the header promises {} x {} pixels, more than the file can hold", rows, columns));
  }
  png_set_expand(reader.png);
  png_set_interlace_handling(reader.png);
  png_read_update_info(reader.png, reader.info);
  const Index channels = png_get_channels(reader.png, reader.info);
  const Index colours = channels >= 3 ? 3 : 1;

  Content content{.dense = allocate_tensor(colours == 3 ? Shape{rows, columns, 3} : Shape{rows, columns})};
  content.form.bit_depth = png_get_bit_depth(reader.png, reader.info);
  content.form.modes = numbered_modes(2, 0);
  if (colours == 3) content.form.modes.push_back({"channel", {"red", "green", "blue"}});
  Raster raster(rows, columns, channels, content.form.bit_depth);
  png_read_image(reader.png, raster.rows());
  content.form.image_chunks = display_chunks(bytes);
  const auto opaque = static_cast<int>(content.form.white());
  Index translucent = 0;
  for (Index column = 0; column < columns; ++column) {
    for (Index row = 0; row < rows; ++row) {
      const int alpha = channels > colours ? raster.get(row, column, colours) : opaque;
      const bool gap = alpha == 0;
      translucent += static_cast<Index>(!gap && alpha < opaque);
      for (Index colour = 0; colour < colours; ++colour) {
        content.dense[row + (column + colour * columns) * rows] =
            gap ? kMissing : raster.get(row, column, colour);
      }
    }
  }
  if (translucent > 0) {
    content.notes.push_back(fmt::format(
        "{} partly transparent pixels are taken as observed, and come back opaque.", translucent));
  }
  return content;
}

void check_image_shape(const Shape& shape) {
  if (shape.size() == 2 || (shape.size() == 3 && (shape[2] == 1 || shape[2] == 3))) return;
  throw InputError(
      fmt::format("an image is rows x columns, with 1 or 3 channels; the data are {}", shape_text(shape)));
}

std::string png_bytes(const Tensor& image, int bit_depth, std::string_view chunks) {
  check_image_shape(image.shape());
  const Index rows = image.shape()[0];
  const Index columns = image.shape()[1];
  const Index colours = image.size() / (rows * columns);
  const bool gaps = std::ranges::any_of(image.values(), [](double value) { return std::isnan(value); });
  const int white = (1 << bit_depth) - 1;
  Raster raster(rows, columns, colours + (gaps ? 1 : 0), bit_depth);
  for (Index column = 0; column < columns; ++column) {
    for (Index row = 0; row < rows; ++row) {
      if (gaps) raster.set(row, column, colours, white);
      for (Index colour = 0; colour < colours; ++colour) {
        const double value = image[row + (column + colour * columns) * rows];
        if (std::isnan(value)) {
          raster.set(row, column, colours, 0);
        } else {
          raster.set(row, column, colour, static_cast<int>(std::lround(std::clamp<double>(value, 0, white))));
        }
      }
    }
  }
  std::string bytes;
  const PngWriter writer;
  png_set_write_fn(writer.png, &bytes, append_png_bytes, [](png_structp /*png*/) {});
  png_set_IHDR(writer.png, writer.info, columns, rows, bit_depth,
               (colours == 3 ? PNG_COLOR_MASK_COLOR : 0) | (gaps ? PNG_COLOR_MASK_ALPHA : 0),
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_rows(writer.png, writer.info, raster.rows());
  png_write_png(writer.png, writer.info, PNG_TRANSFORM_IDENTITY, nullptr);
  return bytes.insert(kEndOfHeader, chunks);
}

}  // namespace lacuna::io
