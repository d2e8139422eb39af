#include <algorithm>
#include <cmath>
#include <lacuna/config/keys.hpp>
#include <lacuna/config/scenarios.hpp>
#include <lacuna/config/schema.hpp>
#include <nlohmann/json.hpp>

namespace lacuna {

namespace {

Json range_schema(const char* type, const Range& range) {
  Json schema = {{"type", type}};
  if (std::isfinite(range.low)) schema[range.low_open ? "exclusiveMinimum" : "minimum"] = range.low;
  if (std::isfinite(range.high)) schema[range.high_open ? "exclusiveMaximum" : "maximum"] = range.high;
  return schema;
}

Json parameter_schema(const Parameter& declared) {
  using enum ParameterType;
  Json schema = range_schema(declared.type == kReal ? "number" : "integer", declared.range);
  if (declared.type == kFlag) schema = {{"type", "boolean"}};
  if (declared.type == kText) schema = {{"type", "string"}};
  if (declared.type == kIntegers) {
    schema["items"] = Json(schema);
    schema["type"] = {"integer", "array"};
  }
  if (!declared.choices.empty()) schema["enum"] = declared.choices;
  schema["description"] = declared.help;
  if (declared.fallback) schema["default"] = json_of(*declared.fallback);
  return schema;
}

Json closed_object(std::span<const ConfigKey> keys, std::span<const Parameter> parameters) {
  Json properties = Json::object();
  for (const ConfigKey& key : keys) {
    properties[key.name] = Json::parse(key.schema);
    properties[key.name]["description"] = key.help;
  }
  for (const Parameter& declared : parameters) {
    // Of two fields with one name, the one that takes a list covers the other.
    if (!properties.contains(declared.name) || declared.type == ParameterType::kIntegers) {
      properties[declared.name] = parameter_schema(declared);
    }
  }
  return {{"type", "object"}, {"additionalProperties", false}, {"properties", properties}};
}

Json problem_schema() {
  Json schema = closed_object(problem_keys(), all_problem_fields());
  schema["properties"]["grid"] = {{"type", "object"}, {"description", "Lists of values by field"}};
  schema["properties"]["rows"] = Json::parse(R"({"items": {"$ref": "#/definitions/problem"}})");
  return schema;
}

Json algorithm_schema(const Registry& registry) {
  Json schema = closed_object(algorithm_keys(), {});
  schema["type"] = {"string", "object"};
  schema["required"] = Json::array({"name"});
  schema["properties"]["name"]["examples"] = registry.names();
  for (const Algorithm& algorithm : registry.all()) {
    Json rule;
    rule["if"]["properties"]["name"]["const"] = algorithm.name;
    rule["if"]["properties"]["command"] = false;
    rule["then"]["properties"]["parameters"] = closed_object({}, parameters_of(algorithm));
    schema["allOf"].push_back(rule);
  }
  return schema;
}

}  // namespace

std::string config_schema(const Registry& registry) {
  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                 {"title", "A Lacuna experiment"},
                 {"$comment", "Written by `lacuna schema`."}};
  schema.update(closed_object(experiment_keys(), {}));
  schema["definitions"]["problem"] = problem_schema();
  schema["definitions"]["algorithm"] = algorithm_schema(registry);
  return json_text(schema, 1) + "\n";
}

}  // namespace lacuna
