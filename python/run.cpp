#include <lacuna/records/folder.hpp>
#include <lacuna/run/runner.hpp>
#include <set>

#include "arrays.hpp"
#include "bindings.hpp"

namespace lacuna::python {
namespace {

/// A Python solver: the function, the parameters that it declares, and text that stands for its code.
using Solver = std::tuple<py::function, std::vector<Parameter>, std::string>;

/// Calls Python solvers on the runner's threads, where Ctrl-C does not reach by itself. The GIL guards it.
class SolverCalls {
 public:
  ModelPtr call(py::handle function, const Run& run) {
    Tensor observed = run.data().dense(std::numeric_limits<double>::quiet_NaN());
    const py::gil_scoped_acquire gil;
    const Running running(threads_);
    const py::object estimate =
        function(array_of(std::move(observed)), run.settings().values(), run.options().seed);
    return dense_model(tensor_of(estimate.cast<Array<double>>()));
  }

  void interrupt() {
    const py::gil_scoped_acquire gil;
    for (const unsigned long thread : threads_) PyThreadState_SetAsyncExc(thread, PyExc_KeyboardInterrupt);
    threads_.clear();
  }

 private:
  struct Running {
    explicit Running(std::set<unsigned long>& all) : threads(all) {
      threads.insert(PyThread_get_thread_ident());
    }
    ~Running() { threads.erase(PyThread_get_thread_ident()); }

    std::set<unsigned long>& threads;
  };

  std::set<unsigned long> threads_;
};

py::dict run_with_solvers(const std::vector<std::string>& configs,
                          const std::map<std::string, Solver>& solvers, RunOptions options,
                          const RunListener& listener) {
  SolverCalls calls;
  Registry registry = builtin_algorithms();
  for (const auto& [name, solver] : solvers) {
    // A handle, unlike a function, may be copied without the GIL.
    const py::handle function = std::get<0>(solver);
    registry.add({.name = name, .parameters = std::get<1>(solver), .solve = [&calls, function](Run& run) {
                    return calls.call(function, run);
                  }});
    options.fingerprints[name] = std::get<2>(solver);
  }
  SignalWatch signals;
  options.language = "Python";
  options.cancelled = [&] {
    if (!signals.raised()) return false;
    calls.interrupt();
    return true;
  };
  const RunSummary summary =
      without_gil([&] { return run_experiments(configs, registry, options, listener); });
  return py::dict(py::arg("folders") = summary.folders, py::arg("interruption") = signals.exception());
}

Parameter declared_parameter(std::string name, const std::string& type, std::optional<std::string> fallback,
                             bool required) {
  using enum ParameterType;
  static const std::map<std::string, ParameterType> kTypes = {
      {"bool", kFlag}, {"int", kInteger}, {"float", kReal}, {"str", kText}, {"tuple", kIntegers}};
  return {.name = std::move(name),
          .type = kTypes.at(type),
          .fallback = std::move(fallback),
          .when_absent = required ? "" : "the function's own"};
}

}  // namespace

void bind_run(py::module_& module) {
  using Path = std::filesystem::path;
  py::class_<Parameter>(module, "Parameter").def(py::init(&declared_parameter));
  module.def("record_lines", [](const Path& folder) {
    std::vector<std::string> lines;
    for_each_trial(folder, [&](const Trial& trial) { lines.push_back(record_line(trial)); });
    return lines;
  });
  module.def(
      "run",
      [](const std::vector<std::string>& configs, const std::vector<std::string>& algorithms,
         const std::map<std::string, Solver>& solvers, const std::map<std::string, std::string>& parameters,
         const std::vector<std::string>& problems, std::optional<Index> trials, std::optional<int> jobs,
         int threads, const Path& out, const std::optional<Path>& data, const Path& shipped, bool verbose) {
        RunOptions options{.out = out,
                           .trials = trials,
                           .jobs = jobs,
                           .threads = threads,
                           .algorithms = algorithms,
                           .set = settings_of(parameters),
                           .problems = problems,
                           .data = data.value_or(Path()),
                           .shipped = shipped};
        return run_with_solvers(configs, solvers, std::move(options),
                                verbose ? terminal_listener() : RunListener());
      },
      py::arg("configs"), py::arg("algorithms"), py::arg("solvers"), py::arg("parameters"),
      py::arg("problems"), py::arg("trials"), py::arg("jobs"), py::arg("threads"), py::arg("out"),
      py::arg("data"), py::arg("shipped"), py::arg("verbose"));
}

}  // namespace lacuna::python
