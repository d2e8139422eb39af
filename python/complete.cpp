#include <lacuna/complete/completion.hpp>
#include <lacuna/complete/progress.hpp>
#include <lacuna/complete/saved_model.hpp>

#include "arrays.hpp"
#include "bindings.hpp"

namespace lacuna::python {
namespace {

/// For each of the first modes, the names of its indices, or none.
using Labels = std::vector<std::vector<std::string>>;

template <typename T>
std::vector<T> vector_of(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

Array<double> array_of_values(const std::vector<double>& values) {
  return Array<double>(std::ssize(values), values.data());
}

py::dict dict_of(ModelParts parts) {
  py::dict arrays;
  for (auto& [name, tensor] : parts.arrays) arrays[name.c_str()] = array_of(std::move(tensor));
  py::list children;
  for (ModelParts& child : parts.children) children.append(dict_of(std::move(child)));
  return py::dict(py::arg("form") = parts.form, py::arg("shape") = parts.shape, py::arg("arrays") = arrays,
                  py::arg("children") = children);
}

py::dict complete_observations(const Observations& data, CompletionOptions options, double quiet_seconds) {
  SignalWatch signals;
  FitProgress progress(false);
  if (quiet_seconds == 0) options.say = [&](const std::string& line) { progress.say(line); };
  options.observer = [&](const Iteration& iteration) {
    if (iteration.seconds >= quiet_seconds) progress.show(iteration);
    return signals.raised() ? std::optional(StopReason::kInterrupted) : std::nullopt;
  };
  Completion done = without_gil([&] { return complete(data, options); });
  const std::string summary = done.summary();
  return py::dict(
      py::arg("summary") = summary, py::arg("warnings") = done.warnings,
      py::arg("filled") = options.at ? array_of_values(done.values) : array_of(std::move(done.filled)),
      py::arg("predictor") = std::move(done.predictor), py::arg("interruption") = signals.exception());
}

void bind_observations(py::module_& module) {
  py::class_<Observations>(module, "Observations")
      .def(py::init(&known_entries))
      .def(py::init([](const Shape& shape, const Array<Index>& offsets, const Array<double>& values) {
        return without_gil([&] { return Observations(shape, vector_of(offsets), vector_of(values)); });
      }))
      .def_property_readonly("shape", &Observations::shape);
}

void bind_predictor(py::module_& module) {
  py::class_<Predictor>(module, "Predictor")
      .def(py::init(&load_model))
      .def("save", [](const Predictor& self, const std::filesystem::path& path) { save_model(path, self); })
      .def("at",
           [](const Predictor& self, const Array<Index>& offsets) {
             return array_of_values(without_gil([&] { return self.at(entries_of(offsets)); }));
           })
      .def("parts", [](const Predictor& self) { return dict_of(self.model->parts()); })
      .def_property_readonly("shape", [](const Predictor& self) { return self.model->shape(); });
}

}  // namespace

void bind_complete(py::module_& module) {
  bind_observations(module);
  bind_predictor(module);
  module.def(
      "complete",
      [](const Observations& data, const std::string& algorithm,
         const std::map<std::string, std::string>& parameters, const std::optional<Array<Index>>& at,
         std::uint64_t seed, int threads, std::pair<double, double> bounds, const std::string& fallback,
         std::optional<double> time_limit, bool holdout, const Labels& labels, double quiet_seconds) {
        CompletionOptions options{.algorithm = algorithm,
                                  .settings = settings_of(parameters),
                                  .seed = seed,
                                  .threads = threads,
                                  .bounds = {.low = bounds.first, .high = bounds.second},
                                  .fallback = fallback,
                                  .time_limit = time_limit,
                                  .holdout = holdout,
                                  .modes = numbered_modes(data.order(), 0)};
        for (std::size_t mode = 0; mode < labels.size(); ++mode) options.modes.at(mode).labels = labels[mode];
        if (at) options.at = vector_of(*at);
        return complete_observations(data, std::move(options), quiet_seconds);
      },
      py::arg("data"), py::arg("algorithm"), py::arg("parameters"), py::arg("at"), py::arg("seed"),
      py::arg("threads"), py::arg("bounds"), py::arg("fallback"), py::arg("time_limit"), py::arg("holdout"),
      py::arg("labels"), py::arg("quiet_seconds"));
}

}  // namespace lacuna::python
