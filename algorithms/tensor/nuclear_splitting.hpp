#pragma once

#include <lacuna/core/algorithm.hpp>
#include <vector>

// What SNN, HaLRTC and LRTC-TNN share: ADMM with one copy of the tensor for each penalised unfolding.
namespace lacuna {

/// The nuclear norm of one unfolding, and its copy of the tensor.
struct NuclearTerm {
  /// Sets `shrunk` to `input` with its singular values lowered by weight x threshold. Those that do
  /// not exceed this amount are dropped. Returns how many are left.
  Index shrink(double threshold);

  Index mode = 0;
  double weight = 1;
  /// This many leading singular values are kept whole, unless they are dropped.
  Index spared = 0;
  /// The estimate plus this term's scaled multiplier, which is never stored apart.
  Tensor input;
  Tensor shrunk;
  Tensor coefficients;
};

/// Takes one term for each mode and leaves out those that add nothing: modes of length 1, and a matrix's
/// transpose. The rest get tensors of zeros.
std::vector<NuclearTerm> essential_terms(const Shape& shape, std::vector<NuclearTerm> terms);

/// For Algorithm::memory.
double nuclear_splitting_memory(const ProblemSize& size, const Settings& settings);

}  // namespace lacuna
