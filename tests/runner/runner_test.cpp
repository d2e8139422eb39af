#include <unistd.h>

#include <csignal>
#include <lacuna/records/folder.hpp>
#include <lacuna/records/parser.hpp>
#include <lacuna/run/runner.hpp>
#include <lacuna/support/files.hpp>
#include <support/catch.hpp>

using namespace lacuna;

namespace {

/// Runs one trial of a user's own method, as the command line does.
Trial trial_of(const std::function<ModelPtr(Run&)>& method, const std::string& keys = "") {
  const auto folder =
      std::filesystem::temp_directory_path() / ("lacuna-runner-test-" + std::to_string(::getpid()));
  write_file(folder / "own.json", "{" + keys + R"("algorithms": "own",
      "problems": {"generator": "gaussian", "shape": [6, 5], "rank": 1, "observed": 0.5, "noise": 0.1}})");
  Registry registry;
  registry.add({.name = "own", .parameters = {parameter::max_iterations(25)}, .solve = method});
  const RunSummary summary =
      run_experiments({folder / "own.json"}, registry, {.out = folder, .isolate = true});
  Trial trial = read_trials(summary.folders.at(0)).at(0);
  CHECK(summary.failures == (trial.status == Status::kFailed ? 1 : 0));
  std::filesystem::remove_all(folder);
  return trial;
}

}  // namespace

TEST_CASE("A user's method that crashes or hangs or answers badly fails only its trial") {
  const Trial crashed = trial_of([](Run&) -> ModelPtr {
    std::fputs("last words", stderr);
    std::raise(SIGKILL);
    return nullptr;
  });
  CHECK_THAT(crashed.note, contains("signal 9"));
  CHECK(crashed.standard_error == "last words");
  const auto hang = [](Run&) -> ModelPtr {
    while (true) ::pause();
  };
  CHECK(trial_of(hang, R"("time_limit": 0.01,)").stop_reason == "time-limit");
  CHECK(trial_of([](Run&) -> ModelPtr { throw std::runtime_error("no luck"); }).note == "no luck");
  CHECK_THAT(trial_of([](Run&) { return constant_model({6, 5}, kAbsent); }).note, contains("NaN"));
  CHECK_THAT(trial_of([](Run&) { return constant_model({5, 6}, 1); }).note, contains("5 x 6"));
}

TEST_CASE("A trace is thinned and ends in the result and is off the clock") {
  const auto shrinking = [](Run& run) {
    const auto model = [&] { return constant_model({6, 5}, 10 / static_cast<double>(run.iteration())); };
    const auto slow_model = [&] {
      ::usleep(20'000);
      return model();
    };
    while (run.next())
      run.report(1, slow_model, {{"twice", 2 * static_cast<double>(run.iteration())}, {"other", 0}});
    return model();
  };
  const Trial trial = trial_of(shrinking, R"("trace": {"dense_until": 3, "measures": "twice"},)");
  CHECK(trial.trace.iterations == std::vector<Index>{1, 2, 3, 4, 6, 10, 15, 20, 25});
  CHECK(trial.trace.measures ==
        std::map<std::string, std::vector<double>>{{"twice", {2, 4, 6, 8, 12, 20, 30, 40, 50}}});
  CHECK(trial.seconds < 8 * 0.02);
  for (const Scope scope : {Scope::kModel, Scope::kFilled, Scope::kHidden}) {
    CHECK(trial.trace.error(scope).back() == Approx(trial.scores(scope).error).epsilon(1e-3));
  }
}

TEST_CASE("A record reads back as it was written and a torn one does not") {
  Trial trial = {.problem = "a \"quoted\"\nname",
                 .coordinates = {{"shape", Shape{3, 4}}, {"noise", 1.0}, {"rank", Index{2}}, {"flag", true}},
                 .instance = "id",
                 .probes = {1.0 / 3, -2e-9},
                 .label = "l",
                 .from_truth = {"rank"},
                 .metrics = {Scores{.error = 0.1}, Scores{.error = 0.01, .rmse = 3}, Scores{.error = 0.02}},
                 .findings = {{"rank", 2}},
                 .trace = {{1, 2}, {0.5, 1}, {{{1, 0.1}, {0.1, 0.01}, {0.2, 0.02}}}},
                 .provenance = std::make_shared<Provenance>(Provenance{"c", "m", "b", 3})};
  const std::string line = record_line(trial);
  RecordParser parser;
  const Trial read = parser.parse(line).value();
  CHECK(record_line(read) == line);
  CHECK(read.coordinates.values() == trial.coordinates.values());
  CHECK(read.trace.error(Scope::kHidden)[0] == Approx(0.2));
  CHECK(same_instance(read, trial));
  trial.probes[1] += 1e-8;
  CHECK_FALSE(same_instance(read, trial));
  for (std::size_t length = 0; length < line.size(); ++length)
    REQUIRE_FALSE(parser.parse(line.substr(0, length)));
  CHECK_THROWS_WITH(parser.parse(R"({"format": 2})"), contains("format 2"));
}
