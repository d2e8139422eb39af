#pragma once

#include <cstdint>
#include <lacuna/core/registry.hpp>
#include <string_view>

namespace lacuna::test {

struct Problem {
  Tensor truth;
  Observations data;
};

Tensor gaussian_tensor(const Shape& shape, std::uint64_t seed);
/// A sum of `rank` Gaussian outer products, so its CP, Tucker and train ranks are all at most `rank`.
Tensor low_rank_tensor(const Shape& shape, Index rank, std::uint64_t seed);
/// Observes a uniformly drawn share of the entries.
Problem sampled(Tensor truth, double ratio, std::uint64_t seed);
/// The 12 x 10 x 8 problem with 477 observations on which the methods' check values are known.
Problem check_problem();

double relative_error(const Tensor& truth, const Tensor& estimate);
/// NSE in dB once the observed entries are put back.
double filled_nse_db(const Problem& problem, const Estimate& estimate);
/// Solves with a built-in algorithm.
Estimate solve_with(std::string_view name, const Observations& data, const Settings& settings = {});

}  // namespace lacuna::test
