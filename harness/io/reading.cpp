#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/io/array_file.hpp>
#include <lacuna/io/data_file.hpp>
#include <lacuna/io/mat.hpp>
#include <lacuna/io/memory.hpp>
#include <lacuna/io/text.hpp>

namespace lacuna::io {
namespace {

namespace fs = std::filesystem;

/// A parsed file. It keeps the bytes, which the content's `place` reads.
class ParsedFile {
 public:
  ParsedFile(const fs::path& path, const ReadOptions& options, ListContext context = {}) : path_(path) {
    const Format format = format_of(path);
    try {
      file_.emplace(path);
      context.done_with = [this](std::string_view part) { file_->release(part); };
      content = parse(format, options, context);
      file_->release(file_->bytes());
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  [[noreturn]] void fail(std::string_view message) const {
    throw InputError(fmt::format("{}: {}", path_.string(), message));
  }

  [[nodiscard]] bool is_text() const {
    const Format format = format_of(path_);
    return is_table(format) || format == Format::kMtx || format == Format::kTns;
  }

  /// Such as "line 7 (row 3, column b)".
  [[nodiscard]] std::string place(Index offset) const {
    std::vector<std::string> parts;
    const std::vector<Index> indices = indices_of(content.shape(), offset);
    for (std::size_t mode = 0; mode < indices.size(); ++mode) {
      const ModeNames& names = content.form.modes[mode];
      parts.push_back((names.name.starts_with("mode ") ? "" : names.name + " ") + names.label(indices[mode]));
    }
    return fmt::format("{} ({})", content.place ? content.place(offset) : "the entry", join(parts));
  }

  Content content;

 private:
  Content parse(Format format, const ReadOptions& options, const ListContext& context) {
    std::string_view bytes = file_->bytes();
    const bool table_options =
        !(options.time + options.period + options.value).empty() || !options.axes.empty();
    if (table_options && !is_table(format))
      throw InputError("--time, --period, --axes and --value are for CSV and TSV files");
    if (format == Format::kNpy) return parse_npy(bytes);
    if (format == Format::kNpz) return parse_npz(bytes, options.variable);
    if (format == Format::kMat) return read_mat(path_, bytes, options.variable);
    if (format == Format::kPng) return parse_png(bytes);
    decoded_ = decode_utf16(bytes);
    if (decoded_) bytes = *decoded_;
    if (format == Format::kMtx) return parse_mtx(bytes, options, context);
    if (format == Format::kTns) return parse_tns(bytes, options, context);
    return parse_table(bytes, options);
  }

  fs::path path_;
  std::optional<MappedFile> file_;
  std::optional<std::string> decoded_;
};

std::span<double> values_of(Content& content) {
  return content.form.listed ? content.entries.values : content.dense.values();
}

Index offset_at(const Content& content, Index place) {
  return content.form.listed ? content.entries.offsets[place] : place;
}

void blank_missing_values(ParsedFile& file, const ReadOptions& options) {
  for (const std::string& text : options.missing) {
    const std::optional<double> number = parse_number(text);
    if (!number && !file.is_text()) file.fail(fmt::format("--missing {} is not a number", excerpt(text)));
    if (!number) continue;
    // A marker such as -999.9 or 1e20 is rounded in data that were ever held in single precision.
    const double size = std::abs(*number);
    const bool rounds = size > 1e-30 && size < 3.4028236e38 && (size > 1e16 || size != std::floor(size));
    const double single = rounds ? static_cast<float>(*number) : *number;
    for (double& value : values_of(file.content)) {
      if (value == *number || value == single) value = kMissing;
    }
  }
}

/// Whether a mask is set, by offset.
std::function<bool(Index)> mask_flags(Content mask) {
  if (!mask.form.listed) {
    // Drawing programs soften the edges of a mask, so an image is split at half its brightest level.
    double brightest = 0;
    for (const double value : mask.dense.values()) brightest = std::max(brightest, value);
    const double threshold = mask.form.bit_depth > 0 ? brightest / 2 : 0;
    return [flags = std::move(mask.dense), threshold](Index offset) {
      return std::abs(flags[offset]) > threshold;
    };
  }
  std::vector<Index> set;
  for (std::size_t i = 0; i < mask.entries.values.size(); ++i) {
    if (std::abs(mask.entries.values[i]) > 0) set.push_back(mask.entries.offsets[i]);
  }
  std::ranges::sort(set);
  return [set = std::move(set)](Index offset) { return std::ranges::binary_search(set, offset); };
}

/// Whether the mask of `options` keeps an entry of data with this shape, by offset.
std::function<bool(Index)> mask_for(const Shape& shape, Index first_index, const ReadOptions& options) {
  ReadOptions mask_options = is_table(format_of(options.mask)) ? options : ReadOptions{};
  mask_options.variable = options.mask_variable;
  mask_options.missing.clear();
  ParsedFile mask(options.mask, mask_options, {.first_index = first_index});
  Shape mask_shape = mask.content.shape();
  if (!mask.content.form.states_shape && std::ranges::equal(mask_shape, shape, std::less_equal())) {
    mask.content.entries.offsets = offsets_in(shape, mask_shape, mask.content.entries.offsets);
    mask_shape = shape;
  }
  // A mask for a grey image may have been saved in colour.
  if (mask.content.form.bit_depth > 0 && mask_shape != shape) mask_shape.resize(2);
  if (mask_shape != shape && mask_shape != Shape{shape[0], shape[1]}) {
    mask.fail(fmt::format("the mask is {}, but the data are {}", shape_text(mask.content.shape()),
                          shape_text(shape)));
  }
  return [is_set = mask_flags(std::move(mask.content)), size = entry_count(mask_shape),
          invert = options.invert_mask](Index offset) { return is_set(offset % size) != invert; };
}

void apply_mask(Content& data, const ReadOptions& options) {
  const auto keeps = mask_for(data.shape(), data.form.first_index, options);
  const std::span<double> values = values_of(data);
  Index hidden = 0;
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (keeps(offset_at(data, i))) continue;
    values[i] = kMissing;
    ++hidden;
  }
  // Programs for retouching paint the gaps white.
  if (data.form.bit_depth > 0 && !options.invert_mask && 2 * hidden > std::ssize(values)) {
    data.notes.emplace_back(
        "The mask hides over half of the image. If it is white at the gaps, add --invert-mask.");
  }
}

/// Leaves NaN at every gap, and finite numbers elsewhere.
void mark_gaps(ParsedFile& file, const ReadOptions& options) {
  blank_missing_values(file, options);
  if (!options.mask.empty()) apply_mask(file.content, options);
  const std::span<double> values = values_of(file.content);
  const auto infinite = std::ranges::find_if(values, [](double value) { return std::isinf(value); });
  if (infinite == values.end()) return;
  file.fail(fmt::format("{} is infinite. If that marks a gap, add --missing={}",
                        file.place(offset_at(file.content, infinite - values.begin())), *infinite));
}

Observations observations_of(ParsedFile& file) {
  if (!file.content.form.listed) return Observations::from_dense(file.content.dense);
  auto& [shape, offsets, values] = file.content.entries;
  std::vector<Index> listed = offsets;
  const auto refuse_repeats = [&] {
    std::ranges::sort(listed);
    const auto repeated = std::ranges::adjacent_find(listed);
    if (repeated != listed.end())
      file.fail(file.place(*repeated) + ": duplicate entry; each may be listed once");
  };
  std::size_t kept = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    offsets[kept] = offsets[i];
    values[kept++] = values[i];
  }
  if (kept < values.size()) refuse_repeats();
  offsets.resize(kept);
  values.resize(kept);
  try {
    return {shape, std::move(offsets), std::move(values)};
  } catch (const InputError& error) {
    refuse_repeats();
    file.fail(error.what());
  }
}

}  // namespace

Format format_of(const fs::path& path) {
  const std::array<std::string, 9> extensions = {".csv", ".tsv", ".txt", ".npy", ".npz",
                                                 ".mat", ".mtx", ".tns", ".png"};
  const auto* const found = std::ranges::find(extensions, lowered(path.extension().string()));
  if (found != extensions.end()) return static_cast<Format>(found - extensions.begin());
  throw InputError(
      fmt::format("{}: the extension picks the format, and must be one of {}. Save a spreadsheet as CSV and "
                  "a photo as PNG, and unpack a .gz file",
                  path.string(), join(extensions)));
}

DataFile read_data_file(const fs::path& path, const ReadOptions& options) {
  ParsedFile file(path, options);
  mark_gaps(file, options);
  return {observations_of(file), std::move(file.content.form), std::move(file.content.notes)};
}

Wanted read_wanted(const fs::path& path, const Shape& shape, const Form& form, int threads) {
  const Format format = format_of(path);
  if (format != Format::kMtx && format != Format::kTns)
    throw InputError(path.string() + ": --at takes a .tns or .mtx file");
  ParsedFile file(path, {.threads = threads}, {.wanted_in = shape, .first_index = form.first_index});
  Entries& entries = file.content.entries;
  if (!file.content.form.listed) file.fail("--at takes a list of entries, not a whole array");
  if (!form.states_shape && !file.content.form.states_shape &&
      file.content.form.first_index != form.first_index) {
    file.fail("it has an index 0, but the data's indices count from 1");
  }
  if (entries.shape.size() != shape.size()) {
    file.fail(fmt::format("its entries have {} indices, but the data are {}", entries.shape.size(),
                          shape_text(shape)));
  }
  Shape both = shape;
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    if (entries.shape[mode] <= shape[mode]) continue;
    both[mode] = form.states_shape ? shape[mode] : entries.shape[mode];
    const ModeSplit split(entries.shape, static_cast<Index>(mode));
    for (const Index offset : entries.offsets) {
      if (split.row(offset) >= both[mode])
        file.fail(file.place(offset) + " is outside the data, which are " + shape_text(shape));
    }
  }
  check_shape(both);
  if (both != entries.shape) entries.offsets = offsets_in(both, entries.shape, entries.offsets);
  entries.shape = both;
  return {std::move(entries), std::move(file.content.form)};
}

std::vector<Index> offsets_in(const Shape& target, const Shape& source, std::span<const Index> offsets) {
  std::vector<Index> moved;
  moved.reserve(offsets.size());
  std::vector<Index> indices(source.size());
  for (Index offset : offsets) {
    for (std::size_t mode = 0; mode < source.size(); offset /= source[mode++])
      indices[mode] = offset % source[mode];
    moved.push_back(offset_of(target, indices));
  }
  return moved;
}

}  // namespace lacuna::io

namespace lacuna {

Tensor read_tensor(const std::filesystem::path& path, const ReadOptions& options) {
  io::ParsedFile file(path, options);
  io::mark_gaps(file, options);
  if (!file.content.form.listed) return std::move(file.content.dense);
  Tensor tensor = io::allocate_tensor(file.content.shape());
  std::ranges::fill(tensor.values(), io::kMissing);
  io::observations_of(file).put_into(tensor);
  return tensor;
}

std::vector<bool> read_mask(const std::filesystem::path& path, const Observations& data) {
  std::vector<bool> flags(data.count());
  std::transform(data.offsets().begin(), data.offsets().end(), flags.begin(),
                 io::mask_for(data.shape(), 1, {.mask = path.string()}));
  return flags;
}

Observations read_observations(const std::filesystem::path& path, const ReadOptions& options) {
  return io::read_data_file(path, options).data;
}

}  // namespace lacuna
