#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/support/files.hpp>
#include <lacuna/support/json.hpp>
#include <nlohmann/json.hpp>
#include <set>

namespace lacuna {

struct JsonNode::Document {
  std::string source;
  Json root;
};

namespace {

/// Follows the parser, which would otherwise keep the last of two equal keys without a word.
class StructureCheck {
 public:
  explicit StructureCheck(std::string source) : source_(std::move(source)) {}

  bool operator()(int depth, Json::parse_event_t event, const Json& parsed) {
    using Event = Json::parse_event_t;
    if (depth > kMaxJsonDepth) {
      throw InputError(fmt::format("{}: nested more than {} levels deep", source_, kMaxJsonDepth));
    }
    if (event == Event::object_start || event == Event::array_start) {
      levels_.push_back({.is_array = event == Event::array_start});
    } else if (event == Event::key) {
      levels_.back().key = parsed.get<std::string>();
      if (!levels_.back().seen.insert(levels_.back().key).second) fail("the key appears twice");
      if (levels_.back().seen.size() > kMaxKeys) fail(fmt::format("an object has over {} keys", kMaxKeys));
    } else {
      if (event != Event::value) levels_.pop_back();
      if (!levels_.empty()) ++levels_.back().index;
    }
    return true;
  }

 private:
  static constexpr std::size_t kMaxKeys = 10000;

  struct Level {
    bool is_array = false;
    Index index = 0;
    std::string key;
    std::set<std::string> seen;
  };

  [[noreturn]] void fail(std::string_view message) const {
    std::string path;
    for (const Level& level : levels_) {
      path += level.is_array ? fmt::format("[{}]", level.index) : (path.empty() ? "" : ".") + level.key;
    }
    throw InputError(fmt::format("{}: {}: {}", source_, path, message));
  }

  std::string source_;
  std::vector<Level> levels_;
};

bool is_whole_number(const Json& json) {
  constexpr double kLargest = 9e18;
  return json.is_number() && std::abs(json.get<double>()) < kLargest &&
         json.get<double>() == std::floor(json.get<double>());
}

std::optional<Value> plain_value(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer() && is_whole_number(json)) return json.get<Index>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array() && !json.empty() && std::all_of(json.begin(), json.end(), is_whole_number)) {
    return json.get<std::vector<Index>>();
  }
  return std::nullopt;
}

}  // namespace

JsonNode::JsonNode(std::shared_ptr<const Document> document, const Json* json, std::string path,
                   std::string key)
    : document_(std::move(document)), json_(json), path_(std::move(path)), key_(std::move(key)) {}

JsonNode JsonNode::parse(std::string_view text, std::string source) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError(source + ": the file is UTF-16; save it as UTF-8");
  }
  try {
    Json root =
        Json::parse(text, StructureCheck(source), /*allow_exceptions=*/true, /*ignore_comments=*/true);
    const auto document = std::make_shared<const Document>(Document{std::move(source), std::move(root)});
    return {document, &document->root, "", ""};
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(
        fmt::format("{}: not valid JSON: {:.300}", source, message.substr(message.find(' ') + 1)));
  }
}

JsonNode JsonNode::read(const std::filesystem::path& file) { return parse(read_file(file), file.string()); }

bool JsonNode::is_object() const { return json_->is_object(); }
bool JsonNode::is_array() const { return json_->is_array(); }
bool JsonNode::is_text() const { return json_->is_string(); }
bool JsonNode::is_number() const { return json_->is_number(); }
bool JsonNode::is_flag() const { return json_->is_boolean(); }
bool JsonNode::is_null() const { return json_->is_null(); }

JsonNode JsonNode::member(const std::string& key, const Json& json) const {
  return {document_, &json, path_.empty() ? key : path_ + "." + key, key};
}

void JsonNode::allow_keys(std::span<const std::string> known) const {
  for (const JsonNode& node : members()) {
    if (std::ranges::find(known, node.key()) == known.end()) {
      node.fail(unknown_name_message("key", node.key(), known));
    }
  }
}

void JsonNode::allow_keys(std::initializer_list<std::string> known) const {
  allow_keys(std::span(known.begin(), known.end()));
}

std::optional<JsonNode> JsonNode::find(std::string_view key) const {
  if (!is_object()) reject("an object");
  const auto found = json_->find(std::string(key));
  if (found == json_->end()) return std::nullopt;
  return member(found.key(), *found);
}

JsonNode JsonNode::at(std::string_view key) const {
  if (auto found = find(key)) return *std::move(found);
  fail(fmt::format("the key '{}' is required", key));
}

std::vector<JsonNode> JsonNode::members() const {
  if (!is_object()) reject("an object");
  std::vector<JsonNode> nodes;
  for (auto entry = json_->begin(); entry != json_->end(); ++entry)
    nodes.push_back(member(entry.key(), *entry));
  return nodes;
}

std::vector<JsonNode> JsonNode::items() const {
  if (!is_array()) return {*this};
  std::vector<JsonNode> nodes;
  for (const Json& item : *json_) {
    nodes.push_back({document_, &item, fmt::format("{}[{}]", path_, nodes.size()), key_});
  }
  return nodes;
}

std::vector<JsonNode> JsonNode::members(std::string_view key) const {
  const auto found = find(key);
  return found ? found->members() : std::vector<JsonNode>();
}

std::vector<JsonNode> JsonNode::items(std::string_view key) const {
  const auto found = find(key);
  return found ? found->items() : std::vector<JsonNode>();
}

bool JsonNode::flag() const {
  if (!is_flag()) reject("true or false");
  return json_->get<bool>();
}

Index JsonNode::integer(Range range) const {
  return std::get<Index>(value({.type = ParameterType::kInteger, .range = range}));
}

double JsonNode::real(Range range) const {
  return std::get<double>(value({.type = ParameterType::kReal, .range = range}));
}

std::string JsonNode::text() const {
  if (!is_text()) reject("text");
  return json_->get<std::string>();
}

std::string JsonNode::choice(std::span<const std::string> choices) const {
  if (!is_text()) reject("one of " + join(choices));
  if (std::ranges::find(choices, text()) == choices.end())
    fail(unknown_name_message("value", text(), choices));
  return text();
}

std::string JsonNode::choice(std::initializer_list<std::string> choices) const {
  return choice(std::span(choices.begin(), choices.end()));
}

Value JsonNode::value() const {
  if (auto found = plain_value(*json_)) return *std::move(found);
  reject("true, false, a number, text or a list of integers");
}

Value JsonNode::value(const Parameter& declared) const {
  if (!declared.choices.empty()) return choice(declared.choices);
  const auto found = plain_value(*json_);
  if (!found) reject(declared.allowed());
  try {
    return declared.accept(*found);
  } catch (const InputError&) {
    reject(declared.allowed());
  }
}

Settings JsonNode::settings() const {
  Settings result;
  for (const JsonNode& node : members()) result.set(node.key(), node.value());
  return result;
}

bool JsonNode::flag_or(std::string_view key, bool fallback) const {
  const auto found = find(key);
  return found ? found->flag() : fallback;
}

Index JsonNode::integer_or(std::string_view key, Index fallback, Range range) const {
  const auto found = find(key);
  return found ? found->integer(range) : fallback;
}

double JsonNode::real_or(std::string_view key, double fallback, Range range) const {
  const auto found = find(key);
  return found ? found->real(range) : fallback;
}

std::string JsonNode::text_or(std::string_view key, std::string_view fallback) const {
  const auto found = find(key);
  return found ? found->text() : std::string(fallback);
}

std::vector<std::string> JsonNode::texts(std::string_view key) const {
  std::vector<std::string> result;
  for (const JsonNode& node : items(key)) result.push_back(node.text());
  return result;
}

void JsonNode::fail(std::string_view message) const {
  throw InputError(fmt::format("{}: {}{}{}", document_->source, path_, path_.empty() ? "" : ": ", message));
}

void JsonNode::reject(std::string_view allowed) const {
  constexpr std::size_t kShown = 80;
  const std::string shown = json_text(*json_);
  fail(fmt::format("got {:.{}}{}; expected {}", shown, kShown, shown.size() > kShown ? "..." : "", allowed));
}

Json json_of(const Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json json_of(const Settings& settings) {
  Json object = Json::object();
  for (const auto& [name, value] : settings.values()) object[name] = json_of(value);
  return object;
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace lacuna
