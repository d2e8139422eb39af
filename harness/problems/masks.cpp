#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <lacuna/core/error.hpp>
#include <lacuna/problems/masks.hpp>

namespace lacuna {

namespace {

/// The entries, fibres or windows that a mask keeps or hides whole, as an array of their own.
struct MaskUnits {
  Shape shape;
  std::function<Index(Index offset)> unit_of;
};

MaskUnits units_of(const Settings& fields, const Shape& shape) {
  if (fields.text("mask") == "fibre") {
    Shape others = shape;
    others[fields.integer("mode")] = 1;
    return {others,
            [split = ModeSplit(shape, fields.integer("mode"))](Index at) { return split.column(at); }};
  }
  if (fields.text("mask") == "blackout") {
    const ModeSplit split(shape, 0);
    const Index window = fields.integer("window");
    return {{(split.columns() - 1) / window + 1, 1}, [=](Index at) { return split.column(at) / window; }};
  }
  return {shape, [](Index at) { return at; }};
}

Index share_of(Index count, const Settings& fields) {
  return std::llround(fields.real("observed") * static_cast<double>(count));
}

Index known_count(const Problem& problem) {
  return problem.file_entries ? problem.file_entries->count() : entry_count(problem.shape);
}

std::vector<bool> flag_subset(Index bound, Index count, Random& random) {
  std::vector<bool> flags(bound, false);
  for (const Index chosen : random.subset(bound, count)) flags[chosen] = true;
  return flags;
}

std::vector<bool> numpy_flags(const Shape& shape, std::uint32_t seed, double missing_rate) {
  // An array in C order is the column-major array of the reversed shape.
  const Tensor reversed(Shape(shape.rbegin(), shape.rend()), numpy_uniforms(seed, entry_count(shape)));
  std::vector<Index> modes;
  for (Index mode = std::ssize(shape); mode-- > 0;) modes.push_back(mode);
  const Tensor numbers = permuted(reversed, modes);
  std::vector<bool> flags;
  for (const double number : numbers.values()) flags.push_back(number > missing_rate);
  return flags;
}

}  // namespace

const std::vector<ProblemPart>& masks() {
  static const std::vector<ProblemPart> parts = [] {
    const Parameter observed = {.name = "observed",
                                .help = "The share that is kept",
                                .range = {.low = 0, .high = 1, .low_open = true}};
    const Parameter numpy_seed = {
        .name = "numpy_seed",
        .type = ParameterType::kInteger,
        .help = "Draw trial t's mask with NumPy's legacy generator, seeded with this plus t",
        .when_absent = "Lacuna's own stream",
        .range = {.low = 0, .high = 4e9}};
    return std::vector<ProblemPart>{
        {"random", {observed, numpy_seed}},
        {"fibre",
         {observed, numpy_seed,
          parameter::integer("mode", 1, {.low = 0}, "The mode along which fibres run")}},
        {"blackout",
         {observed, numpy_seed, parameter::integer("window", 6, {.low = 1}, "Time steps in a blackout")}},
        {"file",
         {{.name = "mask_path",
           .type = ParameterType::kText,
           .help = "A file that is 0 or NaN at the gaps"}}}};
  }();
  return parts;
}

void check_mask(const Problem& problem) {
  const Settings& fields = problem.fields;
  if (fields.has("mode") && fields.integer("mode") >= std::ssize(problem.shape)) {
    throw InputError(
        fmt::format("mode is {}; it must be at most {}", fields.integer("mode"), problem.shape.size() - 1));
  }
  if (expected_observations(problem) == 0) throw InputError("the mask keeps no entry");
  if (problem.file_mask || (fields.text("mask") == "random" && !fields.has("numpy_seed"))) return;
  const Index units = entry_count(units_of(fields, problem.shape).shape);
  if (units > kMaxDenseEntries)
    throw InputError("this mask may have at most 2^26 entries, fibres or windows");
  if (share_of(units, fields) == 0) {
    throw InputError(fmt::format("observed is {}, which keeps none of the {} fibres or windows",
                                 fields.real("observed"), units));
  }
}

Index expected_observations(const Problem& problem) {
  if (problem.file_mask) return std::count(problem.file_mask->begin(), problem.file_mask->end(), true);
  return share_of(known_count(problem), problem.fields);
}

std::vector<bool> draw_mask(const Problem& problem, const Observations& known, Index trial, Random& random) {
  const Settings& fields = problem.fields;
  if (problem.file_mask) return *problem.file_mask;
  if (fields.text("mask") == "random" && !fields.has("numpy_seed")) {
    return flag_subset(known.count(), expected_observations(problem), random);
  }
  const MaskUnits units = units_of(fields, problem.shape);
  const Index count = entry_count(units.shape);
  const std::vector<bool> kept =
      fields.has("numpy_seed")
          ? numpy_flags(units.shape, fields.integer("numpy_seed") + trial, 1 - fields.real("observed"))
          : flag_subset(count, share_of(count, fields), random);
  std::vector<bool> flags;
  for (const Index offset : known.offsets()) flags.push_back(kept[units.unit_of(offset)]);
  return flags;
}

std::vector<double> numpy_uniforms(std::uint32_t seed, Index count) {
  std::mt19937 engine(seed);
  std::vector<double> numbers(count);
  for (double& number : numbers) {
    const auto high = static_cast<double>(engine() >> 5);
    const auto low = static_cast<double>(engine() >> 6);
    number = (high * 0x1p26 + low) * 0x1p-53;
  }
  return numbers;
}

}  // namespace lacuna
