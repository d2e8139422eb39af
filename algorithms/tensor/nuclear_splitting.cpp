#include <lacuna/linalg/modes.hpp>
#include <lacuna/tensor/nuclear_splitting.hpp>

namespace lacuna {

Index NuclearTerm::shrink(double threshold) {
  const double amount = weight * threshold;
  const Eigenpairs pairs = mode_basis_above(input, mode, amount * amount);
  const Index rank = pairs.values.size();
  if (rank == 0) {
    flat(shrunk).setZero();
    return 0;
  }
  Vector gains = 1 - amount / pairs.values.array().sqrt();
  gains.head(std::min(spared, rank)).setOnes();
  const Matrix scaled = pairs.vectors * gains.asDiagonal();
  // Past half of the mode's length, one square product is less work than two thin ones.
  if (2 * rank > scaled.rows()) {
    mode_product(input, product_nt(scaled, pairs.vectors), Op::kPlain, mode, shrunk);
  } else {
    mode_product(input, pairs.vectors, Op::kTransposed, mode, coefficients);
    mode_product(coefficients, scaled, Op::kPlain, mode, shrunk);
  }
  return rank;
}

std::vector<NuclearTerm> essential_terms(const Shape& shape, std::vector<NuclearTerm> terms) {
  std::erase_if(terms, [&](const NuclearTerm& term) { return shape[term.mode] == 1; });
  if (terms.size() == 2 && terms[0].weight == terms[1].weight && terms[0].spared == terms[1].spared) {
    terms.pop_back();
  }
  for (NuclearTerm& term : terms) term.input = term.shrunk = Tensor(shape);
  return terms;
}

double nuclear_splitting_memory(const ProblemSize& size, const Settings& /*settings*/) {
  // Two and a half arrays a term; the estimate and its copy; a Gram matrix with its eigenvectors.
  return (2.5 * static_cast<double>(size.shape.size()) + 5) * size.dense_bytes();
}

}  // namespace lacuna
