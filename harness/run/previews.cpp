#include <algorithm>
#include <cmath>
#include <lacuna/io/array_file.hpp>
#include <lacuna/run/previews.hpp>

namespace lacuna {

namespace {

constexpr Index kPreviewSide = 176;

double value_or(const Observations& entries, Index offset, double fallback) {
  const auto offsets = entries.offsets();
  const auto found = std::ranges::lower_bound(offsets, offset);
  return found != offsets.end() && *found == offset ? entries.values()[found - offsets.begin()] : fallback;
}

/// A picture whose pixels are entries of the tensor. Averaging would blur the gaps away.
struct PixelGrid {
  PixelGrid(const Shape& tensor, const std::vector<Index>& slices) {
    const Index stride = (std::max(tensor[0], tensor[1]) - 1) / kPreviewSide + 1;
    const Index row_stride = tensor[0] > kPreviewSide ? stride : 1;
    const Index column_stride = tensor[1] > kPreviewSide ? stride : 1;
    shape = {(tensor[0] - 1) / row_stride + 1, (tensor[1] - 1) / column_stride + 1};
    if (slices.size() > 1) shape.push_back(std::ssize(slices));
    for (const Index slice : slices) {
      for (Index column = 0; column < tensor[1]; column += column_stride) {
        for (Index row = 0; row < tensor[0]; row += row_stride) {
          offsets.push_back(row + (column + slice * tensor[1]) * tensor[0]);
        }
      }
    }
  }

  Shape shape;
  std::vector<Index> offsets;
};

}  // namespace

void write_previews(const PreviewFiles& files, const Instance& instance, const Model& model,
                    std::vector<Index> slices) {
  const Shape& shape = model.shape();
  const Index depth = entry_count(shape) / (shape[0] * shape[1]);
  if (slices.empty()) slices = depth == 3 ? std::vector<Index>{0, 1, 2} : std::vector<Index>{depth / 2};
  const PixelGrid grid(shape, slices);
  Tensor truth(grid.shape);
  Tensor observed(grid.shape);
  Tensor completed(grid.shape, model.at(grid.offsets));
  double low = kAbsent;
  double high = kAbsent;
  for (Index pixel = 0; pixel < truth.size(); ++pixel) {
    const Index offset = grid.offsets[pixel];
    truth[pixel] =
        value_or(instance.hidden_truth, offset, value_or(instance.observed_truth, offset, kAbsent));
    observed[pixel] = value_or(instance.data, offset, kAbsent);
    if (!std::isnan(observed[pixel])) completed[pixel] = observed[pixel];
    low = std::fmin(low, truth[pixel]);
    high = std::fmax(high, truth[pixel]);
  }
  const auto write = [&](const std::filesystem::path& file, Tensor& picture) {
    for (double& value : picture.values()) {
      const double level = (value - low) / (high - low);
      value = std::isnan(level) ? 0 : std::round(255 * std::clamp(level, 0.0, 1.0));
    }
    write_tensor(file, picture);
  };
  write(files.truth, truth);
  write(files.observed, observed);
  write(files.completed, completed);
}

}  // namespace lacuna
