#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <exception>
#include <lacuna/core/error.hpp>
#include <lacuna/io/coordinates.hpp>
#include <lacuna/io/text.hpp>

namespace lacuna::io {
namespace {

/// A code fence counts too, since small files are pasted from documents.
bool starts_comment(char letter) { return letter == '#' || letter == '%' || letter == '`'; }

/// Walks through the words of lines.
class WordCursor {
 public:
  /// `part` lies in the header's text.
  WordCursor(const HeaderLines& header, std::string_view part)
      : text_(header.text()),
        at_(part.data()),
        end_(part.data() + part.size()),
        separator_(header.separator()) {}

  /// Moves to the next word, over blank lines and comments. False at the end.
  bool find_word() {
    while (at_line_end()) {
      at_ = std::find_if(at_, end_, is_line_end);
      if (at_ == end_) return false;
      ++at_;
    }
    return true;
  }

  bool at_line_end() {
    while (at_ < end_ && is_space(*at_)) ++at_;
    return at_ == end_ || is_line_end(*at_) || (starts_comment(*at_) && !rest().starts_with("#N/A"));
  }

  std::string_view word() {
    const char* start = at_;
    while (!ends_word(at_)) ++at_;
    return {start, at_};
  }

  std::int32_t index() {
    Index value = 0;
    const char* end = at_;
    while (end < end_ && is_digit(*end) && value <= kMaxModeLength) value = value * 10 + (*end++ - '0');
    if (ends_word(end) && value <= kMaxModeLength) {
      at_ = end;
      return static_cast<std::int32_t>(value);
    }
    // NumPy's savetxt writes indices as 1.000e+00.
    const std::string_view text = word();
    const double number = parse_number(text).value_or(-1);
    if (!(number >= 0 && number <= kMaxModeLength) || number != std::floor(number)) {
      fail(fmt::format("{} is no index; indices are whole numbers up to {}, with spaces between them",
                       excerpt(text), kMaxModeLength));
    }
    return static_cast<std::int32_t>(number);
  }

  double value(const std::vector<std::string>& missing) {
    double number = 0;
    const auto [end, error] = std::from_chars(at_, end_, number);
    if (error == std::errc{} && ends_word(end)) {
      at_ = end;
      return number;
    }
    std::string text(word());
    if (is_missing_word(text) || std::ranges::find(missing, text) != missing.end()) return kMissing;
    if (text.find(',') != std::string::npos)
      fail(excerpt(text) + " has a comma; this format takes a decimal point only");
    // Fortran writes 1.5D+03.
    std::string usual = lowered(text);
    std::ranges::replace(usual, 'd', 'e');
    const std::optional<double> parsed = parse_number(usual);
    if (!parsed) fail(excerpt(text) + " is not a number");
    return *parsed;
  }

  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }
  [[nodiscard]] Index line() const { return line_of(text_, at_); }
  [[noreturn]] void fail(const std::string& message) const {
    throw InputError(fmt::format("line {}: {}", line(), message));
  }

 private:
  [[nodiscard]] bool is_space(char letter) const {
    return letter == ' ' || letter == '\t' || letter == separator_;
  }
  [[nodiscard]] bool ends_word(const char* place) const {
    return place == end_ || is_space(*place) || is_line_end(*place);
  }

  std::string_view text_;
  const char* at_;
  const char* end_;
  char separator_;
};

/// Whole lines that one thread reads.
struct Chunk {
  std::string_view text;
  std::vector<std::int32_t> indices;
  std::vector<double> values;
  std::array<std::int32_t, kMaxOrder> largest{};
  bool has_zero = false;
  std::exception_ptr error;
};

std::vector<Chunk> split_into_chunks(std::string_view text) {
  constexpr std::size_t kChunkBytes = std::size_t{4} << 20;
  std::vector<Chunk> chunks;
  while (!text.empty()) {
    chunks.push_back({.text = text.substr(0, text.find_first_of("\r\n", kChunkBytes))});
    text.remove_prefix(chunks.back().text.size());
  }
  return chunks;
}

void read_chunk(const HeaderLines& header, const Listing& listing, const ReadOptions& options, Chunk& chunk) {
  WordCursor cursor(header, chunk.text);
  const auto refuse_line = [&](std::string_view amount) {
    cursor.fail(fmt::format("too {} numbers; each line has {} indices{}", amount, listing.order,
                            listing.values > 0 ? " and a value" : ""));
  };
  const auto lines = std::ranges::count(chunk.text, '\n') + 1;
  chunk.values.reserve(lines);
  chunk.indices.reserve(lines * listing.order);
  while (cursor.find_word()) {
    for (Index mode = 0; mode < listing.order; ++mode) {
      if (cursor.at_line_end()) refuse_line("few");
      const std::int32_t index = cursor.index();
      if (!listing.shape.empty() && (index < 1 || index > listing.shape[mode])) {
        cursor.fail(fmt::format("the index {} is outside 1 to {}", index, listing.shape[mode]));
      }
      chunk.indices.push_back(index);
      chunk.largest[mode] = std::max(chunk.largest[mode], index);
      chunk.has_zero |= index == 0;
    }
    if (listing.values > 0 && cursor.at_line_end()) refuse_line("few");
    chunk.values.push_back(listing.values > 0 ? cursor.value(options.missing) : 1);
    if (!cursor.at_line_end()) refuse_line("many");
  }
}

/// The lines that list an entry.
std::string lines_with(const HeaderLines& header, const std::vector<Index>& indices, Index first) {
  std::vector<std::string> lines;
  for (WordCursor cursor(header, header.rest()); lines.size() < 2 && cursor.find_word();) {
    bool same = true;
    for (const Index index : indices) same &= !cursor.at_line_end() && cursor.index() == index + first;
    if (same) lines.push_back(fmt::format("line {}", cursor.line()));
    while (!cursor.at_line_end()) cursor.word();
  }
  return join(lines, " and ");
}

void check_promise(double promised, std::size_t held, std::string_view what) {
  if (promised == static_cast<double>(held)) return;
  throw InputError(fmt::format("the header promises {} {}, but the file holds {}", promised, what, held));
}

void flush_lines(std::ostream& out, std::string& lines, std::size_t beyond) {
  if (lines.size() <= beyond) return;
  out << lines;
  lines.clear();
}

constexpr std::size_t kLineBuffer = 1 << 16;

}  // namespace

HeaderLines::HeaderLines(std::string_view text)
    : text_(text), rest_(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0)) {}

std::vector<std::string_view> HeaderLines::peek() {
  WordCursor cursor(*this, rest_);
  cursor.find_word();
  rest_ = cursor.rest();
  std::vector<std::string_view> words;
  while (!cursor.at_line_end()) words.push_back(cursor.word());
  return words;
}

void HeaderLines::adopt_separator() {
  separator_ = ' ';
  const std::vector<std::string_view> words = peek();
  if (words.empty()) return;
  if (const auto mark = words[0].find_first_of(",;"); mark != std::string_view::npos)
    separator_ = words[0][mark];
}

void HeaderLines::skip() { rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size())); }

std::vector<double> HeaderLines::numbers(std::size_t count, std::string_view meaning) {
  std::vector<double> numbers;
  for (const std::string_view word : peek()) numbers.push_back(parse_number(word).value_or(-1));
  const auto whole = [](double number) { return number >= 0 && number == std::floor(number); };
  if (numbers.size() != count || !std::ranges::all_of(numbers, whole))
    fail(fmt::format("expected {}", meaning));
  skip();
  return numbers;
}

void HeaderLines::fail(const std::string& message) const { WordCursor(*this, rest_).fail(message); }

Content parse_entries(const HeaderLines& header, const Listing& listing, const ReadOptions& options,
                      const ListContext& context) {
  std::vector<Chunk> chunks = split_into_chunks(header.rest());
#pragma omp parallel for schedule(dynamic) num_threads(options.threads) if (chunks.size() > 1)
  for (Chunk& chunk : chunks) {
    try {
      read_chunk(header, listing, options, chunk);
      if (context.done_with) context.done_with(chunk.text);
    } catch (...) {
      chunk.error = std::current_exception();
    }
  }
  std::size_t count = 0;
  Index first = listing.shape.empty() ? context.first_index : 1;
  std::vector<double> lengths(listing.order, 0);
  for (const Chunk& chunk : chunks) {
    if (chunk.error) std::rethrow_exception(chunk.error);
    count += chunk.values.size();
    if (chunk.has_zero) first = 0;
    for (Index mode = 0; mode < listing.order; ++mode)
      lengths[mode] = std::max<double>(lengths[mode], chunk.largest[mode]);
  }
  if (listing.promised) check_promise(*listing.promised, count, "entries");
  for (double& length : lengths) length += static_cast<double>(1 - first);

  Content content{.form = {.modes = numbered_modes(listing.order, first),
                           .listed = true,
                           .states_shape = !listing.shape.empty(),
                           .first_index = first}};
  if (first == 0) content.notes.emplace_back("Indices count from 0.");
  auto& [shape, offsets, values] = content.entries;
  shape = listing.shape.empty() ? shape_from_lengths(lengths) : listing.shape;
  offsets.reserve(count);
  values.reserve(count);
  for (Chunk& chunk : chunks) {
    for (auto indices = chunk.indices.begin(); indices != chunk.indices.end(); indices += listing.order) {
      Index offset = 0;
      for (Index mode = listing.order - 1; mode >= 0; --mode)
        offset = offset * shape[mode] + indices[mode] - first;
      offsets.push_back(offset);
    }
    values.insert(values.end(), chunk.values.begin(), chunk.values.end());
    chunk = {};
  }
  content.place = [header, first, lengths = content.entries.shape](Index offset) {
    return lines_with(header, indices_of(lengths, offset), first);
  };
  return content;
}

std::vector<double> parse_values(const HeaderLines& header, double count, const ReadOptions& options) {
  std::vector<double> values;
  values.reserve(static_cast<std::size_t>(std::min(count, static_cast<double>(header.rest().size()) / 2)));
  for (WordCursor cursor(header, header.rest()); cursor.find_word();)
    values.push_back(cursor.value(options.missing));
  check_promise(count, values.size(), "numbers");
  return values;
}

void write_entry_lines(std::ostream& out, const Entries& entries, Index first, char separator) {
  std::string lines;
  for (std::size_t i = 0; i < entries.offsets.size(); ++i) {
    Index offset = entries.offsets[i];
    for (const Index length : entries.shape) {
      lines.append(std::to_string(offset % length + first)) += separator;
      offset /= length;
    }
    append_number(lines, entries.values[i]);
    flush_lines(out, lines += '\n', kLineBuffer);
  }
  flush_lines(out, lines, 0);
}

void write_value_lines(std::ostream& out, std::span<const double> values) {
  std::string lines;
  for (const double value : values) {
    append_number(lines, value);
    flush_lines(out, lines += '\n', kLineBuffer);
  }
  flush_lines(out, lines, 0);
}

}  // namespace lacuna::io
