#include <benchmark/benchmark.h>

#include <Eigen/Eigenvalues>
#include <functional>
#include <lacuna/linalg/hermitian.hpp>
#include <lacuna/linalg/low_rank.hpp>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/linalg/partial_svd.hpp>
#include <lacuna/linalg/ridge.hpp>
#include <lacuna/linalg/sampled_svd.hpp>
#include <lacuna/linalg/sparse_tucker.hpp>
#include <lacuna/linalg/tl1.hpp>
#include <lacuna/models/factored.hpp>

#include "inputs.hpp"
#include "suites.hpp"

namespace lacuna::bench {
namespace {

using benchmark::State;

constexpr Index kKernelRank = 10;
constexpr double kKernelRatio = 0.1;

/// Times `kernel`, keeping its result from the optimiser.
template <typename Kernel>
void repeat(State& state, const Kernel& kernel) {
  for ([[maybe_unused]] auto pass : state) {
    auto result = kernel();
    benchmark::DoNotOptimize(result);
  }
}

/// `body` gets each length in turn: the side of its square or cube.
void add_kernel(const std::string& name, std::initializer_list<Index> lengths,
                const std::function<void(State&, Index)>& body) {
  for (const Index length : lengths) {
    benchmark::RegisterBenchmark(("kernel/" + name + "/" + std::to_string(length)).c_str(), body, length)
        ->Unit(benchmark::kMicrosecond);
  }
}

/// For a kernel of one square Gaussian matrix.
template <typename Kernel>
void add_square_kernel(const std::string& name, Kernel kernel) {
  add_kernel(name, {100, 600}, [kernel](State& state, Index n) {
    const Matrix a = gaussian_matrix(n, n);
    repeat(state, [&] { return kernel(a); });
  });
}

/// For a kernel of one positive definite matrix.
template <typename Kernel>
void add_symmetric_kernel(const std::string& name, Kernel kernel) {
  add_kernel(name, {100, 600}, [kernel](State& state, Index n) {
    const Matrix a = row_gram(gaussian_matrix(n, 2 * n));
    repeat(state, [&] { return kernel(a); });
  });
}

/// For a kernel of a cube, a matrix for each of its modes, and one mode.
template <typename Kernel>
void add_mode_kernel(const std::string& name, Kernel kernel) {
  for (Index mode = 0; mode < 3; ++mode) {
    add_kernel(name + "/mode" + std::to_string(mode), {20, 100}, [kernel, mode](State& state, Index n) {
      const Tensor cube = gaussian_tensor({n, n, n});
      const std::vector<Matrix> factors = gaussian_factors(cube.shape(), kKernelRank);
      repeat(state, [&] { return kernel(cube, factors, mode); });
    });
  }
}

/// For a kernel of a sparse matrix, its values and a thin dense matrix.
template <typename Kernel>
void add_sparse_kernel(const std::string& name, Kernel kernel) {
  add_kernel(name, {100, 3000}, [kernel](State& state, Index n) {
    const Observations data = low_rank_observations({n, n}, kKernelRank, kKernelRatio);
    const SparsePattern pattern(data);
    const Matrix thin = gaussian_matrix(n, kKernelRank);
    repeat(state, [&] { return kernel(pattern, data.values(), thin); });
  });
}

/// For a kernel of a sparse cube's positions, a Tucker model and the observed values.
template <typename Kernel>
void add_tree_kernel(const std::string& name, Kernel kernel) {
  add_kernel(name, {20, 100}, [kernel](State& state, Index n) {
    const Observations data = low_rank_observations({n, n, n}, kKernelRank, kKernelRatio);
    const FibreTree tree(data);
    const TuckerParts model = {gaussian_tensor(Shape(3, kKernelRank)),
                               gaussian_factors(data.shape(), kKernelRank)};
    repeat(state, [&] { return kernel(tree, model, data.values()); });
  });
}

void add_model_kernels(const std::string& form, const std::function<ModelPtr(Index)>& make) {
  add_kernel(form + "_at", {20, 100}, [make](State& state, Index n) {
    const ModelPtr model = make(n);
    const std::vector<Index> offsets = sampled_offsets(model->shape(), kKernelRatio);
    repeat(state, [&] { return model->at(offsets); });
  });
  add_kernel(form + "_dense", {20, 100}, [make](State& state, Index n) {
    const ModelPtr model = make(n);
    repeat(state, [&] { return model->dense(); });
  });
}

void register_dense_kernels() {
  add_square_kernel("product", [](const Matrix& a) { return product(a, a); });
  add_square_kernel("product_tn", [](const Matrix& a) { return product_tn(a, a); });
  add_square_kernel("product_nt", [](const Matrix& a) { return product_nt(a, a); });
  add_square_kernel("product_thin", [](const Matrix& a) { return product(a, a.leftCols(kKernelRank)); });
  add_square_kernel("column_gram", [](const Matrix& a) { return column_gram(a); });
  add_square_kernel("row_gram", [](const Matrix& a) { return row_gram(a); });
  add_square_kernel("thin_svd", [](const Matrix& a) { return thin_svd(a); });
  add_square_kernel("gram_svd", [](const Matrix& a) { return gram_svd(a, kKernelRank); });
  add_square_kernel("thin_qr", [](const Matrix& a) { return thin_qr(a.leftCols(4 * kKernelRank)); });
  add_square_kernel("pseudo_inverse",
                    [](const Matrix& a) { return pseudo_inverse(a.leftCols(kKernelRank)); });
  add_square_kernel("sampled_svd", [](const Matrix& a) {
    Random random(4);
    const ColumnSample sample(a.cols(), 4 * kKernelRank, random);
    Matrix columns(a.rows(), sample.distinct());
    sample.gather(a, columns);
    return left_pairs(columns, kKernelRank);
  });
  add_kernel("tracked_left_pairs", {100, 600}, [](State& state, Index n) {
    const Matrix a = gaussian_matrix(n, n);
    const Matrix start = left_pairs(a, 2 * kKernelRank).vectors;
    repeat(state, [&] { return tracked_left_pairs(a, start, kKernelRank); });
  });
  add_square_kernel("tl1_prox", [](const Matrix& a) {
    return Matrix(a.unaryExpr([](double x) { return tl1_prox(x, 0.3, 1); }));
  });
  add_symmetric_kernel("eigenvalues", [](const Matrix& a) { return eigenvalues(a); });
  add_symmetric_kernel("leading_eigenpairs",
                       [](const Matrix& a) { return leading_eigenpairs(a, kKernelRank); });
  add_symmetric_kernel("eigenpairs_above", [](const Matrix& a) { return eigenpairs_above(a, 0); });
  add_symmetric_kernel("hermitian_eigenpairs", [](const Matrix& a) {
    const Matrix upper = a.triangularView<Eigen::StrictlyUpper>();
    return hermitian_eigenpairs_above({a, upper - upper.transpose()}, 0);
  });
  add_symmetric_kernel("solve_symmetric",
                       [](const Matrix& a) { return solve_symmetric(a, a.leftCols(kKernelRank)); });
}

/// Eigen's own routines, on the same inputs as the kernels that replace them.
void register_eigen_twins() {
  using Solver = Eigen::SelfAdjointEigenSolver<Matrix>;
  add_square_kernel("product/eigen", [](const Matrix& a) { return Matrix(a * a); });
  add_square_kernel("product_tn/eigen", [](const Matrix& a) { return Matrix(a.transpose() * a); });
  add_square_kernel("product_nt/eigen", [](const Matrix& a) { return Matrix(a * a.transpose()); });
  add_square_kernel("product_thin/eigen",
                    [](const Matrix& a) { return Matrix(a * a.leftCols(kKernelRank)); });
  add_symmetric_kernel("eigenvalues/eigen", [](const Matrix& a) {
    return Vector(Solver(a, Eigen::EigenvaluesOnly).eigenvalues());
  });
  add_symmetric_kernel("leading_eigenpairs/eigen", [](const Matrix& a) {
    return Matrix(Solver(a).eigenvectors().rightCols(kKernelRank));
  });
  add_symmetric_kernel("eigenpairs_above/eigen",
                       [](const Matrix& a) { return Matrix(Solver(a).eigenvectors()); });
}

void register_tensor_kernels() {
  using Factors = const std::vector<Matrix>&;
  add_mode_kernel("unfold", [](const Tensor& x, Factors, Index mode) { return unfold(x, mode); });
  add_mode_kernel("mode_product", [](const Tensor& x, Factors factors, Index mode) {
    return mode_product(x, factors[mode], Op::kTransposed, mode);
  });
  add_mode_kernel("multi_product", [](const Tensor& x, Factors factors, Index mode) {
    return multi_product(x, factors, Op::kTransposed, mode);
  });
  add_mode_kernel("mode_gram", [](const Tensor& x, Factors, Index mode) { return mode_gram(x, mode); });
  add_mode_kernel("mode_inner", [](const Tensor& x, Factors, Index mode) { return mode_inner(x, x, mode); });
  add_mode_kernel("mode_basis",
                  [](const Tensor& x, Factors, Index mode) { return mode_basis(x, mode, kKernelRank); });

  add_kernel("mode_gram_float", {20, 100}, [](State& state, Index n) {
    BasicTensor<float> cube({n, n, n});
    flat(cube) = flat(gaussian_tensor(cube.shape())).cast<float>();
    repeat(state, [&] { return mode_gram(cube, 1); });
  });

  add_model_kernels("cp", [](Index n) { return cp_model(gaussian_factors({n, n, n}, kKernelRank)); });
  add_model_kernels("tucker", [](Index n) {
    return tucker_model(gaussian_tensor(Shape(3, kKernelRank)), gaussian_factors({n, n, n}, kKernelRank));
  });
  add_model_kernels("train", [](Index n) {
    return train_model({gaussian_tensor({1, n, kKernelRank}), gaussian_tensor({kKernelRank, n, kKernelRank}),
                        gaussian_tensor({kKernelRank, n, 1})});
  });
}

void register_sparse_kernels() {
  using Pattern = const SparsePattern&;
  using Values = std::span<const double>;
  add_sparse_kernel("sparse_times",
                    [](Pattern s, Values values, const Matrix& x) { return s.times(values, x); });
  add_sparse_kernel("sparse_transposed_times",
                    [](Pattern s, Values values, const Matrix& x) { return s.transposed_times(values, x); });
  add_sparse_kernel("sparse_gram_times",
                    [](Pattern s, Values values, const Matrix& x) { return s.gram_times(values, x); });
  add_sparse_kernel("sparse_sample", [](Pattern s, Values values, const Matrix& x) {
    Buffer<double> sampled(values.size());
    s.sample(x, x, sampled);
    return sampled;
  });
  add_sparse_kernel("sparse_transpose",
                    [](Pattern s, Values values, const Matrix&) { return transposed(s, values); });
  add_sparse_kernel("ridge_columns", [](Pattern s, Values values, const Matrix& x) {
    return ridge_columns(s, values, x, Vector::Ones(x.cols()));
  });
  add_sparse_kernel("low_rank_distance",
                    [](Pattern, Values, const Matrix& x) { return low_rank_distance(x, x, x, x); });
  add_tree_kernel("sparse_tucker_misfit", [](const FibreTree& tree, const TuckerParts& model, Values values) {
    return tree.misfit(model, values);
  });
  add_tree_kernel("sparse_tucker_derivative", [](const FibreTree& tree, const TuckerParts& model, Values) {
    return tree.squared_derivative(model, model);
  });
  add_sparse_kernel("partial_svd", [](Pattern s, Values values, const Matrix&) {
    return partial_svd(sparse_operator(s, values), kKernelRank, {.tolerance = 0, .max_steps = 5});
  });
}

}  // namespace

void register_kernels() {
  register_dense_kernels();
  register_eigen_twins();
  register_tensor_kernels();
  register_sparse_kernels();
}

}  // namespace lacuna::bench
