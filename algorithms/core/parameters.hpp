#pragma once

#include <functional>
#include <lacuna/core/tensor.hpp>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace lacuna {

using Value = std::variant<bool, Index, double, std::string, std::vector<Index>>;

/// The text that `--set` would take for this value.
std::string value_text(const Value& value);

/// Values by parameter name. Asking for one that is absent throws InputError.
class Settings {
 public:
  using Map = std::map<std::string, Value, std::less<>>;

  Settings() = default;
  Settings(std::initializer_list<Map::value_type> values);

  void set(const std::string& name, Value value);
  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] const Map& values() const { return values_; }

  [[nodiscard]] bool flag(std::string_view name) const;
  [[nodiscard]] Index integer(std::string_view name) const;
  [[nodiscard]] double real(std::string_view name) const;
  [[nodiscard]] const std::string& text(std::string_view name) const;
  /// A list of `count` integers, where one number serves for all.
  [[nodiscard]] std::vector<Index> integers(std::string_view name, Index count) const;

 private:
  [[nodiscard]] const Value& get(std::string_view name) const;

  Map values_;
};

/// The numbers that a parameter takes.
struct Range {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  static Range at_least(double low) { return {.low = low}; }
  static Range above(double low) { return {.low = low, .low_open = true}; }

  double low = -kInfinity;
  double high = kInfinity;
  bool low_open = false;
  bool high_open = false;
};

enum class ParameterType { kFlag, kInteger, kReal, kText, kIntegers };

/// The one declaration from which configs, `--set`, the schema, the docs and Python's keywords follow.
/// A parameter with neither `fallback` nor `when_absent` is required.
struct Parameter {
  [[nodiscard]] bool required() const { return !fallback && when_absent.empty(); }
  /// "a number in [0, 1)", "one of sampled, exact".
  [[nodiscard]] std::string allowed() const;
  /// The value in this parameter's type; text is parsed. Throws InputError with what is allowed.
  [[nodiscard]] Value accept(const Value& value) const;

  std::string name;
  ParameterType type = ParameterType::kReal;
  std::string help;
  std::optional<Value> fallback;
  /// What the method does without a value, such as "0.1 x RMS". See Run::setting_or.
  std::string when_absent;
  Range range;
  /// For text: the values allowed, or empty for any.
  std::vector<std::string> choices;
};

/// The declaration called `name`, or null.
const Parameter* find_parameter(std::span<const Parameter> declared, std::string_view name);

/// Checks `given` against the declarations and adds the fixed defaults. Throws InputError.
Settings resolve(std::span<const Parameter> declared, const Settings& given);

/// Declarations that many methods share, so that one idea has one name.
namespace parameter {
Parameter max_iterations(Index fallback);
/// `measure` says what is compared with it, such as "the relative change of the model".
Parameter tolerance(double fallback, std::string_view measure);
/// A required rank: one number, or for `per_mode_rank` one for each mode.
Parameter rank(std::string help = "Rank of the model");
Parameter per_mode_rank(std::string help = "Multilinear rank; one number serves every mode");
Parameter integer(std::string name, Index fallback, Range range, std::string help);
Parameter real(std::string name, double fallback, Range range, std::string help);
/// A number whose default comes from the data.
Parameter derived_real(std::string name, std::string when_absent, Range range, std::string help);
Parameter flag(std::string name, bool fallback, std::string help);
/// The first choice is the default.
Parameter choice(std::string name, std::vector<std::string> choices, std::string help);
/// The same declaration, but it may be left out.
Parameter optional(Parameter declared, std::string when_absent);
}  // namespace parameter

}  // namespace lacuna
