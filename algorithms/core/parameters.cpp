#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/core/parameters.hpp>

namespace lacuna {
namespace {

std::optional<double> parse_real(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('+')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

bool in_range(double number, const Range& range) {
  return std::isfinite(number) && (range.low_open ? number > range.low : number >= range.low) &&
         (range.high_open ? number < range.high : number <= range.high);
}

std::string range_text(const Range& range) {
  if (std::isinf(range.low) && std::isinf(range.high)) return "";
  if (std::isinf(range.high)) return (range.low_open ? " > " : " >= ") + number_text(range.low);
  return (range.low_open ? " in (" : " in [") + number_text(range.low) + ", " + number_text(range.high) +
         (range.high_open ? ")" : "]");
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::optional<Value> accept_real(std::string_view text, const Range& range) {
  const std::optional<double> number = parse_real(text);
  if (!number || !in_range(*number, range)) return std::nullopt;
  return *number;
}

std::optional<Index> accept_integer(std::string_view text, const Range& range) {
  const std::optional<double> number = parse_real(text);
  if (!number || !in_range(*number, range) || *number != std::floor(*number) || std::abs(*number) > 0x1p53) {
    return std::nullopt;
  }
  return static_cast<Index>(*number);
}

std::optional<Value> accept_integers(std::string_view text, const Range& range) {
  std::vector<Index> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::optional<Index> number = accept_integer(text.substr(start, end - start), range);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
    start = end + 1;
  }
  return numbers;
}

/// Every source of values passes through text, so that each type is checked in one place.
std::optional<Value> accept_text(const Parameter& declared, const std::string& text) {
  std::string word = lower_case(text);
  switch (declared.type) {
    case ParameterType::kFlag:
      if (word == "true" || word == "1") return true;
      if (word == "false" || word == "0") return false;
      break;
    case ParameterType::kInteger:
      return accept_integer(text, declared.range);
    case ParameterType::kReal:
      return accept_real(text, declared.range);
    case ParameterType::kIntegers:
      return accept_integers(text, declared.range);
    case ParameterType::kText:
      if (declared.choices.empty()) return text;
      if (std::ranges::count(declared.choices, word) > 0) return word;
      break;
  }
  return std::nullopt;
}

template <typename T>
const T& typed(const Value& value, std::string_view name) {
  if (const T* held = std::get_if<T>(&value)) return *held;
  throw InputError("parameter '" + std::string(name) + "' = " + value_text(value) + " has the wrong type");
}

}  // namespace

std::string value_text(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* integer = std::get_if<Index>(&value)) return std::to_string(*integer);
  if (const auto* real = std::get_if<double>(&value)) return number_text(*real);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  std::vector<std::string> numbers;
  for (const Index number : std::get<std::vector<Index>>(value)) numbers.push_back(std::to_string(number));
  return join(numbers, ",");
}

Settings::Settings(std::initializer_list<Map::value_type> values) : values_(values) {}

void Settings::set(const std::string& name, Value value) { values_.insert_or_assign(name, std::move(value)); }

bool Settings::has(std::string_view name) const { return values_.contains(name); }

const Value& Settings::get(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw InputError("parameter '" + std::string(name) + "' is not set");
  return found->second;
}

bool Settings::flag(std::string_view name) const { return typed<bool>(get(name), name); }

Index Settings::integer(std::string_view name) const { return typed<Index>(get(name), name); }

double Settings::real(std::string_view name) const {
  const Value& value = get(name);
  if (const auto* whole = std::get_if<Index>(&value)) return static_cast<double>(*whole);
  return typed<double>(value, name);
}

const std::string& Settings::text(std::string_view name) const { return typed<std::string>(get(name), name); }

std::vector<Index> Settings::integers(std::string_view name, Index count) const {
  const Value& value = get(name);
  const auto* single = std::get_if<Index>(&value);
  std::vector<Index> numbers =
      single != nullptr ? std::vector{*single} : typed<std::vector<Index>>(value, name);
  if (numbers.size() == 1) numbers.resize(count, numbers.front());
  if (std::ssize(numbers) != count) {
    throw InputError("parameter '" + std::string(name) + "' = " + value_text(value) + " has " +
                     std::to_string(numbers.size()) + " numbers; give 1 or " + std::to_string(count));
  }
  return numbers;
}

std::string Parameter::allowed() const {
  switch (type) {
    case ParameterType::kFlag:
      return "true or false";
    case ParameterType::kInteger:
      return "an integer" + range_text(range);
    case ParameterType::kReal:
      return "a number" + range_text(range);
    case ParameterType::kIntegers:
      return "an integer" + range_text(range) + ", or a list of them";
    case ParameterType::kText:
      break;
  }
  return choices.empty() ? "any text" : "one of " + join(choices);
}

Value Parameter::accept(const Value& value) const {
  const std::string text = value_text(value);
  if (std::optional<Value> accepted = accept_text(*this, text)) return *std::move(accepted);
  throw InputError("parameter '" + name + "' = " + (text.empty() ? "''" : text) + " must be " + allowed());
}

const Parameter* find_parameter(std::span<const Parameter> declared, std::string_view name) {
  const auto found = std::ranges::find(declared, name, &Parameter::name);
  return found == declared.end() ? nullptr : &*found;
}

Settings resolve(std::span<const Parameter> declared, const Settings& given) {
  Settings resolved;
  for (const auto& [name, value] : given.values()) {
    const Parameter* known = find_parameter(declared, name);
    if (known == nullptr) {
      std::vector<std::string> names;
      for (const Parameter& each : declared) names.push_back(each.name);
      throw InputError(unknown_name_message("parameter", name, names));
    }
    resolved.set(name, known->accept(value));
  }
  for (const Parameter& each : declared) {
    if (resolved.has(each.name)) continue;
    if (each.required()) throw InputError("parameter '" + each.name + "' is required: " + each.allowed());
    if (each.fallback) resolved.set(each.name, each.accept(*each.fallback));
  }
  return resolved;
}

}  // namespace lacuna
