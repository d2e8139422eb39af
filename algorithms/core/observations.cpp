#include <algorithm>
#include <bit>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/core/observations.hpp>
#include <numeric>

namespace lacuna {
namespace {

std::string entry_text(const Shape& shape, Index offset) {
  std::vector<std::string> indices;
  for (const Index index : indices_of(shape, offset)) indices.push_back(std::to_string(index));
  return "entry (" + join(indices) + "), counting from 0,";
}

/// A radix sort, which takes a fifth of a comparison sort's time on millions of entries.
void sort_by_offset(std::vector<Index>& offsets, std::vector<double>& values, Index bound) {
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(bound)));
  const int passes = (bits + 11) / 12;
  const int digit_bits = (bits + passes - 1) / passes;
  const Index mask = (Index{1} << digit_bits) - 1;
  std::vector<Index> next_offsets(offsets.size());
  std::vector<double> next_values(values.size());
  for (int shift = 0; shift < bits; shift += digit_bits) {
    std::vector<Index> starts(mask + 1, 0);
    for (const Index offset : offsets) ++starts[(offset >> shift) & mask];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), Index{0});
    for (std::size_t k = 0; k < offsets.size(); ++k) {
      const Index place = starts[(offsets[k] >> shift) & mask]++;
      next_offsets[place] = offsets[k];
      next_values[place] = values[k];
    }
    offsets.swap(next_offsets);
    values.swap(next_values);
  }
}

}  // namespace

Observations::Observations(Shape shape, std::vector<Index> offsets, std::vector<double> values)
    : shape_(std::move(shape)) {
  check_shape(shape_);
  const Index bound = entry_count(shape_);
  if (offsets.size() != values.size()) throw InputError("observations need one value for each position");
  for (const Index offset : offsets) {
    if (offset < 0 || offset >= bound) {
      throw InputError("offset " + std::to_string(offset) + " is outside shape " + shape_text(shape_));
    }
  }
  if (!std::ranges::is_sorted(offsets)) sort_by_offset(offsets, values, bound);
  if (const auto twice = std::ranges::adjacent_find(offsets); twice != offsets.end()) {
    throw InputError(entry_text(shape_, *twice) + " is given twice");
  }
  offsets_ = std::make_shared<const std::vector<Index>>(std::move(offsets));
  adopt(std::move(values));
}

void Observations::adopt(std::vector<double> values) {
  if (values.size() != offsets_->size()) throw InputError("observations need one value for each position");
  double largest = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (!std::isfinite(values[k])) {
      throw InputError(entry_text(shape_, (*offsets_)[k]) + " is " + number_text(values[k]) +
                       "; observed values must be finite");
    }
    largest = std::max(largest, std::abs(values[k]));
  }
  // Scaling by a power of two is exact, and keeps the squares of extreme values in range.
  const double unit = std::isnormal(largest) ? std::ldexp(1.0, -std::ilogb(largest)) : 1;
  double energy = 0;
  for (const double value : values) energy += (value * unit) * (value * unit);
  norm_ = std::sqrt(energy) / unit;
  values_ = std::make_shared<const std::vector<double>>(std::move(values));
}

Observations Observations::from_dense(const Tensor& tensor) {
  const auto count = std::ranges::count_if(tensor.values(), [](double value) { return !std::isnan(value); });
  // One spare slot lets the loop write without a branch, which random gaps would defeat.
  std::vector<Index> offsets(count + 1);
  std::vector<double> values(count + 1);
  for (Index offset = 0, k = 0; offset < tensor.size(); ++offset) {
    offsets[k] = offset;
    values[k] = tensor[offset];
    k += static_cast<Index>(!std::isnan(tensor[offset]));
  }
  offsets.pop_back();
  values.pop_back();
  return {tensor.shape(), std::move(offsets), std::move(values)};
}

double Observations::sampling_ratio() const {
  return static_cast<double>(count()) / static_cast<double>(entry_count(shape_));
}

double Observations::rms() const {
  return count() == 0 ? 0 : norm_ / std::sqrt(static_cast<double>(count()));
}

double Observations::mean() const {
  return count() == 0 ? 0 : std::reduce(values_->begin(), values_->end()) / static_cast<double>(count());
}

std::vector<std::int32_t> Observations::indices(Index mode) const {
  const ModeSplit split(shape_, mode);
  std::vector<std::int32_t> result(offsets_->size());
  // The offsets ascend, so a division is needed only where a run of one index, or a first-mode fibre, ends.
  const Index run = split.before == 1 ? split.length : split.before;
  Index end = 0;
  Index row = 0;
  std::ranges::transform(*offsets_, result.begin(), [&](Index offset) {
    if (offset >= end) {
      end = (offset / run + 1) * run;
      row = split.row(offset);
    }
    return static_cast<std::int32_t>(split.before == 1 ? offset - (end - run) : row);
  });
  return result;
}

Observations Observations::with_values(std::vector<double> values) const {
  Observations result = *this;
  result.adopt(std::move(values));
  return result;
}

Observations Observations::scaled(double factor) const {
  std::vector<double> values = *values_;
  for (double& value : values) value *= factor;
  return with_values(std::move(values));
}

Observations Observations::select(const std::vector<bool>& flags, bool wanted) const {
  const auto selected = std::count(flags.begin(), flags.end(), wanted);
  std::vector<Index> offsets;
  std::vector<double> values;
  offsets.reserve(selected);
  values.reserve(selected);
  for (Index k = 0; k < count(); ++k) {
    if (flags[k] != wanted) continue;
    offsets.push_back((*offsets_)[k]);
    values.push_back((*values_)[k]);
  }
  return {shape_, std::move(offsets), std::move(values)};
}

Observations Observations::unfolded(Index mode) const {
  const ModeSplit split(shape_, mode);
  const Shape shape = {split.length, split.columns()};
  if (split.before == 1) {
    check_shape(shape);
    Observations result = *this;
    result.shape_ = shape;
    return result;
  }
  std::vector<Index> offsets = *offsets_;
  for (Index& offset : offsets) offset = split.row(offset) + split.length * split.column(offset);
  return {shape, std::move(offsets), *values_};
}

Tensor Observations::dense(double missing) const {
  Tensor tensor(shape_, missing);
  put_into(tensor);
  return tensor;
}

void Observations::put_into(Tensor& tensor) const {
  const std::span<const Index> where = offsets();
  const std::span<const double> what = values();
  for (std::size_t k = 0; k < where.size(); ++k) tensor[where[k]] = what[k];
}

}  // namespace lacuna
