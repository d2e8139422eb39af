#include <cmath>
#include <lacuna/automatic/regression.hpp>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/products.hpp>
#include <limits>

namespace lacuna {
namespace {

constexpr Index kRegressionIterations = 20;
constexpr double kRegressionTolerance = 2e-3;
// The covariance counts imaginary columns of uncorrelated entries: one, and this many for each row.
constexpr double kPriorColumnsPerRow = 0.02;

/// Gauss-Jordan elimination without pivoting, which a positive definite matrix allows. The matrices are so
/// small that a call to a blocked factorization would cost more than the work.
void invert_in_place(Eigen::Map<Matrix> a) {
  for (Index k = 0; k < a.cols(); ++k) {
    const double inverse = 1 / a(k, k);
    a.col(k) *= -inverse;
    a(k, k) = inverse - 1;
    for (Index j = 0; j < a.cols(); ++j) {
      if (j != k) a.col(j) += double{a(k, j)} * a.col(k);
    }
    a(k, k) = inverse;
  }
}

class ColumnRegression {
 public:
  explicit ColumnRegression(const Observations& data)
      : rows_(data.shape()[0]), gaps_(data.shape()[1]), mean_(Vector::Zero(rows_)) {
    const Tensor given = data.scaled(1 / data.rms()).dense(std::numeric_limits<double>::quiet_NaN());
    const auto values = as_matrix(given, rows_).array();
    const Eigen::ArrayXd counts = (!values.isNaN()).cast<double>().rowwise().sum().max(1);
    centres_ = values.isNaN().select(0, values).rowwise().sum() / counts;
    filled_ = values.isNaN().select(0, values.colwise() - centres_.array());
    spreads_ = (filled_.rowwise().squaredNorm().array() / counts).sqrt().max(1e-150);
    filled_.array().colwise() /= spreads_.array();
    centres_ *= data.rms();
    spreads_ *= data.rms();
    for (Index j = 0; j < values.cols(); ++j) {
      for (Index i = 0; i < rows_; ++i) {
        if (std::isnan(values(i, j))) gaps_[j].push_back(static_cast<int>(i));
      }
    }
    uncertainty_ = (static_cast<double>(values.cols()) - counts).matrix().asDiagonal();
  }

  /// One iteration. Returns the root mean square change of the gaps, in units of their rows' spread.
  double improve() {
    learn_precision();
    uncertainty_.setZero();
    const Matrix pulls = product(precision_, filled_.colwise() - mean_);
    double squares = 0;
    double count = 0;
    for (Index j = 0; j < filled_.cols(); ++j) {
      const auto gaps = gaps_in(j);
      const auto covariance = gap_covariance(j);
      const Vector pull = pulls.col(j)(gaps);
      const Vector change = covariance.lazyProduct(pull);
      filled_.col(j)(gaps) -= change;
      uncertainty_(gaps, gaps) += covariance;
      squares += change.squaredNorm();
      count += static_cast<double>(gaps.size());
    }
    return std::sqrt(squares / std::max(count, 1.0));
  }

  /// Observed entries are predicted from the others too, so that the residuals show what regression misses.
  ModelPtr model() {
    Matrix predicted = filled_;
    const Matrix pulls = product(precision_, filled_.colwise() - mean_);
    for (Index j = 0; j < filled_.cols(); ++j) {
      const auto gaps = gaps_in(j);
      Vector own = precision_.diagonal();
      if (gaps.size() > 0) {
        const Matrix across = precision_(Eigen::seqN(0, rows_), gaps);
        own -= product(across, gap_covariance(j)).cwiseProduct(across).rowwise().sum();
        own(gaps).setConstant(std::numeric_limits<double>::infinity());
      }
      predicted.col(j) -= pulls.col(j).cwiseQuotient(own);
    }
    return dense_model(to_tensor((spreads_.asDiagonal() * predicted).colwise() + centres_));
  }

 private:
  [[nodiscard]] Eigen::Map<const Eigen::ArrayXi> gaps_in(Index column) const {
    return {gaps_[column].data(), std::ssize(gaps_[column])};
  }

  void learn_precision() {
    const double prior = 1 + kPriorColumnsPerRow * static_cast<double>(rows_);
    mean_ = filled_.rowwise().mean();
    precision_ = row_gram(filled_.colwise() - mean_) + uncertainty_;
    precision_.diagonal().array() += prior;
    precision_ /= static_cast<double>(filled_.cols()) + prior;
    invert_in_place({precision_.data(), rows_, rows_});
  }

  /// The covariance of a column's gaps, given its observations.
  Eigen::Map<Matrix> gap_covariance(Index column) {
    const auto gaps = gaps_in(column);
    work_.resize(rows_, rows_);
    Eigen::Map<Matrix> covariance(work_.data(), gaps.size(), gaps.size());
    covariance = precision_(gaps, gaps);
    invert_in_place(covariance);
    return covariance;
  }

  Index rows_;
  std::vector<std::vector<int>> gaps_;
  Vector centres_;
  Vector spreads_;
  /// The standardised data, with the gaps at their expected values.
  Matrix filled_;
  Vector mean_;
  Matrix precision_;
  /// The sum of the gaps' covariances.
  Matrix uncertainty_;
  Matrix work_;
};

ModelPtr solve_regression(Run& run) {
  ColumnRegression regression(run.data());
  const ModelSource model = [&] { return regression.model(); };
  while (run.next()) {
    const double change = regression.improve();
    run.report(change, model);
    if (run.iteration() > 1 && change < kRegressionTolerance) run.stop(StopReason::kConverged);
  }
  return model();
}

}  // namespace

Algorithm regression_method() {
  return {.name = "regression",
          .domain = Domain::kMatrix,
          .parameters = {parameter::max_iterations(kRegressionIterations)},
          .solve = solve_regression};
}

double regression_cost(const Observations& data, Index mode) {
  const ModeSplit split(data.shape(), mode);
  const auto rows = static_cast<double>(split.length);
  const double gaps = rows * (1 - 0.9 * data.sampling_ratio());
  const double per_column = 100 + 0.1 * rows * rows + gaps * gaps * (6 + 0.15 * gaps);
  return kRegressionIterations *
         (static_cast<double>(split.columns()) * per_column + 0.2 * rows * rows * rows);
}

}  // namespace lacuna
