#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/io/text.hpp>
#include <lacuna/tables/cells.hpp>

namespace lacuna::tables {
namespace {

bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_letter(char letter) { return is_upper(letter) || is_lower(letter); }
bool is_foreign(char letter) { return static_cast<unsigned char>(letter) > 127; }

/// `list` has a space on both sides of each word.
bool is_among(std::string_view word, std::string_view list) {
  return list.find(" " + std::string(word) + " ") != std::string_view::npos;
}

/// A formula that found nothing to work on, or a logger's word for no reading.
bool is_error_word(std::string_view text) {
  return text.starts_with('#') &&
         is_among(io::lowered(text), " #div/0! #value! #ref! #num! #null! #name? #na #wert! ");
}

Cell read_measure(std::string_view text, char decimal) {
  Cell cell{.kind = Kind::kText};
  for (const std::string_view currency : {"$", "\u20AC", "\u00A3", "\u00A5"}) {
    if (text.starts_with(currency)) cell.prefix = currency;
  }
  const bool negative = text.starts_with("-$");
  if (negative) cell.prefix = "$";
  text.remove_prefix(cell.prefix.size() + (negative ? 1 : 0));
  std::size_t end = text.find_first_not_of("0123456789+-.,' ");
  end = text.substr(0, end).find_last_of("0123456789") + 1;
  cell.suffix = text.substr(end);
  const std::string_view unit = io::trimmed(cell.suffix);
  const bool has_unit = !unit.empty() && (is_letter(unit[0]) || is_foreign(unit[0]) || unit[0] == '%') &&
                        std::ranges::count_if(unit, io::is_digit) <= 1;
  const auto number = io::parse_number(io::trimmed(text.substr(0, end)), decimal);
  if (!number || !(has_unit || (unit.empty() && !cell.prefix.empty()))) return cell;
  cell.kind = Kind::kMeasure;
  cell.value = negative ? -*number : *number;
  return cell;
}

/// Whether its first or last word, leaving out any unit in brackets, is on the list.
bool has_name(std::string_view name, std::string_view list, std::string_view last_words = "") {
  const std::vector<std::string> words = words_of(name.substr(0, name.find_first_of("([", 1)));
  return !words.empty() && (is_among(join(words, ""), list) || is_among(words.back(), last_words));
}

}  // namespace

Cell read_cell(std::string_view text, char decimal, const std::vector<std::string>& missing) {
  if (text.empty()) return {};
  // Most text is a name or a timestamp, and is told from a number at a glance.
  const bool dated = text.size() > 7 && text[4] == '-' && io::is_digit(text[3]) && io::is_digit(text[5]);
  const bool named = is_letter(text[0]) && text.size() > 1 && (text.size() > 8 || io::is_digit(text.back()));
  if (!dated && !named) {
    if (io::is_missing_word(text) || is_error_word(text)) return {.kind = Kind::kGap};
    if (const auto number = io::parse_number(text, decimal)) {
      return {.kind = std::isnan(*number) ? Kind::kGap : Kind::kNumber, .value = *number};
    }
  }
  const auto same = [&](const std::string& word) {
    return word.size() == text.size() && io::lowered(word) == io::lowered(text);
  };
  if (std::ranges::any_of(missing, same)) return {.kind = Kind::kGap};
  if (dated || named) return {.kind = Kind::kText};
  if (!is_letter(text[0])) return looks_dated(text) ? Cell{.kind = Kind::kText} : read_measure(text, decimal);
  const std::string word = io::lowered(text);
  if (word == "true" || word == "false") return {.kind = Kind::kFlag, .value = word == "true" ? 1.0 : 0.0};
  return {.kind = Kind::kText};
}

Cell read_cell_loosely(std::string_view text, const std::vector<std::string>& missing) {
  const Cell cell = read_cell(text, '.', missing);
  return cell.kind == Kind::kText ? read_cell(text, ',', missing) : cell;
}

bool looks_dated(std::string_view text) {
  const std::size_t digits = std::ranges::find_if_not(text, io::is_digit) - text.begin();
  if (digits == 0 || digits + 1 >= text.size()) return false;
  const char mark = text[digits];
  if (mark == '.') return text.find('.', digits + 1) <= digits + 3;
  if (mark == ' ')
    return is_letter(text[digits + 1]) && text.size() > digits + 6 && io::is_digit(text.back());
  return mark == '-' || mark == '/' || mark == ':' || (mark == 'T' && digits == 8);
}

bool looks_complex(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  return (text.ends_with('i') || text.ends_with('j')) &&
         text.find_first_of("+-", 1) != std::string_view::npos &&
         text.find_first_not_of("0123456789+-.,eE ") == text.size() - 1;
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  char previous = ' ';
  const auto in_word = [](char letter) {
    return is_letter(letter) || io::is_digit(letter) || is_foreign(letter);
  };
  for (const char letter : name) {
    if (in_word(letter)) {
      if (!in_word(previous) || (is_lower(previous) && is_upper(letter))) words.emplace_back();
      words.back() += io::lowered({&letter, 1});
    }
    previous = letter;
  }
  return words;
}

bool names_a_thing(std::string_view name) {
  return has_name(
      name,
      " sensor station site device meter detector channel node location name label key sample subject "
      "patient user item country region city zip variable parameter tag ",
      " id code name ");
}

bool names_a_label(std::string_view name) {
  return name == "#" || names_a_thing(name) ||
         has_name(
             name,
             " index idx row rownames unnamed0 no nr record year quarter month week weekday day doy hour "
             "minute "
             "slot step t time times datetime epoch unixtime elapsed datum zeit jahr wavelength wavenumber ",
             " date timestamp no nr ");
}

bool names_remarks(std::string_view name) {
  return has_name(name, " ", " note notes remark remarks comment comments description status flag flags ");
}

bool names_a_total(std::string_view name) {
  return has_name(name, " total totals grandtotal sum summe gesamt average avg mean ");
}

}  // namespace lacuna::tables
