#include <algorithm>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/models/factored.hpp>

namespace lacuna {
namespace {

Shape row_counts(const std::vector<Matrix>& factors) {
  Shape shape;
  for (const Matrix& factor : factors) shape.push_back(factor.rows());
  return shape;
}

Shape middle_lengths(const std::vector<Tensor>& cores) {
  Shape shape;
  for (const Tensor& core : cores) shape.push_back(core.shape()[1]);
  return shape;
}

bool factors_finite(const std::vector<Matrix>& factors) {
  return std::ranges::all_of(factors, [](const Matrix& factor) { return factor.allFinite(); });
}

ModelParts parts_with_factors(std::string form, const std::vector<Matrix>& factors) {
  ModelParts parts{.form = std::move(form), .shape = row_counts(factors)};
  for (std::size_t mode = 0; mode < factors.size(); ++mode) {
    parts.arrays["factor" + std::to_string(mode)] = to_tensor(factors[mode]);
  }
  return parts;
}

std::vector<Matrix> transposes(const std::vector<Matrix>& factors) {
  std::vector<Matrix> rows;
  rows.reserve(factors.size());
  for (const Matrix& factor : factors) rows.emplace_back(factor.transpose());
  return rows;
}

/// Evaluates a model that is contracted one mode at a time, from the last to the first.
/// `contract(mode, index, in, out)` takes the partial result past one mode, and `first` holds a column for
/// each index of mode 0. Neighbouring entries share their last indices, and so most of the work.
template <typename Contract>
std::vector<double> contract_at(const Shape& shape, std::span<const Index> offsets, const Vector& start,
                                const Matrix& first, const Contract& contract) {
  const Index order = std::ssize(shape);
  const Index count = std::ssize(offsets);
  std::vector<Index> strides;
  for (Index mode = 0; mode < order; ++mode) strides.push_back(ModeSplit(shape, mode).before);
  std::vector<double> values(count);
#pragma omp parallel if (count > 50000)
  {
    std::vector<Vector> partial(order + 1, start);
    std::vector<Index> suffix(order, -1);
    Index fibre_start = -shape[0];
#pragma omp for schedule(static)
    for (Index k = 0; k < count; ++k) {
      const Index offset = offsets[k];
      if (offset < fibre_start || offset >= fibre_start + shape[0]) {
        for (Index mode = order - 1; mode > 0; --mode) {
          const Index wanted = offset / strides[mode];
          if (wanted != suffix[mode]) contract(mode, wanted % shape[mode], partial[mode + 1], partial[mode]);
          suffix[mode] = wanted;
        }
        fibre_start = suffix[1] * shape[0];
      }
      values[k] = first.col(offset - fibre_start).dot(partial[1]);
    }
  }
  return values;
}

}  // namespace

Matrix khatri_rao(std::span<const Matrix> factors) {
  Matrix result = factors.front();
  for (const Matrix& factor : factors.subspan(1)) {
    Matrix grown(result.rows() * factor.rows(), result.cols());
    for (Index term = 0; term < result.cols(); ++term) {
      for (Index row = 0; row < factor.rows(); ++row) {
        grown.col(term).segment(row * result.rows(), result.rows()) = factor(row, term) * result.col(term);
      }
    }
    result.swap(grown);
  }
  return result;
}

CpModel::CpModel(std::vector<Matrix> factors) : Model(row_counts(factors)), factors_(std::move(factors)) {}

std::vector<double> CpModel::at(std::span<const Index> offsets) const {
  const std::vector<Matrix> rows = transposes(factors_);
  return contract_at(shape(), offsets, Vector::Ones(rows[0].rows()), rows[0],
                     [&](Index mode, Index index, const Vector& in, Vector& out) {
                       out = in.cwiseProduct(rows[mode].col(index));
                     });
}

Tensor CpModel::dense() const {
  // Splitting the modes where both halves are smallest keeps the two Khatri-Rao products small.
  const auto rows_built = [&](Index split) {
    const ModeSplit halves(shape(), split);
    return halves.before + halves.length * halves.after;
  };
  Index split = 1;
  while (split + 1 < std::ssize(factors_) && rows_built(split + 1) <= rows_built(split)) ++split;
  const Matrix left = khatri_rao(std::span(factors_).first(split));
  Tensor tensor;
  tensor.resize(shape());
  multiply(left, Op::kPlain, khatri_rao(std::span(factors_).subspan(split)), Op::kTransposed,
           as_matrix(tensor, left.rows()));
  return tensor;
}

ModelParts CpModel::parts() const {
  return parts_with_factors(factors_.size() == 2 ? "low-rank" : "cp", factors_);
}

bool CpModel::finite() const { return factors_finite(factors_); }

TuckerModel::TuckerModel(Tensor core, std::vector<Matrix> factors)
    : Model(row_counts(factors)), core_(std::move(core)), factors_(std::move(factors)) {}

std::vector<double> TuckerModel::at(std::span<const Index> offsets) const {
  if (core_.size() == 0) return std::vector<double>(offsets.size());
  const std::vector<Matrix> rows = transposes(factors_);
  return contract_at(
      shape(), offsets, flat(core_), rows[0], [&](Index mode, Index index, const Vector& in, Vector& out) {
        const Index rank = rows[mode].rows();
        out.noalias() = Eigen::Map<const Matrix>(in.data(), in.size() / rank, rank) * rows[mode].col(index);
      });
}

Tensor TuckerModel::dense() const {
  return core_.size() == 0 ? Tensor(shape()) : multi_product(core_, factors_, Op::kPlain);
}

ModelParts TuckerModel::parts() const {
  ModelParts tucker = parts_with_factors("tucker", factors_);
  tucker.arrays["core"] = core_;
  return tucker;
}

bool TuckerModel::finite() const { return all_finite(core_.values()) && factors_finite(factors_); }

TrainModel::TrainModel(std::vector<Tensor> cores) : Model(middle_lengths(cores)), cores_(std::move(cores)) {}

std::vector<double> TrainModel::at(std::span<const Index> offsets) const {
  return contract_at(shape(), offsets, Vector::Ones(1), as_matrix(cores_[0], shape()[0]).transpose(),
                     [&](Index mode, Index index, const Vector& in, Vector& out) {
                       const Index rank = cores_[mode].shape()[0];
                       out.noalias() =
                           as_matrix(cores_[mode], rank * shape()[mode]).middleRows(index * rank, rank) * in;
                     });
}

Tensor TrainModel::dense() const {
  Tensor left = cores_.front();
  Index rows = shape()[0];
  for (const Tensor& core : std::span(cores_).subspan(1)) {
    Tensor grown;
    grown.resize({rows, core.shape()[1], core.shape()[2]});
    multiply(as_matrix(left, rows), Op::kPlain, as_matrix(core, core.shape()[0]), Op::kPlain,
             as_matrix(grown, rows));
    rows *= core.shape()[1];
    left = std::move(grown);
  }
  left.resize(shape());
  return left;
}

ModelParts TrainModel::parts() const {
  ModelParts train{.form = "train", .shape = shape()};
  for (std::size_t mode = 0; mode < cores_.size(); ++mode)
    train.arrays["core" + std::to_string(mode)] = cores_[mode];
  return train;
}

bool TrainModel::finite() const {
  return std::ranges::all_of(cores_, [](const Tensor& core) { return all_finite(core.values()); });
}

ModelPtr low_rank_model(Matrix left, Matrix right) {
  std::vector<Matrix> factors(2);
  factors[0] = std::move(left);
  factors[1] = std::move(right);
  return cp_model(std::move(factors));
}

ModelPtr cp_model(std::vector<Matrix> factors) { return std::make_shared<CpModel>(std::move(factors)); }

ModelPtr tucker_model(Tensor core, std::vector<Matrix> factors) {
  return std::make_shared<TuckerModel>(std::move(core), std::move(factors));
}

ModelPtr train_model(std::vector<Tensor> cores) { return std::make_shared<TrainModel>(std::move(cores)); }

ModelPtr constant_model(const Shape& shape, double value) {
  std::vector<Matrix> factors;
  for (const Index length : shape)
    factors.emplace_back(Matrix::Constant(length, 1, factors.empty() ? value : 1));
  return cp_model(std::move(factors));
}

}  // namespace lacuna
