#pragma once

#include <lacuna/automatic/choice.hpp>
#include <lacuna/automatic/validation.hpp>

namespace lacuna {

/// Weighs the scored candidates, and refits those that count on all the observations. The validation has at
/// least one fold.
Choice blend(Search& search, const Validation& validation);

}  // namespace lacuna
