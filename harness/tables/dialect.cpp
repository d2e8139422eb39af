#include <fmt/format.h>

#include <algorithm>
#include <lacuna/tables/dialect.hpp>

namespace lacuna::tables {
namespace {

/// The bytes that the separator turns into numbers and gaps.
std::size_t separator_score(std::string_view text, std::size_t start, char separator,
                            const ReadOptions& options) {
  constexpr std::size_t kBytes = 1 << 15;
  constexpr Index kFewestRows = 8;
  constexpr Index kMostFields = 512;
  std::size_t score = 0;
  RowReader row(text, separator, start);
  for (Index rows = 0; (rows < kFewestRows || row.next_start() < start + kBytes) && row.next(); ++rows) {
    // A lone column of decimal commas looks like two columns, unless the user says otherwise.
    if ((row.width() == 1 && options.decimal != "comma") || row.line().starts_with("# ")) continue;
    for (Index column = 0; column < std::min(row.width(), kMostFields); ++column) {
      const std::string_view cell = row.cell(column);
      if (read_cell_loosely(cell, options.missing).kind != Kind::kText) score += cell.size() + 1;
    }
  }
  return score;
}

/// What the cells say of the decimal mark.
struct DecimalEvidence {
  void add(std::string_view cell, Index column) {
    if (cell.find_first_of(".,") == std::string_view::npos) {
      if (!cell.empty() && io::is_digit(cell.back()) && cell != "0") has_whole[column] = true;
      return;
    }
    const bool point = read_cell(cell, '.').has_value();
    const bool comma = read_cell(cell, ',').has_value();
    if (point != comma) ++(point ? points : commas);
    if (!point || !comma) return;
    has_doubtful[column] = true;
    if (!doubtful.empty()) return;
    doubtful = cell;
    doubtful_column = column;
  }

  /// Whether a column has both 987 and 1.234, as it would if the mark grouped thousands.
  [[nodiscard]] bool suggests_thousands() const {
    for (std::size_t column = 0; column < has_whole.size(); ++column) {
      if (has_whole[column] && has_doubtful[column]) return true;
    }
    return false;
  }

  std::vector<bool> has_whole;
  std::vector<bool> has_doubtful;
  Index points = 0;
  Index commas = 0;
  /// The first cell that is a number under either mark.
  std::string_view doubtful;
  Index doubtful_column = 0;
};

}  // namespace

char find_separator(std::string_view text, std::size_t& start, const ReadOptions& options) {
  RowReader first(text, '\n', start);
  first.next();
  const std::string_view hint = first.line().substr(first.line().starts_with('"') ? 1 : 0);
  if (hint.size() > 4 && io::lowered(hint.substr(0, 4)) == "sep=" && hint[4] != '"') {
    start = first.next_start();
    return hint[4];
  }
  char best = ',';
  std::size_t highest = 0;
  for (const char separator : {',', ';', '\t', '|', kSpaces}) {
    // Spaces also pad cells and stand within labels, so they have to win clearly.
    const std::size_t score = separator_score(text, start, separator, options);
    if (score <= (separator == kSpaces ? 2 * highest : highest)) continue;
    highest = score;
    best = separator;
  }
  return best;
}

char find_decimal(const Table& table, std::size_t start, const ReadOptions& options) {
  if (!options.decimal.empty()) return options.decimal == "comma" ? ',' : '.';
  const auto holds = [&](char letter) { return table.text.find(letter, start) != std::string::npos; };
  if (table.separator == ',' ? !holds('"') : !holds(',') && !holds('.')) return '.';
  constexpr Index kEnough = 200;
  DecimalEvidence evidence{std::vector<bool>(table.width()), std::vector<bool>(table.width())};
  for (RowReader row = table.reader(start); evidence.points + evidence.commas < kEnough && row.next();) {
    if (table.separator == ',' && row.line().find('.') == std::string_view::npos &&
        std::ranges::count(row.line(), ',') < row.width() && row.start() > start + (1 << 16)) {
      continue;
    }
    for (Index column = 0; column < std::min(row.width(), table.width()); ++column)
      evidence.add(row.cell(column), column);
  }
  if (evidence.points + evidence.commas > 0 || evidence.doubtful.empty())
    return evidence.commas > evidence.points ? ',' : '.';
  const bool point = evidence.doubtful.find('.') != std::string_view::npos;
  const bool thousands = evidence.suggests_thousands();
  if (table.separator == ',' ? point || thousands : point && !thousands) return '.';
  if (table.separator == ';' && !thousands) return ',';
  table.fail(
      evidence.doubtful, evidence.doubtful_column,
      fmt::format("the mark in {} may start the decimals or group thousands. Name the decimal mark with "
                  "--decimal point or --decimal comma",
                  io::excerpt(evidence.doubtful)));
}

}  // namespace lacuna::tables
