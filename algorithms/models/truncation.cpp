#include <algorithm>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/models/factored.hpp>
#include <lacuna/models/truncation.hpp>

namespace lacuna {
namespace {

/// The model as a core and orthonormal factors, or as a core alone.
TuckerParts orthogonalised(const Model& model) {
  const auto* tucker = dynamic_cast<const TuckerModel*>(&model);
  const auto* cp = dynamic_cast<const CpModel*>(&model);
  if (tucker == nullptr && cp == nullptr) return {model.dense(), {}};
  const std::vector<Matrix>& factors = tucker != nullptr ? tucker->factors() : cp->factors();
  TuckerParts parts;
  if (std::ranges::any_of(factors, [](const Matrix& factor) { return factor.cols() == 0; })) {
    for (const Index length : model.shape()) parts.factors.emplace_back(Matrix::Identity(length, 1));
    parts.core = Tensor(Shape(factors.size(), 1));
    return parts;
  }
  std::vector<Matrix> triangles;
  for (const Matrix& factor : factors) {
    Qr qr = thin_qr(factor);
    parts.factors.push_back(std::move(qr.q));
    triangles.push_back(std::move(qr.r));
  }
  parts.core =
      tucker != nullptr ? multi_product(tucker->core(), triangles, Op::kPlain) : CpModel(triangles).dense();
  return parts;
}

}  // namespace

TuckerParts truncated_hosvd(const Model& model, const Shape& ranks) {
  const TuckerParts full = orthogonalised(model);
  std::vector<Matrix> bases;
  TuckerParts kept;
  for (Index mode = 0; mode < full.core.order(); ++mode) {
    bases.push_back(mode_basis(full.core, mode, std::min(ranks[mode], full.core.shape()[mode])).vectors);
    kept.factors.push_back(full.factors.empty() ? bases.back() : product(full.factors[mode], bases.back()));
  }
  kept.core = multi_product(full.core, bases, Op::kTransposed);
  return kept;
}

}  // namespace lacuna
