#pragma once

#include <lacuna/analysis/quantity.hpp>
#include <lacuna/analysis/selection.hpp>

namespace lacuna::analysis {

/// Reads the parts that figures, tables and claims share. With a plan it refuses names that the config
/// lacks; without one, as when stored records are redrawn, it checks only the form.
class Vocabulary {
 public:
  explicit Vocabulary(JsonNode config, const Plan* plan = nullptr)
      : config_(std::move(config)), plan_(plan) {}

  /// `own` and the keys of a quantity.
  static std::vector<std::string> with_quantity_keys(std::vector<std::string> own);

  [[nodiscard]] std::string label(const JsonNode& node) const;
  /// Fails at `place` unless the name is a label or one of `others`.
  void check_label(const JsonNode& place, const std::string& name,
                   const std::vector<std::string>& others) const;
  [[nodiscard]] std::string coordinate(const JsonNode& node) const;
  /// The list under `key`, if the owner has it.
  [[nodiscard]] std::optional<std::vector<std::string>> coordinates(const JsonNode& owner,
                                                                    std::string_view key) const;
  /// The owner's "where" on top of `inherited`.
  [[nodiscard]] Where where(const JsonNode& owner, Where inherited = {}) const;
  [[nodiscard]] Selection selection(const JsonNode& owner) const;
  /// A quantity whose keys lie in `owners`, where later ones win. `along_trace` if it is drawn as a curve.
  [[nodiscard]] Quantity quantity(const std::vector<JsonNode>& owners, bool along_trace = false) const;

 private:
  void check_coordinate(const JsonNode& place, const std::string& name) const;
  void check_metric(const JsonNode& node, const Metric& metric, bool from_trace) const;

  JsonNode config_;
  const Plan* plan_;
};

/// The enumerator whose place among `names` the node's text has.
template <typename Enum>
Enum read_choice(const JsonNode& node, const std::vector<std::string>& names) {
  const std::string chosen = node.choice(names);
  std::size_t place = 0;
  while (names[place] != chosen) ++place;
  return static_cast<Enum>(place);
}

}  // namespace lacuna::analysis
