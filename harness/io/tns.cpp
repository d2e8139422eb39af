#include <fmt/format.h>

#include <algorithm>
#include <lacuna/core/error.hpp>
#include <lacuna/io/coordinates.hpp>
#include <lacuna/io/npy.hpp>
#include <lacuna/io/text.hpp>

namespace lacuna::io {
namespace {

bool is_toolbox_kind(std::string_view word) {
  return word == "sptensor" || word == "tensor" || word == "matrix" || word == "ktensor";
}

/// The Tensor Toolbox's form: the kind, the order, the lengths, and for `sptensor` the number of entries.
Content parse_toolbox(HeaderLines& header, const std::string& kind, const ReadOptions& options,
                      const ListContext& context) {
  if (kind == "ktensor") header.fail("a ktensor is a fitted model, and has no gaps");
  header.skip();
  const double order = std::min<double>(header.numbers(1, "the number of modes")[0], kMaxOrder + 1);
  const Shape shape =
      shape_from_lengths(header.numbers(static_cast<std::size_t>(order), "the length of each mode"));
  Content content;
  if (kind == "sptensor") {
    const double count = header.numbers(1, "the number of entries")[0];
    content = parse_entries(header, {.order = std::ssize(shape), .shape = shape, .promised = count}, options,
                            context);
  } else {
    const std::vector<double> values = parse_values(header, static_cast<double>(entry_count(shape)), options);
    // A tensor is listed with its first index fastest, but a matrix row by row.
    content.dense =
        convert_numbers(reinterpret_cast<const char*>(values.data()), shape, {.row_major = kind == "matrix"});
    content.form.modes = numbered_modes(std::ssize(shape), 1);
  }
  content.form.toolbox = true;
  return content;
}

/// Passes over a title and the names of the columns: the first lines, as long as they hold no number.
void skip_names(HeaderLines& header) {
  for (;; header.skip()) {
    header.adopt_separator();
    const std::vector<std::string_view> words = header.peek();
    if (words.empty()) throw InputError("lists no entries");
    if (std::ranges::any_of(words, [](std::string_view word) { return parse_number(word).has_value(); }))
      return;
    if (words.size() == 1 && is_toolbox_kind(lowered(words[0]))) return;
  }
}

void write_toolbox_header(std::ostream& out, std::string_view kind, const Shape& shape) {
  std::vector<std::string> lengths;
  for (const Index length : shape) lengths.push_back(std::to_string(length));
  out << fmt::format("{}\n{}\n{}\n", kind, shape.size(), join(lengths, " "));
}

}  // namespace

Content parse_tns(std::string_view text, const ReadOptions& options, const ListContext& context) {
  HeaderLines header(text);
  skip_names(header);
  const std::vector<std::string_view> words = header.peek();
  const std::string kind = lowered(words[0]);
  if (is_toolbox_kind(kind)) return parse_toolbox(header, kind, options, context);
  // A list of wanted entries may leave out the values.
  const Index values = words.size() == context.wanted_in.size() ? 0 : 1;
  const Index order = std::ssize(words) - values;
  if (order < 2 || order > kMaxOrder || !parse_number(words[0])) {
    header.fail(fmt::format(
        "expected 2 to {} indices and a value with spaces between them, or 'sptensor', 'tensor' or "
        "'matrix'; found {}",
        kMaxOrder, excerpt(words[0])));
  }
  return parse_entries(header, {.order = order, .values = values}, options, context);
}

void write_tns(std::ostream& out, const Entries& entries, const Form& form) {
  if (form.toolbox) {
    write_toolbox_header(out, "sptensor", entries.shape);
    out << std::to_string(entries.offsets.size()) << '\n';
  }
  write_entry_lines(out, entries, form.first_index);
}

void write_tns(std::ostream& out, const Tensor& tensor) {
  write_toolbox_header(out, "tensor", tensor.shape());
  write_value_lines(out, tensor.values());
}

}  // namespace lacuna::io
