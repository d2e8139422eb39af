#pragma once

#include <lacuna/core/random.hpp>
#include <lacuna/problems/problem.hpp>

namespace lacuna {

const std::vector<ProblemPart>& masks();

/// Throws InputError if the mask does not suit the problem, or would keep nothing.
void check_mask(const Problem& problem);

/// The number of entries that the mask keeps: exact for a random mask, and otherwise about that.
Index expected_observations(const Problem& problem);

/// One flag for each of the known entries: whether it is observed.
std::vector<bool> draw_mask(const Problem& problem, const Observations& known, Index trial, Random& random);

/// The first numbers of NumPy's legacy generator, as `np.random.seed(seed); np.random.rand(count)`.
std::vector<double> numpy_uniforms(std::uint32_t seed, Index count);

}  // namespace lacuna
