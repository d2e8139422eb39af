#include <lacuna/core/error.hpp>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <lacuna/tensor/ifctc.hpp>

namespace lacuna {
namespace {

/// TT-SVD: truncates the bonds from first to last, each seeing what the earlier ones left.
class TrainTruncation final : public DenseIfctcOperator {
 public:
  TrainTruncation(const Observations& data, std::vector<Index> ranks)
      : DenseIfctcOperator(data),
        ranks_(std::move(ranks)),
        cores_(data.order()),
        remainders_(ranks_.size()) {}

  [[nodiscard]] ModelPtr model() const override { return train_model(cores_); }

 protected:
  void project(const Tensor& z, Tensor& projected) override {
    const Index bonds = std::ssize(ranks_);
    std::vector<Matrix> bases;
    Index left_rank = 1;
    for (Index bond = 0; bond < bonds; ++bond) {
      const Index rows = left_rank * z.shape()[bond];
      if (bond > 0) remainders_[bond - 1].resize({rows, remainders_[bond - 1].size() / rows});
      const Tensor& input = bond == 0 ? z : remainders_[bond - 1];
      const Matrix& basis = bases.emplace_back(mode_basis(input, 0, std::min(ranks_[bond], rows)).vectors);
      mode_product(input, basis, Op::kTransposed, 0, remainders_[bond]);
      cores_[bond] = to_tensor(basis);
      cores_[bond].resize({left_rank, z.shape()[bond], basis.cols()});
      left_rank = basis.cols();
    }
    cores_[bonds] = remainders_.back();
    cores_[bonds].resize({left_rank, z.shape()[bonds], 1});

    for (Index bond = bonds - 1; bond >= 0; --bond) {
      const Matrix& basis = bases[bond];
      multiply(basis, Op::kPlain, as_matrix(remainders_[bond], basis.cols()), Op::kPlain,
               as_matrix(bond == 0 ? projected : remainders_[bond - 1], basis.rows()));
    }
  }

 private:
  std::vector<Index> ranks_;
  std::vector<Tensor> cores_;
  std::vector<Tensor> remainders_;  ///< What is left to the right of each bond.
};

/// One number is a cap on every bond, since those at the ends are often shorter. A list must fit.
void check_train_ranks(const Shape& shape, const Settings& settings) {
  const std::vector<Index> ranks = settings.integers("rank", std::ssize(shape) - 1);
  const bool one_number = std::ranges::count(ranks, ranks[0]) == std::ssize(ranks);
  bool constrained = false;
  Index largest = 0;
  for (Index bond = 0; bond < std::ssize(ranks); ++bond) {
    const Index rows = ModeSplit(shape, bond + 1).before;
    const Index limit = std::min(rows, entry_count(shape) / rows);
    if (!one_number && ranks[bond] > limit) {
      throw InputError("rank is " + std::to_string(ranks[bond]) + " after mode " + std::to_string(bond) +
                       " of a " + shape_text(shape) + " array, where the limit is " + std::to_string(limit));
    }
    constrained |= ranks[bond] < limit;
    largest = std::max(largest, limit);
  }
  if (!constrained) {
    throw InputError("rank is full between all modes of a " + shape_text(shape) +
                     " array, so it says nothing about the gaps; it must be under " +
                     std::to_string(largest));
  }
}

}  // namespace

Algorithm methods::iftt() {
  return {
      .name = "iftt",
      .description =
          {.purpose = "IFCTC with truncation to a tensor train",
           .when_to_pick =
               "Order 4 and up, where a Tucker core grows too large, when the train ranks are known.",
           .citation =
               "Goulart and Favier, A general iterative imputation scheme with feedback control for "
               "tensor completion (IFCTC), 2017, whose conclusion proposes hierarchical models; the "
               "truncation is from Oseledets, Tensor-train decomposition, SIAM J. Sci. Comput. 33(5), 2011",
           .departures = {"The paper gives no such algorithm: this one is ours. With `psi` = 0 it is "
                          "tensor-train hard thresholding."}},
      .parameters = {parameter::per_mode_rank(
                         "Train ranks, one fewer than the modes; one number is a cap on them all"),
                     parameter::psi(0.8), parameter::max_iterations(1000),
                     parameter::tolerance(1e-8, "the relative change of the model")},
      .check = check_train_ranks,
      .memory =
          [](const ProblemSize& size, const Settings&) {
            return 4 * size.dense_bytes() + 24 * static_cast<double>(size.observed);
          },
      .solve =
          [](Run& run) {
            TrainTruncation truncation(run.data(), run.settings().integers("rank", run.data().order() - 1));
            return ifctc(run, truncation);
          }};
}

}  // namespace lacuna
