#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <lacuna/core/error.hpp>
#include <lacuna/report/text.hpp>

namespace lacuna::report {
namespace {

using Replacements = std::vector<std::pair<std::string_view, std::string_view>>;

std::string with_replacements(std::string_view text, const Replacements& replacements) {
  std::string result;
  while (!text.empty()) {
    const auto found = std::ranges::find_if(replacements, [&](const auto& pair) {
      return text.front() == pair.first.front() && text.starts_with(pair.first);
    });
    result += found == replacements.end() ? text.substr(0, 1) : found->second;
    text.remove_prefix(found == replacements.end() ? 1 : found->first.size());
  }
  return result;
}

// pdfLaTeX has no Greek letters or mathematical signs in text.
// clang-format off
const Replacements kLatexReplacements = {
    {"\\", "\\textbackslash{}"}, {"{", "\\{"}, {"}", "\\}"}, {"$", "\\$"}, {"&", "\\&"}, {"#", "\\#"}, {"%", "\\%"},
    {"_", "\\_"}, {"^", "\\textasciicircum{}"}, {"~", "\\textasciitilde{}"}, {"<", "$<$"}, {">", "$>$"},
    {"|", "$|$"}, {"[", "{[}"}, {"]", "{]}"}, {"*", "{*}"}, {"–", "--"}, {"−", "$-$"}, {"±", "$\\pm$"},
    {"×", "$\\times$"}, {"≤", "$\\le$"}, {"≥", "$\\ge$"}, {"≈", "$\\approx$"}, {"∞", "$\\infty$"},
    {"†", "$^\\dagger$"}, {"‡", "$^\\ddagger$"}, {"§", "\\S{}"}, {"✗", "$\\times$"}, {"✓", "$\\surd$"},
    {"₀", "$_0$"}, {"₁", "$_1$"}, {"₂", "$_2$"}, {"ℓ", "$\\ell$"}, {"α", "$\\alpha$"}, {"β", "$\\beta$"},
    {"γ", "$\\gamma$"}, {"δ", "$\\delta$"}, {"ε", "$\\varepsilon$"}, {"η", "$\\eta$"}, {"θ", "$\\theta$"},
    {"κ", "$\\kappa$"}, {"λ", "$\\lambda$"}, {"μ", "$\\mu$"}, {"ν", "$\\nu$"}, {"π", "$\\pi$"}, {"ρ", "$\\rho$"},
    {"σ", "$\\sigma$"}, {"τ", "$\\tau$"}, {"φ", "$\\varphi$"}, {"ψ", "$\\psi$"}, {"ω", "$\\omega$"},
    {"Ω", "$\\Omega$"}};
// clang-format on

}  // namespace

std::size_t character_count(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(text.size(), word.size() + 1));
    if (lines.empty() || character_count(lines.back()) + 1 + character_count(word) > width) {
      lines.emplace_back(word);
    } else {
      lines.back().append(" ").append(word);
    }
  }
  return lines;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t place = text.find(from); place != std::string_view::npos; place = text.find(from)) {
    result.append(text.substr(0, place)).append(to);
    text.remove_prefix(place + from.size());
  }
  return result.append(text);
}

std::string one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }, ' ');
  return line;
}

std::string counted(std::ptrdiff_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(const std::set<std::string>& names) {
  return join(std::vector(names.begin(), names.end()));
}

std::string html_text(std::string_view text) {
  static const Replacements replacements = {
      {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}};
  return with_replacements(one_line(text), replacements);
}

std::string latex_text(std::string_view text) {
  return with_replacements(one_line(text), kLatexReplacements);
}

std::string markdown_text(std::string_view text) {
  static const Replacements replacements = {{"\\", "\\\\"}, {"|", "\\|"}, {"*", "\\*"},  {"_", "\\_"},
                                            {"`", "\\`"},   {"[", "\\["}, {"<", "&lt;"}, {"&", "&amp;"},
                                            {"$", "\\$"},   {"~", "\\~"}};
  return with_replacements(one_line(text), replacements);
}

std::string csv_field(std::string_view text) {
  std::string field = one_line(text);
  if (field.find_first_of("=+-@") == field.find_first_not_of(' ') && !field.empty()) {
    char* end = nullptr;
    std::strtod(field.c_str(), &end);
    if (*end != '\0') field.insert(0, "'");
  }
  return field.find_first_of(",;\"") == std::string::npos ? field : '"' + replaced(field, "\"", "\"\"") + '"';
}

std::string short_number(double value, int decimals) {
  if (std::isnan(value)) return "–";
  if (std::isinf(value)) return value > 0 ? "∞" : "−∞";
  if (decimals >= 0) return fmt::format("{:.{}f}", value, decimals);
  const double size = std::abs(value);
  if (size >= 1e6 || (size < 1e-2 && size > 0)) {
    return replaced(replaced(fmt::format("{:.2e}", value), "e-0", "e-"), "e+0", "e+");
  }
  if (size >= 99.95 || value == std::round(value)) return fmt::format("{:.0f}", value);
  return fmt::format("{:#.3g}", value);
}

std::string mean_and_deviation(double mean, double deviation, int decimals) {
  const std::string text = short_number(mean, decimals);
  if (const std::size_t power = text.find('e'); power != std::string::npos) {
    const double unit = std::pow(10.0, std::stoi(text.substr(power + 1)));
    return fmt::format("({} ± {:.2f}){}", text.substr(0, power), deviation / unit, text.substr(power));
  }
  const std::size_t point = text.find('.');
  if (point == std::string::npos) return text + " ± " + short_number(deviation, decimals);
  return text + " ± " + short_number(deviation, static_cast<int>(text.size() - point - 1));
}

std::string published_number(double value) {
  const bool plain = std::isfinite(value) && std::abs(value) >= 1e-2;
  return plain ? fmt::format("{:.8g}", value) : short_number(value);
}

std::string long_number(double value) { return std::isnan(value) ? "" : fmt::format("{:.8g}", value); }

}  // namespace lacuna::report
