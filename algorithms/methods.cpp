#include <lacuna/core/registry.hpp>
#include <lacuna/methods.hpp>

namespace lacuna {

const Registry& builtin_algorithms() {
  static const Registry registry = [] {
    Registry built;
#define LACUNA_METHOD(name) built.add(methods::name());
#include <lacuna/methods.def>
#undef LACUNA_METHOD
    return built;
  }();
  return registry;
}

}  // namespace lacuna
