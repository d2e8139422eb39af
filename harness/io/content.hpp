#pragma once

#include <functional>
#include <lacuna/io/mode_names.hpp>
#include <lacuna/io/read_options.hpp>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna::io {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

/// Deflate expands by no more than this, which bounds what a compressed file can hold.
inline constexpr double kMaxInflation = 1032;

/// Listed entries, in the file's order.
struct Entries {
  Shape shape;
  std::vector<Index> offsets;
  std::vector<double> values;
};

/// A table as the user laid it out, which can be written again with other values.
class Sheet {
 public:
  virtual ~Sheet() = default;

  /// Cells whose entry is `observed` keep their text. The table keeps its own separator, unless that is a
  /// tab and `separator` is not, or the reverse.
  [[nodiscard]] virtual std::string text(const Tensor& values, const std::vector<bool>& observed,
                                         std::optional<char> separator) const = 0;
};

/// What a file says beyond its numbers, kept so that the answer comes back in the same form.
struct Form {
  /// An image's brightest level.
  [[nodiscard]] double white() const { return (1 << bit_depth) - 1; }

  std::vector<ModeNames> modes;
  /// The mode whose slices are likeliest to be sensors.
  Index sensor_mode = 0;
  /// The array's name in a MAT or NPZ file.
  std::string variable = "data";
  /// Whether that file holds anything else.
  bool holds_more = false;
  /// Whether the file lists entries one by one.
  bool listed = false;
  /// Whether a .tns file has the Tensor Toolbox's header. Without one it states no shape.
  bool toolbox = false;
  bool states_shape = true;
  Index first_index = 1;
  /// Of an image, or else 0.
  int bit_depth = 0;
  /// The PNG chunks that say how an image is shown, such as its colour profile.
  std::string image_chunks;
  /// Whether the last two modes are the slot and the cycle of folded time.
  bool series = false;
  std::shared_ptr<const Sheet> sheet;
};

/// What a parser found: `entries` if the form is listed, or else `dense`.
struct Content {
  [[nodiscard]] const Shape& shape() const { return form.listed ? entries.shape : dense.shape(); }

  Tensor dense;
  Entries entries;
  Form form;
  /// How the file was understood, for the user.
  std::vector<std::string> notes;
  /// Where a text file has an entry, such as "line 4 and line 9". It reads the parser's bytes.
  std::function<std::string(Index offset)> place;
};

/// What the parser of a list of entries is told beyond the user's options.
struct ListContext {
  /// For a list of wanted entries, which may leave out the values: the data's shape.
  Shape wanted_in;
  /// Where indices start in a list that states no shape and has no index 0.
  Index first_index = 1;
  /// Called, from any thread, with each large piece of the text once it is read.
  std::function<void(std::string_view)> done_with;
};

// The parsers. They throw InputError with the place and the cause; the caller adds the file's name.
Content parse_npy(std::string_view bytes);
Content parse_npz(std::string_view bytes, const std::string& variable);
Content parse_png(std::string_view bytes);
Content parse_mtx(std::string_view text, const ReadOptions& options, const ListContext& context = {});
Content parse_tns(std::string_view text, const ReadOptions& options, const ListContext& context = {});
Content parse_table(std::string_view text, const ReadOptions& options);

/// An array in a file that may hold several.
struct Variable {
  std::string name;
  Shape shape;
  bool sparse = false;
};

/// The place in `variables` of the one called `wanted`, or without a name of the only matrix or tensor.
std::size_t choose_variable(const std::vector<Variable>& variables, const std::string& wanted);

/// Entries from their indices, `indices[mode][entry]`, which count from `first`. Checks them all.
Entries entries_from_indices(Shape shape, const std::vector<std::span<const double>>& indices,
                             std::span<const double> values, Index first);

/// For each entry of a compressed sparse matrix, the row or column that `starts` puts it in.
std::vector<double> expand_starts(std::span<const double> starts, Index entries);

/// A shape from lengths that a file stores as numbers. Checks them.
Shape shape_from_lengths(std::span<const double> lengths);

}  // namespace lacuna::io
