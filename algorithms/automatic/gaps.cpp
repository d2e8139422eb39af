#include <algorithm>
#include <cmath>
#include <lacuna/automatic/gaps.hpp>

namespace lacuna {
namespace {

constexpr Index kProbes = 500;
// In sparser data nearly every entry lies in a long run of gaps, and a map of the entries is too large.
constexpr double kSparsestMapped = 0.02;
// A box of gaps is no accident if its chance among scattered gaps is under exp(-kSurprise).
constexpr double kSurprise = 9;
constexpr double kNoticeableClustering = 0.05;
constexpr double kStrongClustering = 0.5;

enum class Cell : std::uint8_t { kGap, kObserved, kInEmptySlice };

class GapMap {
 public:
  explicit GapMap(const Observations& data) : shape_(data.shape()), cells_(entry_count(shape_), Cell::kGap) {
    for (const Index offset : data.offsets()) cells_[offset] = Cell::kObserved;
    mark_empty_slices(data);
    gaps_ = std::ranges::count(cells_, Cell::kGap);
    rate_ = static_cast<double>(gaps_) / static_cast<double>(gaps_ + data.count());
    for (Index mode = 0; mode < data.order(); ++mode) clustering_.push_back(clustering(mode));
  }

  [[nodiscard]] bool clustered() const { return std::ranges::max(clustering_) > kNoticeableClustering; }

  [[nodiscard]] std::vector<Index> draw_gaps(Random& random) const {
    const std::vector<Index> ranks = random.subset(gaps_, std::min(gaps_, kProbes));
    std::vector<Index> drawn;
    for (Index offset = 0, rank = 0; drawn.size() < ranks.size(); ++offset) {
      if (cells_[offset] == Cell::kGap && rank++ == ranks[drawn.size()]) drawn.push_back(offset);
    }
    return drawn;
  }

  /// Grows a box of gaps around one gap, first along the mode with the longest run.
  [[nodiscard]] Box box_around(Index offset) const {
    const Box point{indices_of(shape_, offset), Shape(shape_.size(), 1)};
    std::vector<std::pair<Index, Index>> runs;
    for (Index mode = 0; mode < std::ssize(shape_); ++mode) {
      if (clustering_[mode] > kNoticeableClustering)
        runs.emplace_back(-grown(point, mode).extent[mode], mode);
    }
    std::ranges::sort(runs);
    Box box = point;
    for (const auto& run : runs) box = grown(box, run.second);
    return box;
  }

  [[nodiscard]] bool is_block(const Box& box) const {
    const auto volume = static_cast<double>(entry_count(box.extent));
    return volume > 1 &&
           (std::ranges::max(clustering_) > kStrongClustering || -volume * std::log(rate_) > kSurprise);
  }

 private:
  void mark_empty_slices(const Observations& data) {
    const auto counts = slice_counts(data);
    for (Index mode = 0; mode < data.order(); ++mode) {
      const ModeSplit split(shape_, mode);
      for (Index row = 0; row < split.length; ++row) {
        if (counts[mode][row] > 0) continue;
        for (Index column = 0; column < split.columns(); ++column) {
          cells_[split.offset(row, column)] = Cell::kInEmptySlice;
        }
      }
    }
  }

  /// How much likelier than chance a gap is followed by a gap along the mode: 0 for chance, 1 for always.
  [[nodiscard]] double clustering(Index mode) const {
    const ModeSplit split(shape_, mode);
    const Index slab = split.before * split.length;
    Index continued = 0;
    Index ended = 0;
    for (Index start = 0; start < std::ssize(cells_); start += slab) {
      for (Index offset = start; offset < start + slab - split.before; ++offset) {
        const bool gap = cells_[offset] == Cell::kGap;
        continued += static_cast<Index>(gap & (cells_[offset + split.before] == Cell::kGap));
        ended += static_cast<Index>(gap & (cells_[offset + split.before] == Cell::kObserved));
      }
    }
    const auto pairs = static_cast<double>(continued + ended);
    const double excess = static_cast<double>(continued) - pairs * rate_;
    return excess > 3 * std::sqrt(pairs * rate_ * (1 - rate_)) ? excess / (pairs * (1 - rate_)) : 0;
  }

  [[nodiscard]] Box grown(Box box, Index mode) const {
    const std::vector<Index> face = box.offsets(shape_);
    const Index stride = ModeSplit(shape_, mode).before;
    const auto is_clear = [&](Index row) {
      const Index shift = (row - box.corner[mode]) * stride;
      return row >= 0 && row < shape_[mode] &&
             std::ranges::none_of(
                 face, [&](Index offset) { return cells_[offset + shift] == Cell::kObserved; });
    };
    Index low = box.corner[mode];
    Index high = low + 1;
    while (is_clear(low - 1)) --low;
    while (is_clear(high)) ++high;
    box.corner[mode] = low;
    box.extent[mode] = high - low;
    return box;
  }

  Shape shape_;
  std::vector<Cell> cells_;
  Index gaps_ = 0;
  double rate_ = 0;
  std::vector<double> clustering_;
};

}  // namespace

std::vector<Index> Box::offsets(const Shape& shape) const {
  std::vector<Index> result{offset_of(shape, corner)};
  result.reserve(entry_count(extent));
  Index stride = 1;
  for (std::size_t mode = 0; mode < shape.size(); stride *= shape[mode++]) {
    const Index face = std::ssize(result);
    for (Index k = face; k < face * extent[mode]; ++k) result.push_back(result[k - face] + stride);
  }
  return result;
}

GapPattern gap_pattern(const Observations& data, Random& random) {
  GapPattern pattern;
  if (data.sampling_ratio() < kSparsestMapped) return pattern;
  const GapMap map(data);
  if (!map.clustered()) return pattern;
  const std::vector<Index> probes = map.draw_gaps(random);
  for (const Index offset : probes) {
    const Box box = map.box_around(offset);
    if (map.is_block(box)) pattern.blocks.push_back(box.extent);
  }
  pattern.block_share = static_cast<double>(pattern.blocks.size()) / static_cast<double>(probes.size());
  return pattern;
}

std::vector<std::vector<Index>> slice_counts(const Observations& data) {
  std::vector<std::vector<Index>> counts;
  for (Index mode = 0; mode < data.order(); ++mode) {
    auto& mode_counts = counts.emplace_back(data.shape()[mode], 0);
    for (const auto row : data.indices(mode)) ++mode_counts[row];
  }
  return counts;
}

}  // namespace lacuna
