#pragma once

#include <lacuna/core/tensor.hpp>
#include <string>

namespace lacuna::io {

/// Throws InputError unless the shape is rows x columns, or that by 1 or 3 channels.
void check_image_shape(const Shape& shape);

/// The PNG file of an image with 8 or 16 bits. Values are rounded into its range, and a pixel with a NaN is
/// transparent. `chunks` are Form::image_chunks.
std::string png_bytes(const Tensor& image, int bit_depth, std::string_view chunks);

}  // namespace lacuna::io
