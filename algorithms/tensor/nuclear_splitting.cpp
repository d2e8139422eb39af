#include <lacuna/linalg/modes.hpp>
#include <lacuna/tensor/nuclear_splitting.hpp>

namespace lacuna {

NuclearSplitting::NuclearSplitting(std::vector<NuclearTerm> terms, const Tensor& start)
    : terms_(std::move(terms)) {
  std::erase_if(terms_, [&](const NuclearTerm& term) { return start.shape()[term.mode] == 1; });
  if (terms_.size() == 2 && terms_[0].weight == terms_[1].weight && terms_[0].spared == terms_[1].spared) {
    terms_.pop_back();
  }
  copies_.assign(terms_.size(), start);
}

Index NuclearSplitting::take_multipliers(double threshold) {
  Index components = 0;
  for (Index term = 0; term < count(); ++term)
    components += take_multiplier(terms_[term], threshold, copies_[term]);
  return components;
}

Index NuclearSplitting::take_multiplier(const NuclearTerm& term, double threshold, Tensor& copy) {
  const double amount = term.weight * threshold;
  const Eigenpairs pairs = mode_basis_above(copy, term.mode, amount * amount);
  const Index rank = pairs.values.size();
  if (rank == 0) return 0;
  Vector gains = 1 - amount / pairs.values.array().sqrt();
  gains.head(std::min(term.spared, rank)).setOnes();
  const Matrix removed = -pairs.vectors * gains.asDiagonal();
  // Past half of the mode's length, one square product is less work than two thin ones.
  if (2 * rank > removed.rows()) {
    Matrix remainder = product_nt(removed, pairs.vectors);
    remainder.diagonal().array() += 1;
    mode_product(copy, remainder, Op::kPlain, term.mode, scratch_);
    std::swap(copy, scratch_);
  } else {
    mode_product(copy, pairs.vectors, Op::kTransposed, term.mode, scratch_);
    add_mode_product(scratch_, removed, term.mode, copy);
  }
  return rank;
}

Stretch::Values NuclearSplitting::mean(const Stretch& stretch) const {
  Stretch::Values sum = stretch.of(copies_.front());
  for (Index term = 1; term < count(); ++term) sum += stretch.of(copies_[term]);
  return sum * (1 / static_cast<double>(count()));
}

void NuclearSplitting::shift(const Stretch& stretch, const Stretch::Values& shared, double carried) {
  for (Tensor& copy : copies_) stretch.of(copy) = shared + carried * stretch.of(copy);
}

double nuclear_splitting_memory(const ProblemSize& size) {
  // The copies, the scratch tensor, and two for an unfolding or a Gram matrix with its eigenvectors.
  return (static_cast<double>(size.shape.size()) + 3) * size.dense_bytes();
}

}  // namespace lacuna
