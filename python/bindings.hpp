#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <chrono>
#include <lacuna/core/parameters.hpp>
#include <mutex>

namespace lacuna::python {

namespace py = pybind11;

void bind_complete(py::module_& module);
void bind_run(py::module_& module);

template <typename Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

/// The values are text, which the library parses and checks as it does for `--set`.
Settings settings_of(const std::map<std::string, std::string>& texts);

/// Lets Python's signal handlers run while C++ works without the GIL, and keeps what they raise.
class SignalWatch {
 public:
  /// Whether a handler has raised, as on Ctrl-C. Call it without the GIL.
  bool raised();
  /// The exception, or None.
  [[nodiscard]] const py::object& exception() const { return exception_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex_;
  Clock::time_point checked_ = Clock::now();
  bool raised_ = false;
  py::object exception_ = py::none();
};

}  // namespace lacuna::python
