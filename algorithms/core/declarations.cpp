#include <lacuna/core/parameters.hpp>

namespace lacuna::parameter {

Parameter max_iterations(Index fallback) {
  return integer("max_iterations", fallback, Range::at_least(1), "Iteration limit");
}

Parameter tolerance(double fallback, std::string_view measure) {
  return real("tolerance", fallback, Range::at_least(0),
              "Stop when " + std::string(measure) + " is below this; 0 runs every iteration");
}

Parameter rank(std::string help) {
  return {
      .name = "rank", .type = ParameterType::kInteger, .help = std::move(help), .range = Range::at_least(1)};
}

Parameter per_mode_rank(std::string help) {
  Parameter declared = rank(std::move(help));
  declared.type = ParameterType::kIntegers;
  return declared;
}

Parameter integer(std::string name, Index fallback, Range range, std::string help) {
  return {.name = std::move(name),
          .type = ParameterType::kInteger,
          .help = std::move(help),
          .fallback = fallback,
          .range = range};
}

Parameter real(std::string name, double fallback, Range range, std::string help) {
  return {.name = std::move(name), .help = std::move(help), .fallback = fallback, .range = range};
}

Parameter derived_real(std::string name, std::string when_absent, Range range, std::string help) {
  return optional(real(std::move(name), 0, range, std::move(help)), std::move(when_absent));
}

Parameter flag(std::string name, bool fallback, std::string help) {
  return {
      .name = std::move(name), .type = ParameterType::kFlag, .help = std::move(help), .fallback = fallback};
}

Parameter choice(std::string name, std::vector<std::string> choices, std::string help) {
  return {.name = std::move(name),
          .type = ParameterType::kText,
          .help = std::move(help),
          .fallback = choices.front(),
          .choices = std::move(choices)};
}

Parameter optional(Parameter declared, std::string when_absent) {
  declared.fallback.reset();
  declared.when_absent = std::move(when_absent);
  return declared;
}

}  // namespace lacuna::parameter
