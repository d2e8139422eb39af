#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/io/array_file.hpp>
#include <lacuna/problems/problem.hpp>
#include <lacuna/run/external.hpp>
#include <lacuna/support/files.hpp>
#include <lacuna/support/json.hpp>
#include <lacuna/support/process.hpp>
#include <mutex>
#include <nlohmann/json.hpp>

namespace lacuna {

namespace fs = std::filesystem;

namespace {

constexpr Index kExternalIterations = 1000;

/// The MAT library is not safe to call from two threads.
std::mutex mat_library;

class ExchangeFolder {
 public:
  ExchangeFolder() {
    std::string pattern = fs::absolute(fs::temp_directory_path() / "lacuna-XXXXXX");
    if (::mkdtemp(pattern.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), pattern);
    path_ = pattern;
  }
  ~ExchangeFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  ExchangeFolder(const ExchangeFolder&) = delete;
  ExchangeFolder& operator=(const ExchangeFolder&) = delete;

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

void write_problem(const fs::path& folder, const ExternalCall& call, const Observations& data) {
  const Tensor observed = data.dense(kAbsent);
  write_tensor(folder / "observed.npy", observed);
  {
    const std::scoped_lock lock(mat_library);
    write_tensor(folder / "observed.mat", observed, "observed");
  }
  Json problem = {{"shape", data.shape()},
                  {"seed", call.seed},
                  {"max_iterations", kExternalIterations},
                  {"threads", call.threads},
                  {"time_limit", call.time_limit},
                  {"trace", static_cast<bool>(call.checkpoint)},
                  {"parameters", Json::object()}};
  for (const auto& [name, value] : call.settings.values()) {
    if (!call.hints.has(name)) problem["parameters"][name] = json_of(value);
    // One place serves a script, whether its rank was a hint, was set or was tuned.
    if (name == "max_iterations" || name == "rank" || name == "rank_bound") problem[name] = json_of(value);
  }
  write_file(folder / "problem.json", json_text(problem, 2));
}

Tensor read_answer_array(const fs::path& file) {
  if (file.extension() != ".mat") return read_tensor(file);
  const std::scoped_lock lock(mat_library);
  try {
    return read_tensor(file, {.variable = "estimate"});
  } catch (const InputError&) {
    return read_tensor(file);
  }
}

ModelPtr read_answer(const fs::path& file, const Shape& shape) {
  // MATLAB drops modes of length 1 from the end.
  const auto trimmed = [](Shape lengths) {
    while (lengths.size() > 1 && lengths.back() == 1) lengths.pop_back();
    return lengths;
  };
  Tensor answer = read_answer_array(file);
  if (trimmed(answer.shape()) != trimmed(shape)) {
    throw InputError(fmt::format("{} has the shape {}, not {}", file.string(), shape_text(answer.shape()),
                                 shape_text(shape)));
  }
  const auto gaps =
      std::ranges::count_if(answer.values(), [](double value) { return !std::isfinite(value); });
  if (gaps > 0)
    throw InputError(fmt::format("{} holds NaN in {} of its {} entries", file.string(), gaps, answer.size()));
  answer.resize(shape);
  return dense_model(std::move(answer));
}

void read_checkpoints(const JsonNode& result, const fs::path& folder, const ExternalCall& call,
                      Estimate& estimate) {
  Index previous = -1;
  for (const JsonNode& checkpoint : result.items("checkpoints")) {
    const Index number = checkpoint.at("iteration").integer(Range::above(static_cast<double>(previous)));
    const fs::path file = folder / checkpoint.at("file").text();
    const Iteration iteration = {.number = number,
                                 .seconds = checkpoint.at("seconds").real(Range::at_least(0)),
                                 .model = [&] { return read_answer(file, estimate.model->shape()); }};
    if (call.checkpoint) call.checkpoint(iteration);
    estimate.iterations = std::max(estimate.iterations, number);
    previous = number;
  }
}

Attempt read_attempt(const fs::path& folder, const ExternalCall& call, const Shape& shape,
                     const ProcessResult& process) {
  const fs::path file = folder / (fs::exists(folder / "estimate.npy") ? "estimate.npy" : "estimate.mat");
  if (!fs::exists(file)) throw InputError("the command wrote neither estimate.npy nor estimate.mat");
  Attempt attempt = {.estimate = {.model = read_answer(file, shape),
                                  .stop_reason = StopReason::kConverged,
                                  .seconds = process.seconds,
                                  .settings = call.settings},
                     .stop_reason = "finished",
                     .cpu_seconds = process.cpu_seconds};
  if (!fs::exists(folder / "result.json")) return attempt;
  const JsonNode result = JsonNode::read(folder / "result.json");
  Estimate& estimate = attempt.estimate;
  if (const auto seconds = result.find("seconds")) {
    estimate.seconds = seconds->real(Range::at_least(0));
    attempt.startup_seconds = std::max(process.seconds - estimate.seconds, 0.0);
  }
  estimate.iterations = result.integer_or("iterations", 0, Range::at_least(0));
  estimate.note = result.text_or("note");
  attempt.stop_reason = result.text_or("stop_reason", attempt.stop_reason);
  read_checkpoints(result, folder, call, estimate);
  return attempt;
}

ProcessOptions process_options(const ExternalCall& call) {
  ProcessOptions options = {
      .directory = call.directory, .time_limit = call.time_limit, .cancelled = call.cancelled};
  for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS",
                           "NUMBA_NUM_THREADS", "NUMEXPR_NUM_THREADS", "JULIA_NUM_THREADS"}) {
    options.environment[name] = std::to_string(call.threads);
  }
  return options;
}

}  // namespace

Attempt solve_externally(const ExternalCall& call, const Observations& data) {
  const ExchangeFolder folder;
  write_problem(folder.path(), call, data);
  const std::string line = call.command + " " + shell_quoted(folder.path().string());
  const ProcessResult process = run_process({"/bin/sh", "-c", line}, process_options(call));
  if (!process.succeeded()) {
    const std::string limit = process.timed_out ? fmt::format(" of {} s", call.time_limit) : "";
    throw SolveFailure("the command " + process.ending() + limit, process.errors, process.timed_out);
  }
  try {
    return read_attempt(folder.path(), call, data.shape(), process);
  } catch (const InputError& error) {
    // The folder is gone by the time anyone reads the message.
    std::string message = error.what();
    if (const std::string prefix = folder.path() / ""; message.starts_with(prefix))
      message.erase(0, prefix.size());
    throw SolveFailure(message, process.errors);
  }
}

void check_external_size(const Shape& shape) {
  if (entry_count(shape) <= kMaxDenseEntries) return;
  throw InputError(
      fmt::format("an external gets a dense array, and {} has over 2^26 entries", shape_text(shape)));
}

}  // namespace lacuna
