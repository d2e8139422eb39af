#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/report/grid.hpp>
#include <lacuna/report/text.hpp>

namespace lacuna::report {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t kLongestUnbrokenEntry = 30;
/// What a page holds, with a caption and notes.
constexpr std::size_t kMostLatexRows = 36;

struct HeadingSpan {
  std::string text;
  std::size_t first = 0;
  std::size_t count = 0;
};

std::vector<HeadingSpan> spans_of(const Words& groups) {
  std::vector<HeadingSpan> spans;
  for (std::size_t column = 0; column < groups.size(); ++column) {
    if (spans.empty() || spans.back().text != groups[column]) spans.push_back({groups[column], column});
    ++spans.back().count;
  }
  return spans;
}

bool is_numeric(const Grid& grid, std::size_t column) {
  return std::ranges::any_of(grid.rows, [&](const auto& row) { return row[column].numeric; });
}

/// For formats with one row of headings.
Words flat_headings(const Grid& grid) {
  Words headings = grid.headings;
  for (std::size_t column = 0; column < grid.groups.size(); ++column) {
    if (!grid.groups[column].empty()) headings[column] = grid.groups[column] + ": " + headings[column];
  }
  return headings;
}

template <typename Items, typename Convert>
std::string joined_as(const Items& items, std::string_view separator, Convert convert) {
  Words words;
  for (const auto& item : items) words.push_back(convert(item));
  return join(words, separator);
}

std::string html_entry(const Entry& entry) {
  std::string attributes = entry.numeric ? " class=\"number\"" : "";
  if (!entry.numeric && entry.text.size() > kLongestUnbrokenEntry) attributes = " class=\"prose\"";
  if (!std::isnan(entry.number))
    attributes += fmt::format(" data-value=\"{:.8g}\"", std::clamp(entry.number, -1e308, 1e308));
  std::string text = html_text(entry.text);
  if (entry.bold) text = "<b>" + text + "</b>";
  if (!entry.tone.empty()) text = fmt::format("<span class=\"{}\">{}</span>", entry.tone, text);
  if (!entry.remark.empty()) text += "<small>" + html_text(entry.remark) + "</small>";
  return fmt::format("<td{}>{}</td>", attributes, text);
}

/// A heading of two parts takes two lines, so that columns stay narrow.
std::string latex_heading(const std::string& heading) {
  if (heading.find(", ") == std::string::npos) return latex_text(heading);
  return "\\shortstack[r]{" + replaced(latex_text(heading), ", ", ",\\\\ ") + "}";
}

std::string latex_entry(const Entry& entry) {
  const bool negative = entry.numeric && entry.text.starts_with('-');
  const std::string words = latex_text(negative ? "−" + entry.text.substr(1) : entry.text);
  return entry.bold ? "\\textbf{\\boldmath " + words + "}" : words;
}

std::string latex_head(const Grid& grid) {
  std::string text = "\\begin{tabular}{";
  for (std::size_t column = 0; column < grid.headings.size(); ++column)
    text += is_numeric(grid, column) ? 'r' : 'l';
  text += "}\n\\toprule\n";
  const std::vector<HeadingSpan> spans = spans_of(grid.groups);
  text += joined_as(spans, " & ", [](const HeadingSpan& span) {
    return fmt::format("\\multicolumn{{{}}}{{c}}{{{}}}", span.count, latex_text(span.text));
  });
  if (!spans.empty()) text += " \\\\\n";
  for (const HeadingSpan& span : spans) {
    if (!span.text.empty())
      text += fmt::format("\\cmidrule(lr){{{}-{}}}\n", span.first + 1, span.first + span.count);
  }
  return text + joined_as(grid.headings, " & ", latex_heading) + " \\\\\n\\midrule\n";
}

}  // namespace

std::string Grid::latex() const {
  const std::size_t pages = (rows.size() + kMostLatexRows - 1) / kMostLatexRows;
  std::string text = "% Needs \\usepackage{booktabs,graphicx}.\n";
  for (std::size_t page = 0; page < pages; ++page) {
    text += "\\begin{table}[htbp]\n\\centering\\small\\setlength{\\tabcolsep}{4pt}\n";
    if (!title.empty())
      text += "\\caption{" + latex_text(title) + (page > 0 ? " (continued)" : "") + "}\\smallskip\n";
    text += "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{" + latex_head(*this);
    for (std::size_t row = page * rows.size() / pages; row < (page + 1) * rows.size() / pages; ++row) {
      if (breaks.contains(row)) text += "\\addlinespace\n";
      text += joined_as(rows[row], " & ", latex_entry) + " \\\\\n";
    }
    text += "\\bottomrule\n\\end{tabular}}\n";
    if (page + 1 == pages)
      text +=
          "\\par\\smallskip{\\footnotesize\\raggedright " + joined_as(notes, "\n", latex_text) + "\\par}\n";
    text += "\\end{table}\n";
  }
  return text;
}

std::string Grid::markdown() const {
  std::string text = title.empty() ? "" : "**" + markdown_text(title) + "**\n\n";
  text += "| " + joined_as(flat_headings(*this), " | ", markdown_text) + " |\n|";
  for (std::size_t column = 0; column < headings.size(); ++column)
    text += is_numeric(*this, column) ? "--:|" : "---|";
  const auto entry_text = [](const Entry& entry) {
    return entry.bold ? "**" + markdown_text(entry.text) + "**" : markdown_text(entry.text);
  };
  for (const auto& row : rows) text += "\n| " + joined_as(row, " | ", entry_text) + " |";
  for (const std::string& note : notes) text += "\n\n" + markdown_text(note);
  return text + "\n";
}

std::string Grid::html(std::size_t most_rows) const {
  std::string text = title.empty() ? "" : "<h4>" + html_text(title) + "</h4>\n";
  text += "<div class=\"scroll\"><table><thead>";
  if (!groups.empty()) {
    text += "<tr>" +
            joined_as(spans_of(groups), "",
                      [](const HeadingSpan& span) {
                        return fmt::format(R"(<th class="group" colspan="{}">{}</th>)", span.count,
                                           html_text(span.text));
                      }) +
            "</tr>";
  }
  text += "<tr>";
  for (std::size_t column = 0; column < headings.size(); ++column) {
    text += fmt::format("<th{}><button>{}</button></th>",
                        is_numeric(*this, column) ? " class=\"number\"" : "", html_text(headings[column]));
  }
  text += "</tr></thead><tbody>\n";
  for (std::size_t row = 0; row < std::min(rows.size(), most_rows); ++row) {
    text += "<tr>" + joined_as(rows[row], "", html_entry) + "</tr>\n";
  }
  text += "</tbody></table></div>\n";
  if (rows.size() > most_rows)
    text += fmt::format("<p class=\"note\">The first {} of {} rows.</p>\n", most_rows, rows.size());
  for (const std::string& note : notes) text += "<p class=\"note\">" + html_text(note) + "</p>\n";
  return text;
}

std::string Grid::terminal() const {
  const Words head = flat_headings(*this);
  std::vector<std::size_t> widths;
  std::vector<bool> numeric;
  for (std::size_t column = 0; column < head.size(); ++column) {
    widths.push_back(character_count(head[column]));
    numeric.push_back(is_numeric(*this, column));
    for (const auto& row : rows) widths[column] = std::max(widths[column], character_count(row[column].text));
  }
  const auto line = [&](const std::vector<Entry>& row) {
    std::string text;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - character_count(row[column].text), ' ');
      text += "  " + one_line(numeric[column] ? padding + row[column].text : row[column].text + padding);
    }
    return text.erase(text.find_last_not_of(' ') + 1) + '\n';
  };
  std::string text = (title.empty() ? "" : one_line(title) + '\n') + line({head.begin(), head.end()});
  for (const auto& row : rows) text += line(row);
  for (const std::string& note : notes) text += "  " + one_line(note) + '\n';
  return text;
}

std::string csv_line(const std::vector<std::string>& fields) {
  return joined_as(fields, ",", csv_field) + '\n';
}

}  // namespace lacuna::report
