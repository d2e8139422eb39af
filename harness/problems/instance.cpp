#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/problems/generators.hpp>
#include <lacuna/problems/instance.hpp>
#include <lacuna/problems/masks.hpp>
#include <lacuna/support/hash.hpp>
#include <numeric>

namespace lacuna {

namespace {

/// Hidden entries that are scored where there are too many to score all.
constexpr Index kHiddenSample = 1'000'000;

std::string instance_text(const Problem& problem, Index seed, Index trial) {
  return fmt::format("{} version {} seed {} trial {}", problem.identity, kGeneratorVersion, seed, trial);
}

std::vector<Index> every_offset(const Shape& shape) {
  std::vector<Index> offsets(entry_count(shape));
  std::iota(offsets.begin(), offsets.end(), 0);
  return offsets;
}

Observations known_entries(const Problem& problem, Random& truth_stream, Random& mask_stream) {
  if (problem.file_entries) return *problem.file_entries;
  const ModelPtr truth = generate(problem.fields, problem.shape, truth_stream);
  const Index entries = entry_count(problem.shape);
  if (entries <= kMaxDenseEntries) return Observations::from_dense(truth->dense());
  std::vector<Index> offsets =
      mask_stream.subset(entries, std::min(entries, expected_observations(problem) + kHiddenSample));
  std::vector<double> values = truth->at(offsets);
  return {problem.shape, std::move(offsets), std::move(values)};
}

Observations with_noise(const Observations& clean, double share, Random& random) {
  std::vector<double> values(clean.count());
  random.fill_normal(values);
  const double factor =
      share * clean.norm() / std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  const auto truth = clean.values();
  for (std::size_t entry = 0; entry < values.size(); ++entry)
    values[entry] = truth[entry] + factor * values[entry];
  return clean.with_values(std::move(values));
}

double largest_magnitude(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

}  // namespace

const std::vector<Parameter>& common_problem_fields() {
  static const std::vector<Parameter> fields = [] {
    const auto names = [](const std::vector<ProblemPart>& parts) {
      std::vector<std::string> found;
      for (const ProblemPart& part : parts) found.push_back(part.name);
      return found;
    };
    return std::vector<Parameter>{
        {.name = "generator",
         .type = ParameterType::kText,
         .help = "What makes the truth",
         .choices = names(generators())},
        parameter::choice("mask", names(masks()), "The pattern of the gaps"),
        parameter::choice("scale", {"none", "unit-norm", "unit-rms"}, "How the truth is rescaled"),
        parameter::real("noise", 0, Range::at_least(0),
                        "Norm of the Gaussian noise, as a share of the truth's"),
        parameter::choice("reference", {"clean", "noisy"}, "The truth that errors are scored against")};
  }();
  return fields;
}

Observations known_positions(const Problem& problem) {
  if (problem.file_entries) return *problem.file_entries;
  return {problem.shape, every_offset(problem.shape), std::vector<double>(entry_count(problem.shape), 0)};
}

std::string instance_id(const Problem& problem, Index seed, Index trial) {
  return hash_text(instance_text(problem, seed, trial));
}

Instance make_instance(const Problem& problem, Index seed, Index trial) {
  const Settings& fields = problem.fields;
  const auto stream = [&](const char* purpose) {
    return hash_number(instance_text(problem, seed, trial) + purpose);
  };
  Random truth_stream(stream(" truth"));
  Random mask_stream(stream(" mask"));
  Random noise_stream(stream(" noise"));

  Observations clean = known_entries(problem, truth_stream, mask_stream);
  const auto entries = static_cast<double>(problem.file_entries ? clean.count() : entry_count(problem.shape));
  if (fields.text("scale") != "none" && clean.norm() > 0) {
    clean = clean.scaled(1 / (clean.rms() * (fields.text("scale") == "unit-norm" ? std::sqrt(entries) : 1)));
  }
  const bool noise = fields.real("noise") > 0;
  const Observations noisy = noise ? with_noise(clean, fields.real("noise"), noise_stream) : clean;
  const Observations& truth = fields.text("reference") == "noisy" ? noisy : clean;
  const std::vector<bool> kept = draw_mask(problem, clean, trial, mask_stream);

  const Observations data = noisy.select(kept, true);
  // 31 bits suit every language's generator, and are too few to lead back to the other streams.
  Instance instance = {.data = data,
                       .solver_seed = stream(" solver") >> 33,
                       .observed_truth = noise ? truth.select(kept, true) : data,
                       .hidden_truth = truth.select(kept, false),
                       .peak = fields.has("peak") ? fields.real("peak") : largest_magnitude(truth.values())};
  if (const Index hidden = instance.hidden_truth.count(); hidden > 0) {
    instance.hidden_weight = (entries - static_cast<double>(data.count())) / static_cast<double>(hidden);
  }
  const auto offsets = data.offsets();
  instance.mask_hash =
      hash_text({reinterpret_cast<const char*>(offsets.data()), offsets.size_bytes()}).substr(0, 8);
  if (data.count() > 0) instance.probes = {data.rms(), data.values().front(), data.values().back()};
  return instance;
}

}  // namespace lacuna
