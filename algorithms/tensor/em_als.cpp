#include <lacuna/core/error.hpp>
#include <lacuna/core/random.hpp>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <lacuna/tensor/ifctc.hpp>

namespace lacuna {
namespace {

/// The number of leading modes that makes the squarest matrix of the tensor, with the rows it gives.
std::pair<Index, Index> squarest_split(const Shape& shape) {
  const auto sides = [&](Index mode) {
    const Index rows = ModeSplit(shape, mode).before;
    return rows + entry_count(shape) / rows;
  };
  Index best = 1;
  for (Index mode = 2; mode < std::ssize(shape); ++mode) {
    if (sides(mode) < sides(best)) best = mode;
  }
  return {best, ModeSplit(shape, best).before};
}

/// One sweep of alternating least squares. The modes are cut in two groups: one product with the
/// tensor serves all the modes of a group, so a sweep takes three such products at any order.
class AlsSweep final : public DenseIfctcOperator {
 public:
  AlsSweep(const Observations& data, Index rank, std::uint64_t seed)
      : DenseIfctcOperator(data, Tensor(data.shape(), data.mean())), rank_(rank) {
    std::tie(cut_, rows_) = squarest_split(data.shape());
    const Tensor start = data.dense(data.mean());
    Random random(derive_seed(seed, "em-als"));
    for (Index mode = 0; mode < data.order(); ++mode) {
      const Matrix leading = mode_basis(start, mode, std::min(rank, data.shape()[mode])).vectors;
      Matrix& factor = factors_.emplace_back(leading.rows(), rank);
      random.fill_normal({factor.data(), static_cast<std::size_t>(factor.size())});
      factor.colwise().normalize();
      factor.leftCols(leading.cols()) = leading;
      grams_.push_back(column_gram(factor));
    }
    trailing_ = joined(cut_, data.order());
  }

  [[nodiscard]] ModelPtr model() const override { return cp_model(factors_); }

 protected:
  void project(const Tensor& z, Tensor& projected) override {
    refit_group(0, cut_, product(as_matrix(z, rows_), trailing_));
    refit_group(cut_, z.order(), product_tn(as_matrix(z, rows_), joined(0, cut_)));
    move_scales_to_first_mode();
    trailing_ = joined(cut_, z.order());
    multiply(joined(0, cut_), Op::kPlain, trailing_, Op::kTransposed, as_matrix(projected, rows_));
  }

 private:
  /// The Khatri-Rao product of the factors from `first` up to `end`.
  [[nodiscard]] Matrix joined(Index first, Index end) const {
    if (first == end) return Matrix::Ones(1, rank_);
    return khatri_rao(std::span(factors_).subspan(first, end - first));
  }

  /// `contracted` is the tensor times the other group's Khatri-Rao product.
  void refit_group(Index first, Index end, const Matrix& contracted) {
    for (Index mode = first; mode < end; ++mode) {
      const Matrix before = joined(first, mode);
      const Matrix after = joined(mode + 1, end);
      const Index length = factors_[mode].rows();
      Matrix right_sides(length, rank_);
      for (Index term = 0; term < rank_; ++term) {
        const Eigen::Map<const Matrix> slab(contracted.col(term).data(), before.rows() * length,
                                            after.rows());
        const Vector reduced = slab * after.col(term);
        right_sides.col(term).noalias() =
            Eigen::Map<const Matrix>(reduced.data(), before.rows(), length).transpose() * before.col(term);
      }
      Matrix normal = Matrix::Ones(rank_, rank_);
      for (Index other = 0; other < std::ssize(grams_); ++other) {
        if (other != mode) normal.array() *= grams_[other].array();
      }
      factors_[mode] = solve_symmetric(normal, right_sides.transpose()).transpose();
      grams_[mode] = column_gram(factors_[mode]);
    }
  }

  void move_scales_to_first_mode() {
    for (Index mode = 1; mode < std::ssize(factors_); ++mode) {
      for (Index term = 0; term < rank_; ++term) {
        factors_[0].col(term) *= factors_[mode].col(term).norm();
        factors_[mode].col(term).normalize();
      }
      grams_[mode] = column_gram(factors_[mode]);
    }
  }

  Index rank_;
  Index cut_ = 1;
  Index rows_ = 1;
  std::vector<Matrix> factors_;
  std::vector<Matrix> grams_;
  Matrix trailing_;  ///< joined(cut_, order), kept from one sweep to the next.
};

/// With one outer product for each fibre of the longest mode, the model fits any array.
void check_cp_rank(const Shape& shape, const Settings& settings) {
  const Index fibres = entry_count(shape) / std::ranges::max(shape);
  if (settings.integer("rank") < fibres) return;
  throw InputError("parameter 'rank' = " + std::to_string(settings.integer("rank")) +
                   " fits any array of shape " + shape_text(shape) +
                   ", so it says nothing about the gaps; it must be under " + std::to_string(fibres));
}

double em_als_memory(const ProblemSize& size, const Settings& settings) {
  const Index rows = squarest_split(size.shape).second;
  const Index sides = rows + entry_count(size.shape) / rows;
  const auto rank = static_cast<double>(settings.integer("rank"));
  const auto squares = static_cast<double>(size.shape.size() + 4);
  return 3 * size.dense_bytes() + 24 * static_cast<double>(size.observed) +
         8 * rank * (5 * static_cast<double>(sides) + squares * rank);
}

}  // namespace

Algorithm methods::em_als() {
  return {
      .name = "em-als",
      .description =
          {.purpose =
               "A CP model by alternating least squares with imputation: IFCTC with one sweep as operator",
           .when_to_pick =
               "Data that are a sum of a few outer products, such as fluorescence spectra, or when "
               "the factors are to be interpreted. Try `psi` = 0.8 for fewer sweeps.",
           .citation = "Tomasi and Bro, PARAFAC and missing values, Chemometrics and Intelligent Laboratory "
                       "Systems 75(2), 2005",
           .departures = {"`psi` adds the feedback of IFCTC; its default of 0 is the published method.",
                          "The stop is that of IFCTC, on the change of the model, where the N-way toolbox "
                          "watches the misfit and the imputed values.",
                          "The factors start as singular vectors of the data filled with their mean, with "
                          "random columns beyond a mode's length, and are not extrapolated."}},
      .parameters = {parameter::rank("Number of outer products; it may exceed a mode's length"),
                     parameter::psi(0), parameter::max_iterations(2500),
                     parameter::tolerance(1e-7, "the relative change of the model")},
      .check = check_cp_rank,
      .memory = em_als_memory,
      .solve = [](Run& run) {
        AlsSweep sweep(run.data(), run.settings().integer("rank"), run.options().seed);
        return ifctc(run, sweep);
      }};
}

}  // namespace lacuna
