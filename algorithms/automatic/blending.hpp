#pragma once

#include <lacuna/automatic/validation.hpp>

namespace lacuna {

/// Weighs the scored candidates, refits those that count on all the observations, and records the expected
/// error and a note in the run. The validation has at least one fold.
ModelPtr blend(Search& search, const Validation& validation);

}  // namespace lacuna
