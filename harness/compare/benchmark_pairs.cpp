#include <fmt/format.h>

#include <cmath>
#include <lacuna/compare/comparison.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/support/process.hpp>

// Google Benchmark's JSON files.
namespace lacuna::compare {
namespace {

using analysis::Moments;

struct Timings {
  /// Of the logarithms. A file that has only aggregates gives them to first order.
  [[nodiscard]] Moments moments() const {
    return log_seconds.empty() ? Moments(repetitions, std::log(mean), deviation / mean)
                               : Moments(log_seconds);
  }
  [[nodiscard]] bool measured() const { return !log_seconds.empty() || mean > 0; }

  std::vector<double> log_seconds;
  Index repetitions = 1;
  double mean = 0;
  double deviation = 0;
  bool failed = false;
};

struct BenchmarkFile {
  explicit BenchmarkFile(const std::filesystem::path& path);

  std::string clock;
  std::string program;
  std::vector<std::string> names;
  std::map<std::string, Timings> timings;
};

double real_seconds(const JsonNode& entry) {
  static const std::map<std::string, double> units = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  return entry.at("real_time").real() * units.at(entry.at("time_unit").choice({"ns", "us", "ms", "s"}));
}

BenchmarkFile::BenchmarkFile(const std::filesystem::path& path) {
  const JsonNode file = JsonNode::read(path);
  if (!file.is_object() || !file.find("benchmarks")) {
    file.fail("no 'benchmarks' in it; expected Google Benchmark's JSON, or a result folder");
  }
  if (const std::optional<JsonNode> context = file.find("context")) {
    clock = context->text_or("host_name");
    for (const char* key : {"library_build_type", "lacuna_build_type", "lacuna_arch", "lacuna_compiler"}) {
      if (context->find(key)) clock += ", " + context->text_or(key);
    }
    program = context->text_or("executable");
  }
  for (const JsonNode& entry : file.items("benchmarks")) {
    const std::string name = entry.text_or("run_name", entry.at("name").text());
    const auto [place, is_new] = timings.try_emplace(name);
    if (is_new) names.push_back(name);
    Timings& found = place->second;
    const std::string aggregate = entry.text_or("aggregate_name");
    if (entry.flag_or("error_occurred", false)) {
      found.failed = true;
    } else if (aggregate == "mean") {
      found.mean = real_seconds(entry);
      found.repetitions = entry.integer_or("repetitions", 1);
    } else if (aggregate == "stddev") {
      found.deviation = real_seconds(entry);
    } else if (aggregate.empty() && real_seconds(entry) > 0) {
      found.log_seconds.push_back(std::log(real_seconds(entry)));
    }
  }
}

}  // namespace

Section pair_benchmarks(const std::filesystem::path& baseline, const std::filesystem::path& candidate) {
  const BenchmarkFile before(baseline);
  const BenchmarkFile after(candidate);
  Section section{.name = "benchmarks"};
  if (before.clock != after.clock) {
    section.notes.push_back(
        fmt::format("Seconds are not judged: the baseline ran on {}; the candidate on {}. To time the "
                    "baseline here, run this "
                    "in a build of its code:",
                    before.clock, after.clock));
    section.commands.push_back(shell_quoted(before.program) +
                               " --benchmark_repetitions=10 --benchmark_out=retimed.json");
    return section;
  }
  std::vector<std::string> unpaired;
  for (const std::string& name : after.names) {
    const Timings& timings = after.timings.at(name);
    const auto twin = before.timings.find(name);
    if (twin == before.timings.end() || !twin->second.measured() ||
        (!timings.measured() && !timings.failed)) {
      unpaired.push_back(name);
      continue;
    }
    // A benchmark that now fails is a sure loss of success.
    const Contrast contrast =
        timings.failed ? Contrast::paired(Measure::kSuccess, std::vector{1.0, 1.0}, std::vector{0.0, 0.0})
                       : Contrast::unpaired(Measure::kSeconds, twin->second.moments(), timings.moments());
    section.gated.push_back(
        {.baseline = {.name = name}, .candidate = {.name = name}, .rows = {{.contrasts = {contrast}}}});
  }
  if (section.gated.empty()) {
    throw InputError(
        fmt::format("{} and {} have no benchmark in common", baseline.string(), candidate.string()));
  }
  if (!unpaired.empty()) section.notes.push_back(fmt::format("Not timed on both sides: {}.", join(unpaired)));
  return section;
}

}  // namespace lacuna::compare
