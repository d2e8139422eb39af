#pragma once

#include <lacuna/core/algorithm.hpp>
#include <lacuna/tensor/stretches.hpp>
#include <vector>

// What SNN, HaLRTC and LRTC-TNN share: ADMM with one copy of the tensor for each penalised unfolding.
namespace lacuna {

/// The nuclear norm of one unfolding.
struct NuclearTerm {
  Index mode = 0;
  double weight = 1;
  /// This many leading singular values are kept whole, unless they are dropped.
  Index spared = 0;
};

/// Each copy is the estimate plus its term's scaled multiplier. Shrinking it leaves only what was taken
/// off, which is the next multiplier, so a term needs one tensor and not three.
class NuclearSplitting {
 public:
  /// Takes one term for each mode, and leaves out those that add nothing: modes of length 1, and a
  /// matrix's transpose. Every copy begins as `start`.
  NuclearSplitting(std::vector<NuclearTerm> terms, const Tensor& start);

  /// Lowers each copy's singular values by weight x threshold, and replaces the copy by what that takes
  /// off. Returns how many singular values stay positive.
  Index take_multipliers(double threshold);
  [[nodiscard]] Stretch::Values mean(const Stretch& stretch) const;
  /// Replaces each copy by `shared` + `carried` x itself.
  void shift(const Stretch& stretch, const Stretch::Values& shared, double carried);

  [[nodiscard]] Index count() const { return std::ssize(terms_); }
  [[nodiscard]] Index mode(Index term) const { return terms_[term].mode; }
  [[nodiscard]] const Tensor& copy(Index term) const { return copies_[term]; }

 private:
  Index take_multiplier(const NuclearTerm& term, double threshold, Tensor& copy);

  std::vector<NuclearTerm> terms_;
  std::vector<Tensor> copies_;
  Tensor scratch_;
};

/// Of a NuclearSplitting, for Algorithm::memory.
double nuclear_splitting_memory(const ProblemSize& size);

}  // namespace lacuna
