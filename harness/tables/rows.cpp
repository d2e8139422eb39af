#include <algorithm>
#include <lacuna/tables/rows.hpp>

namespace lacuna::tables {

std::string shown(std::string_view field) {
  const std::string_view cell = cell_of(field);
  if (!io::trimmed(field).starts_with('"')) return std::string(cell);
  std::string text;
  for (std::size_t i = 0; i < cell.size(); i += cell.substr(i).starts_with("\"\"") ? 2 : 1) text += cell[i];
  return text;
}

std::string field_of(std::string_view cell, char separator) {
  const auto special = [&](char letter) {
    return letter == separator || letter == '"' || io::is_line_end(letter);
  };
  if (std::ranges::none_of(cell, special)) return std::string(cell);
  std::string field = "\"";
  for (const char letter : cell) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

RowReader::RowReader(std::string_view text, char separator, std::size_t start)
    : text_(text), separator_(separator), next_(start) {
  for (const unsigned char letter : {separator, '\n', '\r'}) ends_field_[letter] = true;
  if (separator == kSpaces) ends_field_['\t'] = true;
}

bool RowReader::next() {
  if (next_ >= text_.size()) return false;
  read_at(next_);
  return true;
}

void RowReader::read_at(std::size_t start, Index most) {
  const char* const end = text_.data() + text_.size();
  const char* at = text_.data() + start;
  fields_.clear();
  open_quote_ = false;
  for (;; ++at) {
    if (separator_ == kSpaces) {
      while (at < end && (*at == ' ' || *at == '\t')) ++at;
      if (!fields_.empty() && (at == end || io::is_line_end(*at))) break;
    }
    const char* const field = at;
    if (at < end && (*at == '"' || *at == ' ')) at = skip_quotes(at);
    while (at < end && !ends_field_[static_cast<unsigned char>(*at)]) ++at;
    fields_.emplace_back(field, at - field);
    if (--most == 0 || at == end || io::is_line_end(*at)) break;
  }
  start_ = start;
  end_ = at - text_.data();
  // Python's csv module ends lines with CR CR LF on Windows unless it is told not to.
  const std::string_view rest(at, end);
  next_ = end_ + (rest.starts_with("\r\r\n") ? 3 : rest.starts_with("\r\n") ? 2 : rest.empty() ? 0 : 1);
}

const char* RowReader::skip_quotes(const char* field) {
  const char* const end = text_.data() + text_.size();
  const auto past_spaces = [&](const char* at) {
    return std::find_if(at, end, [](char letter) { return letter != ' '; });
  };
  const char* const open = past_spaces(field);
  if (open == end || *open != '"') return open;
  const char* close = std::find(open + 1, end, '"');
  while (end - close > 1 && close[1] == '"') close = std::find(close + 2, end, '"');
  if (close != end) {
    const char* const after = separator_ == kSpaces ? close + 1 : past_spaces(close + 1);
    // A stray quote must not swallow the rows up to the next one.
    if (after == end || ends_field_[static_cast<unsigned char>(*after)] ||
        std::none_of(open, close, io::is_line_end)) {
      return close + 1;
    }
  }
  open_quote_ = true;
  return open;
}

Index RowReader::filled() const {
  return std::ranges::count_if(fields_, [](std::string_view field) { return !cell_of(field).empty(); });
}

std::string with_separator(std::string_view text, char from, char to) {
  std::string converted(text.starts_with(io::kByteOrderMark) ? io::kByteOrderMark : "");
  for (RowReader row(text, from, converted.size()); row.next();) {
    if (row.line() == std::string("sep=") + from) continue;
    for (const std::string_view field : row.fields()) {
      converted.append(io::trimmed(field).starts_with('"') ? field : field_of(field, to)) += to;
    }
    converted.pop_back();
    converted += text.substr(row.start(), row.next_start() - row.start()).substr(row.line().size());
  }
  return converted;
}

}  // namespace lacuna::tables
