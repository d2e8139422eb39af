#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/algorithm.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/models/factored.hpp>
#include <lacuna/problems/file.hpp>
#include <lacuna/problems/generators.hpp>

namespace lacuna {

namespace {

Matrix normal_matrix(Index rows, Index columns, Random& random) {
  Matrix matrix(rows, columns);
  random.fill_normal({matrix.data(), static_cast<std::size_t>(matrix.size())});
  return matrix;
}

Tensor normal_tensor(Shape shape, Random& random) {
  Tensor tensor(std::move(shape));
  random.fill_normal(tensor.values());
  return tensor;
}

/// The QR factors whose triangle has a positive diagonal. They are unique, so any library gives the same.
Qr positive_qr(const Matrix& matrix) {
  Qr qr = thin_qr(matrix);
  for (Index k = 0; k < qr.q.cols(); ++k) {
    if (qr.r(k, k) >= 0) continue;
    qr.q.col(k) *= -1;
    qr.r.row(k) *= -1;
  }
  return qr;
}

/// Uniformly distributed orthonormal columns.
Matrix random_frame(Index rows, Index columns, Random& random) {
  return positive_qr(normal_matrix(rows, columns, random)).q;
}

ModelPtr gaussian_truth(const Settings& fields, const Shape& shape, Random& random) {
  const double cor = fields.real("cor");
  const double mean = fields.real("mean");
  std::vector<Matrix> factors;
  for (const Index length : shape) {
    Matrix factor = std::sqrt(1 - cor) * normal_matrix(length, fields.integer("rank"), random);
    for (Index row = 0; row < length; ++row)
      factor.row(row).array() += mean + std::sqrt(cor) * random.normal();
    factors.push_back(std::move(factor));
  }
  return cp_model(std::move(factors));
}

/// Every unfolding of a diagonal core has the diagonal for its singular values.
Tensor conditioned_core(const Shape& ranks, double condition) {
  Tensor core(ranks);
  const auto steps = static_cast<double>(std::max<Index>(ranks[0] - 1, 1));
  for (Index k = 0; k < ranks[0]; ++k) {
    core[offset_of(ranks, Shape(ranks.size(), k))] = std::pow(condition, -static_cast<double>(k) / steps);
  }
  return core;
}

ModelPtr tucker_truth(const Settings& fields, const Shape& shape, Random& random) {
  const Shape ranks = fields.integers("rank", std::ssize(shape));
  Tensor core = fields.has("condition") ? conditioned_core(ranks, fields.real("condition"))
                                        : normal_tensor(ranks, random);
  flat(core).normalize();
  std::vector<Matrix> factors;
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    factors.push_back(random_frame(shape[mode], ranks[mode], random));
  }
  return tucker_model(std::move(core), std::move(factors));
}

ModelPtr decaying_truth(const Settings& fields, const Shape& shape, Random& random) {
  Tensor tensor = normal_tensor(shape, random);
  for (Index mode = 0; mode < std::ssize(shape); ++mode) {
    Matrix unfolding = unfold(tensor, mode);
    Vector weights(shape[mode]);
    for (Index row = 0; row < shape[mode]; ++row) weights[row] = std::pow(row + 1, -fields.real("theta"));
    unfolding.array().colwise() *= weights.array();
    // A random rotation of a tall matrix is a random frame times its triangle, and needs no square matrix.
    if (unfolding.rows() > unfolding.cols()) unfolding = positive_qr(unfolding).r;
    tensor = fold(product(random_frame(shape[mode], unfolding.rows(), random), unfolding), shape, mode);
  }
  return dense_model(std::move(tensor));
}

ModelPtr train_truth(const Settings& fields, const Shape& shape, Random& random) {
  std::vector<Index> bonds = fields.integers("rank", std::ssize(shape) - 1);
  bonds.insert(bonds.begin(), 1);
  bonds.push_back(1);
  std::vector<Tensor> cores;
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    cores.push_back(normal_tensor({bonds[mode], shape[mode], bonds[mode + 1]}, random));
  }
  return train_model(std::move(cores));
}

void check_tucker_fields(const Settings& fields, const Shape& shape) {
  check_ranks(shape, fields);
  const Shape ranks = fields.integers("rank", std::ssize(shape));
  const Index largest = std::ranges::max(ranks);
  if (largest > entry_count(ranks) / largest) {
    throw InputError(fmt::format("rank {}: no rank may exceed the product of the others", shape_text(ranks)));
  }
  if (fields.has("condition") && largest != std::ranges::min(ranks)) {
    throw InputError(fmt::format("rank {}: `condition` needs one rank for all modes", shape_text(ranks)));
  }
  if (entry_count(ranks) > kMaxDenseEntries) {
    throw InputError(fmt::format("rank {}: the core may have at most 2^26 entries", shape_text(ranks)));
  }
}

/// A rank beyond that of the unfolding would make a hint of it false.
void check_unfolding_rank(Index rank, Index rows, Index columns) {
  if (rank <= std::min(rows, columns)) return;
  throw InputError(fmt::format("rank is {}; it must be at most {}", rank, std::min(rows, columns)));
}

}  // namespace

const std::vector<ProblemPart>& generators() {
  static const std::vector<ProblemPart> parts = [] {
    const Parameter shape = {.name = "shape",
                             .type = ParameterType::kIntegers,
                             .help = "Length of each mode",
                             .range = Range::at_least(1)};
    const Parameter condition =
        parameter::derived_real("condition", "a Gaussian core", Range::at_least(1),
                                "Largest over smallest singular value of each unfolding");
    const Parameter theta = {
        .name = "theta", .help = "Rate of decay of the modal spectra", .range = {.low = 0}};
    return std::vector<ProblemPart>{
        {"gaussian",
         {shape, parameter::rank("Number of outer products"),
          parameter::real("mean", 0, {}, "Mean of the factors"),
          parameter::real("cor", 0, {.low = 0, .high = 1, .high_open = true},
                          "Correlation within a factor's row")}},
        {"tucker", {shape, parameter::per_mode_rank(), condition}},
        {"decaying", {shape, theta}},
        {"train", {shape, parameter::per_mode_rank("Rank of each bond; one number serves all")}},
        {"file", file_fields()}};
  }();
  return parts;
}

void check_generator(const Settings& fields, const Shape& shape) {
  check_shape(shape);
  const std::string& name = fields.text("generator");
  const Index entries = entry_count(shape);
  if (name == "tucker") check_tucker_fields(fields, shape);
  if (name == "gaussian") {
    const Index longest = std::ranges::max(shape);
    const Index others = entries / longest;
    check_unfolding_rank(fields.integer("rank"), shape.size() == 2 ? longest : others, others);
  }
  if (name == "train") {
    const std::vector<Index> bonds = fields.integers("rank", std::ssize(shape) - 1);
    for (Index bond = 0; bond < std::ssize(bonds); ++bond) {
      const Index rows = ModeSplit(shape, bond + 1).before;
      check_unfolding_rank(bonds[bond], rows, entries / rows);
    }
  }
  if (entries > kMaxDenseEntries && (name == "decaying" || fields.text("mask") != "random")) {
    throw InputError(
        fmt::format("shape {} has over 2^26 entries, which needs a random mask and a generator with a rank",
                    shape_text(shape)));
  }
}

ModelPtr generate(const Settings& fields, const Shape& shape, Random& random) {
  const std::string& name = fields.text("generator");
  if (name == "gaussian") return gaussian_truth(fields, shape, random);
  if (name == "tucker") return tucker_truth(fields, shape, random);
  if (name == "decaying") return decaying_truth(fields, shape, random);
  return train_truth(fields, shape, random);
}

}  // namespace lacuna
