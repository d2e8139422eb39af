#pragma once

#include <lacuna/core/model.hpp>
#include <lacuna/core/random.hpp>
#include <lacuna/problems/problem.hpp>

namespace lacuna {

/// Raise it with any change to what a generator, a mask or the noise draws: it is part of every instance's
/// id.
inline constexpr int kGeneratorVersion = 1;

/// The synthetic generators, and last "file".
const std::vector<ProblemPart>& generators();

/// Throws InputError if a synthetic problem's fields do not suit each other.
void check_generator(const Settings& fields, const Shape& shape);

/// A synthetic problem's truth.
ModelPtr generate(const Settings& fields, const Shape& shape, Random& random);

}  // namespace lacuna
