#include <lacuna/config/keys.hpp>

namespace lacuna {

namespace {

const std::string kTextSchema = R"({"type": "string"})";
const std::string kTextsSchema = R"({"type": ["string", "array"], "items": {"type": "string"}})";
const std::string kFlagSchema = R"({"type": "boolean"})";
const std::string kCountSchema = R"({"type": "integer", "minimum": 1})";
const std::string kSecondsSchema = R"({"type": "number", "exclusiveMinimum": 0})";
const std::string kObjectSchema = R"({"type": "object"})";
const std::string kObjectsSchema = R"({"type": ["object", "array"], "items": {"type": "object"}})";

std::string one_or_more(const std::string& definition) {
  const std::string one = R"({"$ref": "#/definitions/)" + definition + R"("})";
  return R"({"if": {"type": "array"}, "then": {"items": )" + one + R"(}, "else": )" + one + "}";
}

}  // namespace

const std::vector<ConfigKey>& experiment_keys() {
  static const std::vector<ConfigKey> keys = {
      {"$schema", "The path of this schema, for editors", kTextSchema},
      {"format", "Version of the config format", R"({"const": 1})"},
      {"name", "Names the result folder",
       R"({"type": "string", "pattern": "^[A-Za-z0-9_][A-Za-z0-9_.-]*$"})"},
      {"title", "Shown in reports", kTextSchema},
      {"description", "Shown in reports", kTextSchema},
      {"seed", "With a problem and a trial number, it decides the instance",
       R"({"type": "integer", "minimum": 0})"},
      {"trials", "Instances of each problem", kCountSchema},
      {"problems", "Blocks of problems", one_or_more("problem")},
      {"algorithms", "The algorithms to run", one_or_more("algorithm")},
      {"max_iterations", "For every method that takes it and does not set it", kCountSchema},
      {"tolerance", "For every method that takes it and does not set it",
       R"({"type": "number", "minimum": 0})"},
      {"time_limit", "Seconds for one solve", kSecondsSchema},
      {"hints", "Whether methods get the problems' hints", kFlagSchema},
      {"metrics", "Recorded beside the relative error",
       R"({"type": ["string", "array"], "items": {"enum": ["error", "nse_db", "rmse", "mape", "psnr"]}})"},
      {"trace", "Records errors along the iterations",
       R"({"type": ["boolean", "object"], "additionalProperties": false, "properties": {"dense_until": )" +
           kCountSchema + R"(, "measures": )" + kTextsSchema + "}}"},
      {"tuning", "The held-out share, and the most combinations that a method may try",
       R"({"type": "object", "additionalProperties": false, "properties": {"budget": )" + kCountSchema +
           R"(, "holdout": {"type": "number", "exclusiveMinimum": 0, "maximum": 0.5}}})"},
      {"figures", "See docs/outputs.md", kObjectsSchema},
      {"tables", "See docs/outputs.md", kObjectsSchema},
      {"claims", "See docs/outputs.md", kObjectsSchema}};
  return keys;
}

const std::vector<ConfigKey>& problem_keys() {
  static const std::vector<ConfigKey> keys = {
      {"name", "A template over the fields and tags, such as r={rank}", kTextSchema},
      {"tags", "Coordinates of your own", kObjectSchema},
      {"hints", "What methods are told",
       R"({"type": "object", "additionalProperties": false, "properties": {"rank": {}, "rank_bound": {}}})"},
      {"trials", "Replaces the experiment's number", kCountSchema},
      {"inferred", "Fields that the source does not print", kTextsSchema},
      {"preview", "Keeps small pictures of trial 0, of these slices",
       R"({"type": ["boolean", "integer", "array"]})"}};
  return keys;
}

const std::vector<ConfigKey>& algorithm_keys() {
  static const std::vector<ConfigKey> keys = {
      {"name", "An algorithm of `lacuna list`, or a name for the command", kTextSchema},
      {"command", "An external algorithm, run as COMMAND FOLDER in the config's folder", kTextSchema},
      {"label", "A template over the parameters, such as psi={psi}", kTextSchema},
      {"parameters", "Values by name", kObjectSchema},
      {"grid", "Lists of values by name: one label for each combination", kObjectSchema},
      {"rows", "Chosen combinations of parameters", kObjectsSchema},
      {"tune", "Lists of values by name, to choose from on held-out entries", kObjectSchema},
      {"origin", "Says that the parameters are the source's", R"({"const": "published"})"},
      {"inferred", "Parameters that the source does not print", kTextsSchema},
      {"from_truth", "Parameters that were chosen with knowledge of the truth", kTextsSchema},
      {"hints", "Whether it gets the problems' hints", kFlagSchema},
      {"only", "Runs only on problems with these coordinates", kObjectSchema},
      {"cases", "Parameters for the problems that `when` selects", kObjectsSchema},
      {"time_limit", "Replaces the experiment's", kSecondsSchema},
      {"developed_on", "The data that the method was developed on, for leaderboards", kTextSchema}};
  return keys;
}

std::vector<std::string> names_of(const std::vector<ConfigKey>& keys) {
  std::vector<std::string> names;
  for (const ConfigKey& key : keys) names.push_back(key.name);
  return names;
}

}  // namespace lacuna
