#include <algorithm>
#include <lacuna/core/error.hpp>
#include <lacuna/core/registry.hpp>

namespace lacuna {

void Registry::add(Algorithm algorithm) {
  if (has(algorithm.name)) throw InputError("the algorithm name '" + algorithm.name + "' is taken");
  algorithms_.push_back(std::move(algorithm));
}

bool Registry::has(std::string_view name) const {
  return std::ranges::count(algorithms_, name, &Algorithm::name) > 0;
}

const Algorithm& Registry::get(std::string_view name) const {
  const auto found = std::ranges::find(algorithms_, name, &Algorithm::name);
  if (found == algorithms_.end()) throw InputError(unknown_name_message("algorithm", name, names()));
  return *found;
}

std::vector<std::string> Registry::names() const {
  std::vector<std::string> all_names;
  for (const Algorithm& algorithm : algorithms_) all_names.push_back(algorithm.name);
  return all_names;
}

}  // namespace lacuna
