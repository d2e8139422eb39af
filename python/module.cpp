#include <lacuna/catalog/listing.hpp>
#include <lacuna/core/error.hpp>

#include "bindings.hpp"

namespace lacuna::python {

Settings settings_of(const std::map<std::string, std::string>& texts) {
  Settings settings;
  for (const auto& [name, text] : texts) settings.set(name, text);
  return settings;
}

bool SignalWatch::raised() {
  // Taking the GIL from a busy thread costs milliseconds, which is more than many iterations do.
  constexpr std::chrono::milliseconds kInterval(200);
  const std::lock_guard lock(mutex_);
  if (raised_ || Clock::now() - checked_ < kInterval) return raised_;
  const py::gil_scoped_acquire gil;
  raised_ = PyErr_CheckSignals() != 0;
  if (raised_) exception_ = py::error_already_set().value();
  checked_ = Clock::now();
  return raised_;
}

}  // namespace lacuna::python

PYBIND11_MODULE(_core, module) {
  module.attr("version") = LACUNA_VERSION;
  pybind11::register_exception<lacuna::InputError>(module, "InputError", PyExc_ValueError);
  module.def("algorithms",
             [] { return lacuna::listing(lacuna::builtin_algorithms(), "", lacuna::ListingFormat::kJson); });
  lacuna::python::bind_complete(module);
  lacuna::python::bind_run(module);
}
