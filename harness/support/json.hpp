#pragma once

#include <filesystem>
#include <initializer_list>
#include <lacuna/core/parameters.hpp>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// Objects keep their keys in the order written.
using Json = nlohmann::ordered_json;

inline constexpr int kMaxJsonDepth = 64;

/// A place in a JSON document. Whatever it is asked for and cannot give throws InputError with the file,
/// the JSON path, the value and what is allowed. Cheap to copy; it keeps the document alive.
class JsonNode {
 public:
  /// Takes a byte-order mark and comments. Refuses repeated keys and nesting past kMaxJsonDepth.
  static JsonNode parse(std::string_view text, std::string source);
  static JsonNode read(const std::filesystem::path& file);

  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_flag() const;
  [[nodiscard]] bool is_null() const;

  /// Refuses any other key, and suggests the nearest known one.
  void allow_keys(std::span<const std::string> known) const;
  void allow_keys(std::initializer_list<std::string> known) const;
  [[nodiscard]] std::optional<JsonNode> find(std::string_view key) const;
  /// A key that is required.
  [[nodiscard]] JsonNode at(std::string_view key) const;
  /// An object's values in order; each knows its key().
  [[nodiscard]] std::vector<JsonNode> members() const;
  /// An array's items. Any other value counts as a list of one.
  [[nodiscard]] std::vector<JsonNode> items() const;
  /// The same for a key, and none if it is absent.
  [[nodiscard]] std::vector<JsonNode> members(std::string_view key) const;
  [[nodiscard]] std::vector<JsonNode> items(std::string_view key) const;

  [[nodiscard]] bool flag() const;
  [[nodiscard]] Index integer(Range range = {}) const;
  [[nodiscard]] double real(Range range = {}) const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string choice(std::span<const std::string> choices) const;
  [[nodiscard]] std::string choice(std::initializer_list<std::string> choices) const;
  /// A flag, a number, text or a list of integers.
  [[nodiscard]] Value value() const;
  /// The value in the parameter's type and range.
  [[nodiscard]] Value value(const Parameter& declared) const;
  /// An object of such values.
  [[nodiscard]] Settings settings() const;

  [[nodiscard]] bool flag_or(std::string_view key, bool fallback) const;
  [[nodiscard]] Index integer_or(std::string_view key, Index fallback, Range range = {}) const;
  [[nodiscard]] double real_or(std::string_view key, double fallback, Range range = {}) const;
  [[nodiscard]] std::string text_or(std::string_view key, std::string_view fallback = {}) const;
  /// A key's text or list of texts, and none if it is absent.
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;

  /// Throws "FILE: PATH: MESSAGE".
  [[noreturn]] void fail(std::string_view message) const;
  /// Throws "FILE: PATH: got VALUE; expected ALLOWED".
  [[noreturn]] void reject(std::string_view allowed) const;

  [[nodiscard]] const std::string& key() const { return key_; }
  /// Such as "algorithms[2].parameters.psi".
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Json& json() const { return *json_; }

 private:
  struct Document;

  JsonNode(std::shared_ptr<const Document> document, const Json* json, std::string path, std::string key);
  [[nodiscard]] JsonNode member(const std::string& key, const Json& json) const;

  std::shared_ptr<const Document> document_;
  const Json* json_;
  std::string path_;
  std::string key_;
};

Json json_of(const Value& value);
Json json_of(const Settings& settings);
/// One line, or indented lines for an `indent` of 0 or more. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& json, int indent = -1);

}  // namespace lacuna
