#include <algorithm>
#include <cmath>
#include <lacuna/compare/contrast.hpp>
#include <lacuna/core/random.hpp>

#include "support/catch.hpp"

namespace {

using namespace lacuna;
using namespace lacuna::compare;

Contrast judged(Measure measure, const std::vector<double>& baseline, const std::vector<double>& candidate,
                const Criteria& criteria = {}) {
  Contrast contrast = Contrast::paired(measure, baseline, candidate);
  judge(std::vector{&contrast}, criteria);
  return contrast;
}

/// The share of simulated gates with this outcome: `rows` contrasts of ten trials with 20% noise on both
/// sides, the first of which is worse by `loss`.
double share_of(Verdict outcome, Measure measure, int rows, double loss) {
  constexpr int kGates = 1000;
  Random random(20);
  int hits = 0;
  for (int gate = 0; gate < kGates; ++gate) {
    std::vector<Contrast> contrasts;
    for (int row = 0; row < rows; ++row) {
      std::vector<double> baseline(10);
      std::vector<double> candidate(10);
      for (double& value : baseline) value = std::exp(0.2 * random.normal());
      for (double& value : candidate) value = std::exp(0.2 * random.normal()) * (row == 0 ? loss : 1);
      contrasts.push_back(Contrast::paired(measure, baseline, candidate));
    }
    std::vector<Contrast*> family(contrasts.size());
    std::ranges::transform(contrasts, family.begin(), [](Contrast& contrast) { return &contrast; });
    judge(family, {});
    const Verdict gravest = std::ranges::max(contrasts, {}, &Contrast::verdict).verdict;
    hits += gravest >= outcome ? 1 : 0;
  }
  return static_cast<double>(hits) / kGates;
}

}  // namespace

TEST_CASE("The interval is Student's, as on his own data") {
  // The sleep data: a mean difference of 1.58, with a 95% interval of 0.7001142 to 2.4598858.
  std::vector<double> first = {0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0};
  std::vector<double> second = {1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4};
  for (double& value : first) value = std::exp(value);
  for (double& value : second) value = std::exp(value);
  const Contrast contrast = judged(Measure::kError, first, second);
  CHECK(std::abs(std::log(contrast.ratio) - 1.58) < 1e-12);
  CHECK(std::abs(std::log(contrast.low) - 0.7001142) < 1e-6);
  CHECK(std::abs(std::log(contrast.high) - 2.4598858) < 1e-6);
  CHECK(contrast.verdict == Verdict::kWorse);
  CHECK(judged(Measure::kError, second, first).verdict == Verdict::kBetter);
}

TEST_CASE("A change counts only if it is both significant and large enough") {
  const std::vector<double> baseline = {1, 2, 3};
  CHECK(judged(Measure::kError, baseline, {1.05, 2.1, 3.15}).verdict == Verdict::kSame);
  CHECK(judged(Measure::kError, baseline, {1.05, 2.1, 3.15}, {.threshold = 1.01}).verdict == Verdict::kWorse);
  CHECK(judged(Measure::kError, baseline, {2, 4.1, 5.9}).verdict == Verdict::kWorse);
  CHECK(judged(Measure::kError, baseline, {2, 4.1, 5.9}, {.alpha = 1e-6}).verdict == Verdict::kUndecided);
  CHECK(judged(Measure::kError, baseline, {1, 20, 3}).verdict == Verdict::kUndecided);
}

TEST_CASE("One trial passes if it is identical, and otherwise cannot tell") {
  CHECK(judged(Measure::kError, {0.5}, {0.5}).verdict == Verdict::kSame);
  CHECK(judged(Measure::kError, {0.5}, {50}).verdict == Verdict::kUndecided);
}

TEST_CASE("Fewer successes are worse") {
  const std::vector<double> all(10, 1.0);
  const std::vector<double> two = {1, 1, 0, 0, 0, 0, 0, 0, 0, 0};
  const Contrast contrast = judged(Measure::kSuccess, all, two);
  CHECK(std::abs(contrast.ratio - 0.2) < 1e-12);
  CHECK(contrast.verdict == Verdict::kWorse);
  CHECK(judged(Measure::kSuccess, two, all).verdict == Verdict::kBetter);
}

TEST_CASE("With ten trials and 20% noise, the gate passes unchanged code and catches a twofold loss") {
  const Measure measure = GENERATE(Measure::kError, Measure::kSeconds);
  const int rows = GENERATE(1, 10, 100);
  const double false_alarms = share_of(Verdict::kUndecided, measure, rows, 1);
  const double caught = share_of(Verdict::kWorse, measure, rows, 2);
  CAPTURE(measure, rows, false_alarms, caught);
  CHECK(false_alarms <= 0.05);
  CHECK(caught >= 0.9);
}
