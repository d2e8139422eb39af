#include <algorithm>
#include <lacuna/linalg/inner_sum.hpp>
#include <lacuna/linalg/modes.hpp>
#include <numeric>

namespace lacuna {
namespace {

/// Slices thinner than this fill so little of a register that copying to the unfolding is faster.
constexpr Index kThinSlice = 8;

bool thin_slices(const ModeSplit& split) {
  return split.before > 1 && split.before < kThinSlice && split.after > 1;
}

/// The unfolding as a stack of matrices with `length` rows.
template <typename Scalar>
MatrixStack<Scalar> slices_of(const Scalar* data, const ModeSplit& split) {
  if (split.before == 1) return {{data, split.length, split.after, 1, split.length}};
  return {{data, split.length, split.before, split.before, 1}, split.after, split.before * split.length};
}

/// Transposes each of `count` matrices of `rows` x `columns`.
template <typename Scalar>
void transpose_slices(const Scalar* from, Index rows, Index columns, Index count, Scalar* to) {
  for (Index k = 0; k < count; ++k) {
    Eigen::Map<MatrixOf<Scalar>>(to + k * rows * columns, columns, rows) =
        Eigen::Map<const MatrixOf<Scalar>>(from + k * rows * columns, rows, columns).transpose();
  }
}

template <typename Scalar>
BasicTensor<Scalar> unfolding_of(const BasicTensor<Scalar>& tensor, const ModeSplit& split) {
  BasicTensor<Scalar> unfolding;
  unfolding.resize({split.length, split.columns()});
  transpose_slices(tensor.data(), split.before, split.length, split.after, unfolding.data());
  return unfolding;
}

/// out_(mode) = left tensor_(mode) + beta out_(mode), slice by slice.
template <typename Scalar>
void multiply_slices(Strided<const Scalar> left, const BasicTensor<Scalar>& tensor, const ModeSplit& split,
                     Scalar beta, BasicTensor<Scalar>& out) {
  const MatrixStack<Scalar> slices = slices_of(tensor.data(), split);
  Strided<Scalar> result{out.data(), left.rows, slices.first.columns, split.before,
                         split.before == 1 ? left.rows : 1};
  if (slices.count == 1) {
    parallel_gemm<Scalar>(left, slices.first, result, 1, beta);
    return;
  }
#pragma omp parallel for schedule(static) if (tensor.size() * left.rows >= kParallelWork)
  for (Index k = 0; k < slices.count; ++k) {
    Strided<const Scalar> from = slices.first;
    Strided<Scalar> to = result;
    from.data += k * slices.step;
    to.data += k * split.before * left.rows;
    gemm<Scalar>(left, from, to, 1, beta);
  }
}

/// `select` picks eigenpairs of a Gram matrix.
template <typename Scalar, typename Select>
Eigenpairs basis_from_shorter_side(const BasicTensor<Scalar>& tensor, Index mode, const Select& select) {
  const ModeSplit split(tensor.shape(), mode);
  if (split.length <= split.columns()) return select(mode_gram(tensor, mode));
  const Matrix unfolding = unfold(converted<double>(tensor), mode);
  Eigenpairs pairs = select(column_gram(unfolding));
  pairs.vectors = thin_qr(product(unfolding, pairs.vectors)).q;
  return pairs;
}

}  // namespace

Matrix unfold(const Tensor& tensor, Index mode) {
  const ModeSplit split(tensor.shape(), mode);
  if (split.before == 1) return as_matrix(tensor, split.length);
  Matrix unfolding(split.length, split.columns());
  transpose_slices(tensor.data(), split.before, split.length, split.after, unfolding.data());
  return unfolding;
}

Tensor fold(const MatrixIn& unfolding, const Shape& shape, Index mode) {
  const ModeSplit split(shape, mode);
  Tensor tensor;
  tensor.resize(shape);
  if (split.before == 1) {
    as_matrix(tensor, split.length) = unfolding;
    return tensor;
  }
  for (Index k = 0; k < split.after; ++k) {
    as_matrix(tensor, split.before).middleCols(k * split.length, split.length) =
        unfolding.middleCols(k * split.before, split.before).transpose();
  }
  return tensor;
}

template <typename Scalar>
void mode_product(const BasicTensor<Scalar>& tensor, const MatrixOf<Scalar>& factor, Op op, Index mode,
                  BasicTensor<Scalar>& out) {
  const ModeSplit split(tensor.shape(), mode);
  Strided<const Scalar> left = op == Op::kPlain ? strided(factor) : strided(factor).transposed();
  if (left.columns != split.length) throw std::logic_error("mode_product: the sizes do not agree");
  Shape shape = tensor.shape();
  shape[mode] = left.rows;
  out.resize(std::move(shape));
  if (out.size() == 0) return;
  if (thin_slices(split)) {
    BasicTensor<Scalar> unfolded;
    mode_product(unfolding_of(tensor, split), factor, op, 0, unfolded);
    transpose_slices(unfolded.data(), left.rows, split.before, split.after, out.data());
    return;
  }
  multiply_slices<Scalar>(left, tensor, split, 0, out);
}

void add_mode_product(const Tensor& tensor, const Matrix& factor, Index mode, Tensor& out) {
  const ModeSplit split(tensor.shape(), mode);
  if (thin_slices(split)) {
    flat(out) += flat(mode_product(tensor, factor, Op::kPlain, mode));
  } else {
    multiply_slices<double>(strided(factor), tensor, split, 1, out);
  }
}

Tensor mode_product(const Tensor& tensor, const Matrix& factor, Op op, Index mode) {
  Tensor result;
  mode_product(tensor, factor, op, mode, result);
  return result;
}

template <typename Scalar>
void multi_product(const BasicTensor<Scalar>& tensor, const std::vector<Matrix>& factors, Op op,
                   BasicTensor<Scalar>& out, BasicTensor<Scalar>& scratch, Index skipped) {
  std::vector<Index> modes(factors.size());
  // Among equals, the first mode should meet the smallest tensor: its products fill registers worst.
  std::iota(modes.rbegin(), modes.rend(), 0);
  std::erase(modes, skipped);
  // Taking length a to length b costs b for each entry, so ascending 1 / a - 1 / b is the cheapest order.
  std::ranges::stable_sort(modes, {}, [&](Index mode) {
    const auto new_length =
        static_cast<double>(op == Op::kPlain ? factors[mode].rows() : factors[mode].cols());
    return 1 / std::max(static_cast<double>(tensor.shape()[mode]), 0.5) - 1 / std::max(new_length, 0.5);
  });
  if (modes.empty()) out = tensor;
  const BasicTensor<Scalar>* from = &tensor;
  for (std::size_t k = 0; k < modes.size(); ++k) {
    BasicTensor<Scalar>& to = (modes.size() - k) % 2 == 1 ? out : scratch;
    mode_product<Scalar>(*from, factors[modes[k]].template cast<Scalar>(), op, modes[k], to);
    from = &to;
  }
}

Tensor multi_product(const Tensor& tensor, const std::vector<Matrix>& factors, Op op, Index skipped) {
  Tensor result;
  Tensor scratch;
  multi_product(tensor, factors, op, result, scratch, skipped);
  return result;
}

template <typename Scalar>
Matrix mode_gram(const BasicTensor<Scalar>& tensor, Index mode) {
  const ModeSplit split(tensor.shape(), mode);
  if (thin_slices(split)) return mode_gram(unfolding_of(tensor, split), 0);
  const MatrixStack<Scalar> slices = slices_of(tensor.data(), split);
  return inner_sum(slices, slices);
}

Matrix mode_inner(const Tensor& a, const Tensor& b, Index mode) {
  const ModeSplit a_split(a.shape(), mode);
  const ModeSplit b_split(b.shape(), mode);
  if (thin_slices(a_split)) return mode_inner(unfolding_of(a, a_split), unfolding_of(b, b_split), 0);
  return inner_sum(slices_of(a.data(), a_split), slices_of(b.data(), b_split));
}

Eigenpairs mode_basis(const Tensor& tensor, Index mode, Index count) {
  return basis_from_shorter_side(tensor, mode,
                                 [&](const Matrix& gram) { return leading_eigenpairs(gram, count); });
}

template <typename Scalar>
Eigenpairs mode_basis_above(const BasicTensor<Scalar>& tensor, Index mode, double floor) {
  return basis_from_shorter_side(tensor, mode,
                                 [&](const Matrix& gram) { return eigenpairs_above(gram, floor); });
}

template void mode_product(const BasicTensor<float>&, const MatrixOf<float>&, Op, Index, BasicTensor<float>&);
template void mode_product(const Tensor&, const Matrix&, Op, Index, Tensor&);
template Matrix mode_gram(const BasicTensor<float>&, Index);
template Matrix mode_gram(const Tensor&, Index);
template void multi_product(const BasicTensor<float>&, const std::vector<Matrix>&, Op, BasicTensor<float>&,
                            BasicTensor<float>&, Index);
template void multi_product(const Tensor&, const std::vector<Matrix>&, Op, Tensor&, Tensor&, Index);
template Eigenpairs mode_basis_above(const BasicTensor<float>&, Index, double);
template Eigenpairs mode_basis_above(const Tensor&, Index, double);

}  // namespace lacuna
