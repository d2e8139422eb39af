#include <cmath>
#include <lacuna/core/random.hpp>
#include <lacuna/linalg/tl1.hpp>

#include "support/catch.hpp"

namespace lacuna {

TEST_CASE("the TL1 map has its known values", "[ts1]") {
  CHECK(tl1_threshold(0.1, 1) == Approx(0.2).epsilon(1e-12));
  CHECK(tl1_prox(1, 0.1, 1) == Approx(0.947254609171).epsilon(1e-11));
  CHECK(tl1_threshold(1, 1) == Approx(1.5).epsilon(1e-12));
  CHECK(tl1_prox(2, 1, 1) == Approx(std::sqrt(3.0)).epsilon(1e-12));
  CHECK(tl1_threshold(2.0 / 3, 2) == Approx(1).epsilon(1e-12));
  CHECK(tl1_prox(3, 2.0 / 3, 2) == Approx(std::sqrt(8.0)).epsilon(1e-12));
}

TEST_CASE("no point of a fine grid beats the TL1 map", "[ts1]") {
  constexpr int kGrid = 2000;
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const double a = std::exp(3 * random.uniform() - 2);
    const double theta = tl1_critical_weight(a) * std::exp(1.5 * random.normal());
    const double x = 2 * tl1_threshold(theta, a) * random.normal();
    const auto cost = [&](double y) { return (x - y) * (x - y) / 2 + theta * tl1_penalty(y, a); };
    double best = 0;
    for (int k = 1; k <= kGrid; ++k) {
      if (cost(x * k / kGrid) < cost(best)) best = x * k / kGrid;
    }
    CAPTURE(x, theta, a);
    const double mapped = tl1_prox(x, theta, a);
    REQUIRE(cost(mapped) <= cost(best) * (1 + 1e-12));
    REQUIRE(std::abs(mapped - best) <= std::abs(x) / kGrid);
  }
}

TEST_CASE("the TL1 map jumps at its threshold only above the critical weight", "[ts1]") {
  const double a = 2;
  const auto jump = [&](double theta) { return tl1_prox(tl1_threshold(theta, a) + 1e-12, theta, a); };
  CHECK(std::abs(jump(0.5 * tl1_critical_weight(a))) < 1e-9);
  const double theta = 2 * tl1_critical_weight(a);
  CHECK(jump(theta) == Approx(std::sqrt(2 * theta * (a + 1)) - a));
}

TEST_CASE("the TL1 map becomes soft thresholding for a huge a", "[ts1]") {
  CHECK(tl1_prox(3, 1, 1e14) == Approx(2).epsilon(1e-12));
}

}  // namespace lacuna
