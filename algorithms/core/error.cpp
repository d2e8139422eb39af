#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <lacuna/core/error.hpp>
#include <numeric>
#include <vector>

namespace lacuna {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_name_message(std::string_view kind, std::string_view name,
                                 std::span<const std::string> known) {
  const std::string message = "unknown " + std::string(kind) + " '" + std::string(name) + "'";
  if (known.empty()) return message + "; none is allowed here";
  // Discounting most of the difference in length lets an abbreviation such as "tol" find its word.
  const auto nearest = std::ranges::min_element(known, {}, [&](const std::string& candidate) {
    const std::size_t surplus = candidate.size() - std::min(candidate.size(), name.size());
    return 4 * edit_distance(name, candidate) - 3 * surplus;
  });
  return message + "; did you mean '" + *nearest + "'? Known: " + join(known);
}

std::string number_text(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string join(std::span<const std::string> words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += separator;
    text += word;
  }
  return text;
}

}  // namespace lacuna
