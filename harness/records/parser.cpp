#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/records/parser.hpp>
#include <unordered_map>

// Records are read with simdjson, since comparing 100,000 trials is mostly parsing them.
namespace lacuna {

namespace {

using Element = simdjson::dom::element;
using Members = simdjson::dom::object;
using Items = simdjson::dom::array;

void read_field(Element json, std::string& into) { into = std::string_view(json); }
void read_field(Element json, bool& into) { into = bool(json); }
void read_field(Element json, Index& into) { into = std::int64_t(json); }
void read_field(Element json, int& into) { into = static_cast<int>(std::int64_t(json)); }
void read_field(Element json, double& into) { into = json.is_null() ? kAbsent : double(json); }

template <typename T>
void read_field(Element json, std::vector<T>& into) {
  const Items items(json);
  into.reserve(items.size());
  for (const Element item : items) read_field(item, into.emplace_back());
}

template <typename T>
void read_field(Element json, std::map<std::string, T>& into) {
  for (const auto& [name, value] : Members(json)) read_field(value, into[std::string(name)]);
}

Value value_of(Element json) {
  if (json.is_bool()) return bool(json);
  if (json.is_int64()) return Index{std::int64_t(json)};
  if (json.is_string()) return std::string(std::string_view(json));
  if (!json.is_array()) return json.is_null() ? kAbsent : double(json);
  std::vector<Index> list;
  read_field(json, list);
  return list;
}

void read_field(Element json, Settings& into) {
  for (const auto& [name, value] : Members(json)) into.set(std::string(name), value_of(value));
}

void read_field(Element json, Status& into) {
  const auto found = std::ranges::find(kStatusNames, std::string_view(json));
  if (found == kStatusNames.end()) {
    throw InputError(unknown_name_message("status", std::string_view(json), kStatusNames));
  }
  into = static_cast<Status>(found - kStatusNames.begin());
}

void read_field(Element json, std::array<Scores, 3>& into) {
  for (const auto& [scope, values] : Members(json)) {
    const auto found = std::ranges::find(kScopeNames, scope);
    if (found == kScopeNames.end()) continue;
    Scores& scores = into.at(found - kScopeNames.begin());
    for (const auto& [name, value] : Members(values)) {
      if (name == "error") read_field(value, scores.error);
      if (name == "rmse") read_field(value, scores.rmse);
      if (name == "mape") read_field(value, scores.mape);
      if (name == "psnr") read_field(value, scores.psnr);
    }
  }
}

void read_field(Element json, Trace& into) {
  auto& [model, filled, hidden] = into.errors;
  for (const auto& [name, value] : Members(json)) {
    if (name == "iterations") read_field(value, into.iterations);
    if (name == "seconds") read_field(value, into.seconds);
    if (name == "model_db") read_field(value, model);
    if (name == "filled_db") read_field(value, filled);
    if (name == "hidden_db") read_field(value, hidden);
    if (name == "measures") read_field(value, into.measures);
  }
  const auto fits = [&](const std::vector<double>& list) { return list.size() == into.iterations.size(); };
  if (!fits(into.seconds) || !fits(model) || !fits(filled) || !(hidden.empty() || fits(hidden)) ||
      !std::ranges::all_of(into.measures, [&](const auto& measure) { return fits(measure.second); })) {
    throw InputError("the lists of its trace differ in length");
  }
  const double to_logarithm = std::log(10.0) / 20;
  for (std::vector<double>& errors : into.errors) {
    for (double& error : errors) error = std::exp(error * to_logarithm);
  }
}

void derive_hidden_trace(Trial& trial) {
  auto& [model, filled, hidden] = trial.trace.errors;
  if (!hidden.empty()) return;
  const double last = trial.scores(Scope::kFilled).error;
  const double factor = trial.scores(Scope::kHidden).error / last;
  hidden = filled;
  for (double& error : hidden) error *= factor;
}

/// A trial with its provenance laid flat, as on a line.
struct FlatRecord : Trial, Provenance {};

template <auto Member>
void read_member(Element json, FlatRecord& record) {
  read_field(json, record.*Member);
}

const std::unordered_map<std::string_view, void (*)(Element, FlatRecord&)> kFieldReaders = {
    {"experiment", read_member<&Trial::experiment>},
    {"problem", read_member<&Trial::problem>},
    {"coordinates", read_member<&Trial::coordinates>},
    {"trial", read_member<&Trial::trial>},
    {"instance", read_member<&Trial::instance>},
    {"mask_hash", read_member<&Trial::mask_hash>},
    {"probes", read_member<&Trial::probes>},
    {"label", read_member<&Trial::label>},
    {"algorithm", read_member<&Trial::algorithm>},
    {"parameters", read_member<&Trial::parameters>},
    {"origin", read_member<&Trial::origin>},
    {"inferred", read_member<&Trial::inferred>},
    {"hints", read_member<&Trial::hints>},
    {"from_truth", read_member<&Trial::from_truth>},
    {"added", read_member<&Trial::added>},
    {"command", read_member<&Trial::command>},
    {"language", read_member<&Trial::language>},
    {"status", read_member<&Trial::status>},
    {"stop_reason", read_member<&Trial::stop_reason>},
    {"iterations", read_member<&Trial::iterations>},
    {"metrics", read_member<&Trial::metrics>},
    {"seconds", read_member<&Trial::seconds>},
    {"cpu_seconds", read_member<&Trial::cpu_seconds>},
    {"startup_seconds", read_member<&Trial::startup_seconds>},
    {"tuning_seconds", read_member<&Trial::tuning_seconds>},
    {"threads", read_member<&Trial::threads>},
    {"work", read_member<&Trial::work>},
    {"findings", read_member<&Trial::findings>},
    {"note", read_member<&Trial::note>},
    {"stderr", read_member<&Trial::standard_error>},
    {"trace", read_member<&Trial::trace>},
    {"key", read_member<&Trial::key>},
    {"fingerprint", read_member<&Trial::fingerprint>},
    {"commit", read_member<&Provenance::commit>},
    {"machine", read_member<&Provenance::machine>},
    {"build", read_member<&Provenance::build>},
    {"jobs", read_member<&Provenance::jobs>},
};

void check_record_format(Element json) {
  std::int64_t format = 0;
  if (json["format"].get(format) != simdjson::SUCCESS)
    throw InputError("not a trial record: it has no format");
  if (format > kRecordFormat) {
    throw InputError(
        fmt::format("the record has format {}; this release reads up to {}", format, kRecordFormat));
  }
}

}  // namespace

struct RecordParser::State {
  simdjson::dom::parser parser;
  std::shared_ptr<const Provenance> provenance = std::make_shared<Provenance>();
};

RecordParser::RecordParser() : state_(std::make_unique<State>()) {}
RecordParser::~RecordParser() = default;

std::optional<Trial> RecordParser::parse(std::string_view line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  Element json;
  if (state_->parser.parse(line.data(), line.size()).get(json) != simdjson::SUCCESS) return std::nullopt;
  check_record_format(json);
  FlatRecord record;
  for (const auto& [name, value] : Members(json)) {
    const auto reader = kFieldReaders.find(name);
    try {
      if (reader != kFieldReaders.end()) reader->second(value, record);
    } catch (const simdjson::simdjson_error&) {
      throw InputError(fmt::format("the field '{}' has the wrong type", name));
    }
  }
  if (record.instance.empty() || record.label.empty())
    throw InputError("the record lacks its instance or label");
  derive_hidden_trace(record);
  if (*state_->provenance != record) state_->provenance = std::make_shared<Provenance>(record);
  record.provenance = state_->provenance;
  return std::move(static_cast<Trial&>(record));
}

}  // namespace lacuna
