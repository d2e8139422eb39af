#include <algorithm>
#include <cmath>
#include <lacuna/automatic/gaps.hpp>
#include <lacuna/automatic/holdout.hpp>
#include <numeric>

namespace lacuna {
namespace {

// A score that rests on fewer blocks says more about where they fell than about the fit.
constexpr double kFewestBlocks = 8;
// Draws miss when they land on gaps or on slices that can spare nothing.
constexpr Index kDrawsPerEntry = 50;

/// The entries chosen so far, and how many more each slice can spare.
class Selection {
 public:
  explicit Selection(const Observations& data)
      : data_(data), spare_(slice_counts(data)), held_(data.count()), in_block_(data.count()) {
    for (auto& counts : spare_) {
      for (Index& count : counts) count /= 2;
    }
  }

  [[nodiscard]] Index count() const { return count_; }

  /// Returns whether it could be spared.
  bool take(Index entry, bool in_block) {
    if (held_[entry]) return false;
    const std::vector<Index> rows = indices_of(data_.shape(), data_.offsets()[entry]);
    for (Index mode = 0; mode < data_.order(); ++mode) {
      if (spare_[mode][rows[mode]] == 0) return false;
    }
    for (Index mode = 0; mode < data_.order(); ++mode) --spare_[mode][rows[mode]];
    held_[entry] = true;
    in_block_[entry] = in_block;
    ++count_;
    return true;
  }

  void take(const Box& box) {
    const auto offsets = data_.offsets();
    for (const Index offset : box.offsets(data_.shape())) {
      const auto found = std::ranges::lower_bound(offsets, offset);
      if (found != offsets.end() && *found == offset) take(found - offsets.begin(), true);
    }
  }

  [[nodiscard]] Holdout split() const {
    Holdout result{data_.select(held_, false), data_.select(held_, true), {}};
    for (Index entry = 0; entry < data_.count(); ++entry) {
      if (held_[entry]) result.in_block.push_back(in_block_[entry]);
    }
    return result;
  }

 private:
  const Observations& data_;
  std::vector<std::vector<Index>> spare_;
  std::vector<bool> held_;
  std::vector<bool> in_block_;
  Index count_ = 0;
};

/// Halves the longest sides until the block holds at most `limit` entries. Whole fibres stay whole.
Shape cut_down(Shape extent, const Shape& shape, double limit) {
  while (static_cast<double>(entry_count(extent)) > limit) {
    Index* longest = nullptr;
    for (std::size_t mode = 0; mode < shape.size(); ++mode) {
      if (extent[mode] < shape[mode] && extent[mode] > (longest ? *longest : 1)) longest = &extent[mode];
    }
    if (longest == nullptr) break;
    *longest = (*longest + 1) / 2;
  }
  return extent;
}

void take_blocks(const Observations& data, std::vector<Shape> blocks, Index wanted, Random& random,
                 Selection& selection) {
  const Shape& shape = data.shape();
  // Drawing a block in inverse proportion to its volume gives each probed gap an equal say.
  std::vector<double> odds;
  for (Shape& extent : blocks) {
    extent = cut_down(extent, shape, static_cast<double>(wanted) / kFewestBlocks / data.sampling_ratio());
    odds.push_back(1 / static_cast<double>(entry_count(extent)));
  }
  std::partial_sum(odds.begin(), odds.end(), odds.begin());
  for (Index visited = 0; selection.count() < wanted && visited < kDrawsPerEntry * wanted;) {
    Box box{{}, blocks[std::ranges::lower_bound(odds, random.uniform() * odds.back()) - odds.begin()]};
    for (Index mode = 0; mode < data.order(); ++mode) {
      box.corner.push_back(random.below(shape[mode] - box.extent[mode] + 1));
    }
    selection.take(box);
    visited += entry_count(box.extent);
  }
}

}  // namespace

Holdout hold_out(const Observations& data, double share, std::uint64_t seed, std::vector<bool>* used) {
  Random random(derive_seed(seed, "holdout"));
  const GapPattern pattern = gap_pattern(data, random);
  const double wanted = std::ceil(share * static_cast<double>(data.count()));
  Selection selection(data);
  take_blocks(data, pattern.blocks, std::llround(wanted * pattern.block_share), random, selection);
  const auto total = static_cast<Index>(wanted);
  for (Index draw = 0; selection.count() < total && draw < kDrawsPerEntry * total; ++draw) {
    const Index entry = random.below(data.count());
    if (used != nullptr && (*used)[entry]) continue;
    if (selection.take(entry, false) && used != nullptr) (*used)[entry] = true;
  }
  return selection.split();
}

}  // namespace lacuna
