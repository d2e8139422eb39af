#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <lacuna/core/error.hpp>
#include <lacuna/io/array_file.hpp>
#include <lacuna/problems/file.hpp>
#include <lacuna/support/hash.hpp>
#include <numeric>
#include <sstream>

namespace lacuna {

namespace fs = std::filesystem;

namespace {

Parameter optional_field(std::string name, ParameterType type, std::string help, Range range = {}) {
  return {
      .name = std::move(name), .type = type, .help = std::move(help), .when_absent = "none", .range = range};
}

std::string text_field(const Settings& fields, std::string_view name) {
  return fields.has(name) ? value_text(fields.values().find(name)->second) : "";
}

ReadOptions read_options_of(const Settings& fields) {
  const auto yes_or_no = [&](std::string_view name) {
    return !fields.has(name) ? "" : fields.flag(name) ? "yes" : "no";
  };
  ReadOptions options;
  options.variable = text_field(fields, "variable");
  if (fields.has("missing")) options.missing = {text_field(fields, "missing")};
  options.header = yes_or_no("header");
  options.row_labels = yes_or_no("row_labels");
  options.decimal = text_field(fields, "decimal");
  std::istringstream keys(text_field(fields, "key_columns"));
  for (std::string key; std::getline(keys, key, ',');) options.axes.push_back(key);
  options.value = text_field(fields, "value");
  options.time = text_field(fields, "time");
  options.time_format = text_field(fields, "time_format");
  options.period = text_field(fields, "period");
  options.step = text_field(fields, "step");
  return options;
}

/// Mode k of the result is mode axes[k] of the file, from start[k] for lengths[k] entries.
struct Window {
  std::vector<Index> axes;
  std::vector<Index> start;
  Shape lengths;
};

Window window_of(const Settings& fields, const Shape& shape) {
  const Index order = std::ssize(shape);
  std::vector<Index> modes(order);
  std::iota(modes.begin(), modes.end(), 0);
  Window window = {
      .axes = fields.has("axes") ? fields.integers("axes", order) : modes,
      .start = fields.has("crop_start") ? fields.integers("crop_start", order) : Shape(order, 0)};
  if (!std::ranges::is_permutation(window.axes, modes)) {
    throw InputError(
        fmt::format("axes is {}; it must hold each of 0 to {} once", value_text(window.axes), order - 1));
  }
  for (Index mode = 0; mode < order; ++mode) {
    const Index room = shape[window.axes[mode]] - window.start[mode];
    window.lengths.push_back(fields.has("crop") ? fields.integers("crop", order)[mode] : room);
    if (room < 1 || window.lengths[mode] > room) {
      throw InputError(fmt::format("the crop passes the end of mode {}, whose length is {}", mode,
                                   shape[window.axes[mode]]));
    }
  }
  return window;
}

Observations seen_through(const Window& window, const Observations& entries) {
  constexpr Index kOutside = -1;
  std::vector<Index> moved(entries.count(), 0);
  Index stride = 1;
  for (Index mode = 0; mode < entries.order(); ++mode) {
    const auto indices = entries.indices(window.axes[mode]);
    for (Index entry = 0; entry < entries.count(); ++entry) {
      const Index index = indices[entry] - window.start[mode];
      const bool inside = moved[entry] != kOutside && index >= 0 && index < window.lengths[mode];
      moved[entry] = inside ? moved[entry] + index * stride : kOutside;
    }
    stride *= window.lengths[mode];
  }
  std::vector<double> values;
  for (Index entry = 0; entry < entries.count(); ++entry) {
    if (moved[entry] != kOutside) values.push_back(entries.values()[entry]);
  }
  std::erase(moved, kOutside);
  return {window.lengths, std::move(moved), std::move(values)};
}

std::string where_to_get(const std::string& source) {
  return source.empty() ? "" : ". Get it from " + source;
}

}  // namespace

std::vector<Parameter> file_fields() {
  using enum ParameterType;
  Parameter decimal = optional_field("decimal", kText, "A table's decimal mark");
  decimal.choices = {"point", "comma"};
  return {{.name = "path", .type = kText, .help = "The file, beside the config or under --data"},
          optional_field("variable", kText, "Which array of a MAT or NPZ file"),
          optional_field("missing", kReal, "A value that means no reading"),
          optional_field("axes", kIntegers, "A permutation of the modes", Range::at_least(0)),
          optional_field("crop", kIntegers, "Lengths to keep", Range::at_least(1)),
          optional_field("crop_start", kIntegers, "Where the crop starts", Range::at_least(0)),
          optional_field("checksum", kText, "The file's XXH64, as xxhsum prints it"),
          optional_field("source", kText, "Where to get the file"),
          optional_field("credit", kText, "Whom to credit for the data"),
          optional_field("peak", kReal, "The peak value for PSNR", Range::above(0)),
          optional_field("header", kFlag, "Whether a table's first row names its columns"),
          optional_field("row_labels", kFlag, "Whether a table's first column labels its rows"),
          decimal,
          optional_field("key_columns", kText, "A long table's key columns, with commas between them"),
          optional_field("value", kText, "A long table's value column"),
          optional_field("time", kText, "The column of timestamps"),
          optional_field("time_format", kText, "Their format, as strptime takes it"),
          optional_field("period", kText, "The cycle by which time is folded, such as 1d"),
          optional_field("step", kText, "The spacing of the time grid, such as 15min")};
}

fs::path ProblemFiles::locate(const std::string& path, const std::string& source) const {
  std::vector<std::string> tried;
  for (const fs::path& folder : folders_) {
    const fs::path candidate = (folder / path).lexically_normal();
    if (fs::exists(folder / path)) return folder / path;
    if (std::ranges::find(tried, candidate.string()) == tried.end()) tried.push_back(candidate);
  }
  throw InputError(fmt::format("no file at {}{}. Name the folder of data sets with --data or LACUNA_DATA",
                               join(tried, " or "), where_to_get(source)));
}

const ProblemFiles::Array& ProblemFiles::array(const Settings& fields) {
  std::string key;
  for (const Parameter& field : file_fields()) key += text_field(fields, field.name) + '\n';
  if (const auto found = arrays_.find(key); found != arrays_.end()) return found->second;

  const std::string source = text_field(fields, "source");
  const fs::path path = locate(fields.text("path"), source);
  const std::string checksum = hash_file(path);
  if (fields.has("checksum") && ::strcasecmp(fields.text("checksum").c_str(), checksum.c_str()) != 0) {
    throw InputError(fmt::format("{} has the checksum {}, not {}: it is another file{}", path.string(),
                                 checksum, fields.text("checksum"), where_to_get(source)));
  }
  Observations entries = read_observations(path, read_options_of(fields));
  if (fields.has("axes") || fields.has("crop") || fields.has("crop_start")) {
    entries = seen_through(window_of(fields, entries.shape()), entries);
  }
  return arrays_.emplace(key, Array{std::move(entries), checksum}).first->second;
}

}  // namespace lacuna
