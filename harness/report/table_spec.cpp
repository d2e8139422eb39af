#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/report/tables.hpp>

namespace lacuna::report {
namespace {

using analysis::Vocabulary;

TableSpec::Column read_table_column(const JsonNode& node, const Vocabulary& vocabulary) {
  node.allow_keys(Vocabulary::with_quantity_keys({"title", "spread", "best", "decimals", "rule"}));
  TableSpec::Column column{.quantity = vocabulary.quantity({node})};
  column.title = node.text_or("title", column.quantity.metric.name());
  column.best = column.quantity.better();
  if (const auto best = node.find("best"))
    column.best = analysis::read_choice<int>(*best, {"lower", "none", "higher"}) - 1;
  column.decimals = static_cast<int>(node.integer_or("decimals", -1, {.low = 0, .high = 15}));
  if (const auto rule = node.find("rule")) column.rule = analysis::Rule::read(*rule);
  return column;
}

TableSpec::Printed read_printed_row(const JsonNode& node, const TableSpec& table,
                                    const Vocabulary& vocabulary) {
  node.allow_keys({"where", "cells", "notes"});
  TableSpec::Printed row{.where = vocabulary.where(node, table.selection.where)};
  std::vector<std::string> parts;
  for (const JsonNode& condition : node.members("where")) {
    const Value& value = row.where.allowed[condition.key()].back();
    parts.push_back((std::holds_alternative<std::string>(value) ? "" : condition.key() + "=") +
                    value_text(value));
  }
  row.place = join(parts, " ");
  for (const JsonNode& cell : node.at("cells").members()) {
    vocabulary.check_label(cell, cell.key(), table.cited);
    std::vector<double> numbers;
    for (const JsonNode& number : cell.items()) numbers.push_back(number.is_null() ? kAbsent : number.real());
    if (numbers.size() > table.columns.size())
      cell.reject(fmt::format("at most {} numbers, one per column", table.columns.size()));
    numbers.resize(table.columns.size(), kAbsent);
    row.cells.emplace_back(cell.key(), std::move(numbers));
  }
  for (const JsonNode& note : node.members("notes")) {
    vocabulary.check_label(note, note.key(), {});
    row.notes[note.key()] = note.text();
  }
  return row;
}

}  // namespace

TableSpec TableSpec::read(const JsonNode& node, const Vocabulary& vocabulary) {
  node.allow_keys(
      {"name", "title", "note", "where", "labels", "rows", "layout", "columns", "published", "cited"});
  TableSpec spec{.name = node.at("name").text(),
                 .title = node.text_or("title"),
                 .note = node.text_or("note"),
                 .selection = vocabulary.selection(node),
                 .rows = vocabulary.coordinates(node, "rows"),
                 .cited = node.texts("cited")};
  if (const auto layout = node.find("layout"))
    spec.layout = layout->choice({"labels-across", "problems-across", "long"});
  for (const JsonNode& column : node.at("columns").items())
    spec.columns.push_back(read_table_column(column, vocabulary));
  if (spec.columns.empty()) node.at("columns").reject("at least one column");
  for (const JsonNode& row : node.items("published"))
    spec.printed.push_back(read_printed_row(row, spec, vocabulary));
  return spec;
}

std::vector<analysis::Claim> TableSpec::claims() const {
  const bool several =
      std::ranges::count_if(columns, [](const Column& column) { return column.rule.has_value(); }) > 1;
  std::vector<analysis::Claim> list;
  for (const Printed& row : printed) {
    for (const auto& [label, numbers] : row.cells) {
      for (std::size_t c = 0; c < columns.size(); ++c) {
        if (!columns[c].rule || std::isnan(numbers[c]) || std::ranges::find(cited, label) != cited.end())
          continue;
        const analysis::Quantity& quantity = columns[c].quantity;
        const std::string& statistic =
            analysis::kStatisticNames[static_cast<std::size_t>(quantity.statistic)];
        list.push_back(
            {.id = name + "/" + label + (row.place.empty() ? "" : "/" + row.place) +
                   (several ? "/" + columns[c].title : ""),
             .statement = fmt::format("{}{}: {}, {}", label, row.place.empty() ? "" : " at " + row.place,
                                      quantity.description(), statistic),
             .note = row.notes.contains(label) ? row.notes.at(label) : "",
             .published = numbers[c],
             .measure = {.quantity = quantity, .label = label, .where = row.where},
             .rule = *columns[c].rule,
             .from_table = true});
      }
    }
  }
  return list;
}

}  // namespace lacuna::report
