#include <fmt/format.h>

#include <algorithm>
#include <lacuna/complete/diagnosis.hpp>
#include <lacuna/core/error.hpp>
#include <numeric>

namespace lacuna {
namespace {

class DisjointSets {
 public:
  explicit DisjointSets(Index count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  Index root(Index member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  /// A set's root is its least member. Returns the root that is one no longer, or -1.
  Index unite(Index one, Index other) {
    one = root(one);
    other = root(other);
    parents_[std::max(one, other)] = std::min(one, other);
    return one == other ? -1 : std::max(one, other);
  }

 private:
  std::vector<Index> parents_;
};

/// Unites the slices that meet in each observation. Those of a mode are numbered from its place in `starts`.
void link_slices(const Observations& data, const std::vector<Index>& starts, DisjointSets& sets,
                 std::vector<char>& seen) {
  const Shape& shape = data.shape();
  std::size_t first = 0;
  while (first + 1 < shape.size() && shape[first] == 1) ++first;
  // The later entries of a fibre along that mode link only its own slices, which are soon all linked.
  Index apart = shape[first];
  const auto link = [&](Index slice, Index anchor) {
    seen[slice] = 1;
    const Index absorbed = sets.unite(anchor, slice);
    if (absorbed >= 0 && absorbed < starts[first + 1]) --apart;
  };
  Index fibre_end = 0;
  Index anchor = 0;
  for (const Index offset : data.offsets()) {
    if (offset < fibre_end) {
      if (apart > 1) link(starts[first + 1] - (fibre_end - offset), anchor);
      continue;
    }
    fibre_end = (offset / shape[first] + 1) * shape[first];
    anchor = starts[first] + offset % shape[first];
    Index rest = offset;
    for (std::size_t mode = first; mode < shape.size(); rest /= shape[mode++]) {
      if (shape[mode] > 1) link(starts[mode] + rest % shape[mode], anchor);
    }
  }
}

/// The first few labels, and how many more there are.
std::string some_labels(const ModeNames& names, const std::vector<Index>& indices) {
  constexpr Index kShown = 10;
  std::vector<std::string> labels;
  for (Index i = 0; i < std::min(kShown, std::ssize(indices)); ++i) labels.push_back(names.label(indices[i]));
  std::string text = join(labels);
  if (std::ssize(indices) > kShown) text += fmt::format(" and {} more", std::ssize(indices) - kShown);
  return names.labels.empty() ? fmt::format("{} (counted from {})", text, names.first) : text;
}

/// An extreme value that recurs far from all the others, as -999 does where it stands for "no reading".
std::optional<double> likely_marker(std::span<const double> values) {
  constexpr double kFar = 3;
  if (values.empty()) return std::nullopt;
  double least = values[0];
  double most = values[0];
  for (const double value : values) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  double low = most;
  double high = least;
  for (const double value : values) {
    low = std::min(low, value > least ? value : most);
    high = std::max(high, value < most ? value : least);
  }
  if (!(low < high)) return std::nullopt;
  if (low - least > kFar * (most - low) && std::ranges::count(values, least) > 1) return least;
  if (most - high > kFar * (high - least) && std::ranges::count(values, most) > 1) return most;
  return std::nullopt;
}

}  // namespace

Reach Reach::of(const Observations& data) {
  const Shape& shape = data.shape();
  std::vector<Index> starts(shape.size() + 1, 0);
  std::partial_sum(shape.begin(), shape.end(), starts.begin() + 1);
  DisjointSets sets(starts.back());
  std::vector<char> seen(starts.back(), 0);
  link_slices(data, starts, sets, seen);
  // In a vector no observation links two slices, yet its observed entries are not cut off from each other.
  const bool vector = std::ranges::count(shape, 1) + 1 >= std::ssize(shape);
  std::vector<std::int32_t> numbers(starts.back(), kEmpty);
  std::int32_t count = 0;
  Reach reach;
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    auto& groups = reach.groups.emplace_back(shape[mode], shape[mode] == 1 ? 0 : kEmpty);
    for (Index index = 0; index < shape[mode]; ++index) {
      if (seen[starts[mode] + index] == 0) continue;
      std::int32_t& number = numbers[vector ? 0 : sets.root(starts[mode] + index)];
      if (number == kEmpty) number = count++;
      groups[index] = number;
    }
  }
  return reach;
}

bool Reach::covers(Index offset) const {
  std::int32_t shared = kEmpty;
  for (const auto& slices : groups) {
    if (slices.size() == 1) continue;
    const std::int32_t group = slices[offset % std::ssize(slices)];
    if (group == kEmpty || (shared != kEmpty && group != shared)) return false;
    shared = group;
    offset /= std::ssize(slices);
  }
  return true;
}

bool Reach::covers_all() const {
  return std::ranges::all_of(
      groups, [](const auto& slices) { return std::ranges::count(slices, 0) == std::ssize(slices); });
}

Index Reach::group_count() const {
  Index count = 0;
  for (const auto& slices : groups) count = std::max<Index>(count, std::ranges::max(slices) + 1);
  return count;
}

std::vector<Index> Reach::empty_slices(Index mode) const {
  std::vector<Index> empty;
  for (Index index = 0; index < std::ssize(groups[mode]); ++index) {
    if (groups[mode][index] == kEmpty) empty.push_back(index);
  }
  return empty;
}

Diagnosis::Diagnosis(const Observations& data)
    : shape(data.shape()),
      observed(data.count()),
      reach(Reach::of(data)),
      marker(likely_marker(data.values())) {}

std::string Diagnosis::overview(const std::vector<ModeNames>& modes) const {
  std::vector<std::string> names;
  for (const ModeNames& mode : modes) names.push_back(mode.name);
  const Index entries = entry_count(shape);
  const double share = 100 * static_cast<double>(entries - observed) / static_cast<double>(entries);
  return fmt::format("Shape {}{}: {} of {} entries are missing ({:.{}g}%).", shape_text(shape),
                     names[0].starts_with("mode ") ? "" : " (" + join(names, " x ") + ")", entries - observed,
                     entries, share, share > 99 ? 6 : 3);
}

std::vector<std::string> Diagnosis::concerns(const std::vector<ModeNames>& modes) const {
  std::vector<std::string> lines;
  if (observed == entry_count(shape)) {
    lines.emplace_back(
        "Nothing is missing. Zero counts as data: if a value marks the gaps, name it, as in --missing 0.");
  }
  if (marker) {
    lines.push_back(
        fmt::format("The value {0} recurs far from all others, and is taken as data. If it marks gaps, add "
                    "--missing {0}.",
                    *marker));
  }
  for (Index mode = 0; mode < std::ssize(shape); ++mode) {
    const std::vector<Index> empty = reach.empty_slices(mode);
    if (empty.empty()) continue;
    lines.push_back(fmt::format("{} empty {}, with no observation, along {}: {}.", empty.size(),
                                empty.size() == 1 ? "slice" : "slices", modes[mode].name,
                                some_labels(modes[mode], empty)));
  }
  if (reach.group_count() > 1) {
    const auto mode = std::ranges::find_if(shape, [](Index length) { return length > 1; }) - shape.begin();
    std::vector<Index> second;
    for (Index index = 0; index < shape[mode]; ++index) {
      if (reach.groups[mode][index] == 1) second.push_back(index);
    }
    lines.push_back(
        fmt::format("The observations form {} disconnected groups, and say nothing of the entries between "
                    "them. The second has {} {}.",
                    reach.group_count(), modes[mode].name, some_labels(modes[mode], second)));
  }
  return lines;
}

}  // namespace lacuna
