#pragma once

#include <cstdint>
#include <lacuna/problems/problem.hpp>

namespace lacuna {

/// One draw of a problem. A solver gets `data` and `solver_seed`, and nothing else.
struct Instance {
  Observations data;
  std::uint64_t solver_seed = 0;
  /// What estimates are scored against, at the observed entries and at the hidden ones.
  Observations observed_truth;
  Observations hidden_truth;
  /// The hidden entries that each one in `hidden_truth` stands for: 1 unless they are a sample.
  double hidden_weight = 1;
  /// For PSNR.
  double peak = 0;
  std::string mask_hash;
  std::vector<double> probes;
};

/// The fields that every problem takes, whatever its generator and mask.
const std::vector<Parameter>& common_problem_fields();

/// The entries whose truth a problem knows, with zeros for the values of a synthetic one.
Observations known_positions(const Problem& problem);

/// Depends on the problem's identity, the seed and the trial number alone, as the instance does.
std::string instance_id(const Problem& problem, Index seed, Index trial);
Instance make_instance(const Problem& problem, Index seed, Index trial);

}  // namespace lacuna
