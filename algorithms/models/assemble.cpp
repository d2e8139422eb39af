#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/models/blend.hpp>
#include <lacuna/models/factored.hpp>

namespace lacuna {
namespace {

constexpr Index kAnyLength = -1;

const Tensor& array_of(const ModelParts& parts, const std::string& name, const Shape& expected) {
  const auto found = parts.arrays.find(name);
  if (found == parts.arrays.end())
    throw InputError("the " + parts.form + " model lacks the array '" + name + "'");
  const Shape& shape = found->second.shape();
  if (!std::ranges::equal(shape, expected,
                          [](Index got, Index want) { return want == kAnyLength || got == want; })) {
    throw InputError("the array '" + name + "' has shape " + shape_text(shape) + ", which does not fit a " +
                     parts.form + " model of shape " + shape_text(parts.shape));
  }
  return found->second;
}

std::vector<Matrix> factors_of(const ModelParts& parts, const Shape& ranks) {
  std::vector<Matrix> factors;
  for (std::size_t mode = 0; mode < parts.shape.size(); ++mode) {
    const Index length = parts.shape[mode];
    factors.emplace_back(
        as_matrix(array_of(parts, "factor" + std::to_string(mode), {length, ranks[mode]}), length));
  }
  return factors;
}

ModelPtr child_of(const ModelParts& parts, Index index, const Shape& expected) {
  if (index >= std::ssize(parts.children) || parts.children[index].shape != expected) {
    throw InputError("the " + parts.form + " model lacks a part of shape " + shape_text(expected));
  }
  return assemble(parts.children[index]);
}

ModelPtr assemble_train(const ModelParts& parts) {
  std::vector<Tensor> cores;
  for (std::size_t mode = 0; mode < parts.shape.size(); ++mode) {
    const Index left = mode == 0 ? 1 : cores.back().shape()[2];
    const Index right = mode + 1 == parts.shape.size() ? 1 : kAnyLength;
    cores.push_back(array_of(parts, "core" + std::to_string(mode), {left, parts.shape[mode], right}));
    check_shape(cores.back().shape());
  }
  return train_model(std::move(cores));
}

ModelPtr assemble_folded(const ModelParts& parts) {
  const double stored = array_of(parts, "mode", {1, 1})[0];
  if (stored != std::floor(stored) || stored < 0 || stored >= static_cast<double>(parts.shape.size())) {
    throw InputError("the folded model's mode, " + number_text(stored) + ", is not one of its modes");
  }
  const auto mode = static_cast<Index>(stored);
  const ModeSplit split(parts.shape, mode);
  return folded_model(child_of(parts, 0, {split.length, split.columns()}), parts.shape, mode);
}

ModelPtr assemble_blend(const ModelParts& parts) {
  const Index count = std::max<Index>(std::ssize(parts.children), 1);
  const Tensor& weights = array_of(parts, "weights", {count, 1});
  const Tensor& powers = array_of(parts, "powers", {count, 1});
  std::vector<BlendTerm> terms;
  for (Index k = 0; k < count; ++k) terms.push_back({child_of(parts, k, parts.shape), weights[k], powers[k]});
  return blend_model(std::move(terms));
}

}  // namespace

ModelPtr assemble(const ModelParts& parts) {
  check_shape(parts.shape);
  const std::size_t order = parts.shape.size();
  if (parts.form == "dense") return dense_model(array_of(parts, "values", parts.shape));
  if (parts.form == "low-rank" || parts.form == "cp") {
    const Index rank = array_of(parts, "factor0", {kAnyLength, kAnyLength}).shape()[1];
    return cp_model(factors_of(parts, Shape(order, rank)));
  }
  if (parts.form == "tucker") {
    const Tensor& core = array_of(parts, "core", Shape(order, kAnyLength));
    return tucker_model(core, factors_of(parts, core.shape()));
  }
  if (parts.form == "train") return assemble_train(parts);
  if (parts.form == "folded") return assemble_folded(parts);
  if (parts.form == "blend") return assemble_blend(parts);
  throw InputError("unknown model form '" + parts.form + "'");
}

}  // namespace lacuna
