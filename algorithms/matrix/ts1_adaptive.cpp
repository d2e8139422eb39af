#include <algorithm>
#include <cmath>
#include <lacuna/linalg/tl1.hpp>
#include <lacuna/matrix/rank_estimate.hpp>
#include <lacuna/matrix/thresholding.hpp>
#include <lacuna/methods.hpp>

// TS1-s1 and TS1-s2, which take the penalty's parameters from the spectrum at each step. Both run
// at mu = 1, so the map's weight theta is lambda.
namespace lacuna {
namespace {

/// What sets the two schemes apart in their authors' released rank estimate.
struct ReleasedEstimate {
  Index weight_offset = 0;
  Index first_iteration = 0;
  bool keeps_a_tenth = false;
};

/// The working rank, its estimate and the SVD's sizes.
class AdaptiveTs1 : public ShrinkageRule {
 public:
  AdaptiveTs1(Run& run, ReleasedEstimate released)
      : run_(run),
        plan_(run),
        released_(released),
        rank_(first_working_rank(run)),
        estimating_(!run.settings().has("rank")) {}

  [[nodiscard]] SvdRequest request() const override {
    const Index count = std::max(std::min(rank_ + 3, plan_.columns()), rank_ + 1);
    SvdRequest request = plan_.request(count, rank_);
    request.draws = std::max(request.draws, count + 3);
    request.min_distinct = rank_ + 4;
    return request;
  }

  void adapt(const Vector& values) final {
    if (const auto estimate = estimating_ ? estimated_rank(values) : std::nullopt) {
      rank_ = std::min(*estimate, values.size() - 1);
      estimating_ = false;
    }
    choose_parameters(values);
  }

  [[nodiscard]] Index rank() const { return rank_; }

 private:
  virtual void choose_parameters(const Vector& values) = 0;

  [[nodiscard]] std::optional<Index> estimated_rank(const Vector& values) const {
    if (run_.settings().text("rank_rule") == "released") return released_rank(values);
    if (run_.iteration() == 1) return {};
    return rank_at_clear_gap(values, run_.settings().integer("r_min"), rank_);
  }

  [[nodiscard]] std::optional<Index> released_rank(const Vector& values) const {
    constexpr Index kDeadline = 51;
    const auto gap = widest_gap(values, 1, values.size() - 1);
    if (!gap || run_.iteration() < released_.first_iteration) return {};
    const double score = static_cast<double>(rank_ - released_.weight_offset) * gap->dominance;
    if (score <= 10 && run_.iteration() < kDeadline) return {};
    return released_.keeps_a_tenth ? std::max(gap->rank, rank_ / 10) : gap->rank;
  }

  Run& run_;
  SamplingPlan plan_;
  ReleasedEstimate released_;
  Index rank_;
  bool estimating_;
};

/// TS1-s1. It works in `unit_`s, since the 1 in the penalty's a + 1 has the data's units.
class SemiAdaptiveRule final : public AdaptiveTs1 {
 public:
  explicit SemiAdaptiveRule(Run& run)
      : AdaptiveTs1(run, {.weight_offset = 1, .first_iteration = 11}),
        run_(run),
        unit_(run.settings().has("a") ? 1 : run.data().rms()),
        a_(run.setting_or("a", (run.settings().has("rank") ? 1 : 10) * unit_)),
        lambda_min_(run.setting_or("lambda_min", 1e-4 * run.data().rms() * a_ / (a_ + 1))) {}

  [[nodiscard]] double shrink(double value, Index /*place*/) const override {
    return value >= threshold_ ? tl1_shrink(value, lambda_, a_) : 0;
  }

 private:
  void choose_parameters(const Vector& values) override {
    if (run_.iteration() == 1) {
      const double start = values[0] * std::min(3.0, 1 / run_.data().sampling_ratio());
      lambda_ = run_.setting_or("lambda", start * (a_ + unit_) / (a_ + 1));
    }
    const double last = values[rank() - 1];
    const double next = values[rank()];
    const bool subcritical = next <= a_ / 2;
    if (subcritical) ++subcritical_steps_;
    run_.record_finding("subcritical_share", subcritical_steps_ / static_cast<double>(run_.iteration()));
    const double bound =
        subcritical ? a_ * next / (a_ + 1) : (a_ + 2 * last) * (a_ + 2 * last) / (8 * (a_ + 1));
    lambda_ = std::max(lambda_min_, std::min(lambda_, bound));
    threshold_ =
        subcritical ? tl1_subcritical_threshold(lambda_, a_) : tl1_supercritical_threshold(lambda_, a_);
    // At its bound lambda puts the threshold on a singular value, whose fate rounding must not decide.
    if (lambda_ == bound) threshold_ = subcritical ? std::nextafter(next, Range::kInfinity) : last;
  }

  Run& run_;
  double unit_;
  double a_;
  double lambda_min_;
  double lambda_ = 0;
  double threshold_ = 0;
  double subcritical_steps_ = 0;
};

/// TS1-s2: the critical map whose threshold is the first value left out.
class FullyAdaptiveRule final : public AdaptiveTs1 {
 public:
  explicit FullyAdaptiveRule(Run& run)
      : AdaptiveTs1(run, {.weight_offset = 2, .first_iteration = 6, .keeps_a_tenth = true}) {}

  [[nodiscard]] double shrink(double value, Index place) const override {
    if (place >= rank()) return 0;
    return a_ > 0 ? tl1_shrink(value, tl1_critical_weight(a_), a_) : value;
  }

 private:
  void choose_parameters(const Vector& values) override { a_ = 2 * values[rank()]; }

  double a_ = 0;
};

template <typename Rule>
Algorithm adaptive_ts1(const char* name, Description description, const std::vector<Parameter>& own) {
  description.citation = kTs1Citation;
  description.departures.insert(
      description.departures.end(),
      {"The default rank estimate looks for a gap between `r_min` and the bound. The authors' released rule "
       "usually collapses to rank 1 on correlated data.",
       "The SVD is exact when the sample has fewer than rank + 4 distinct columns.",
       "In a large sample the leading vectors come from subspace iteration on the previous ones."});
  std::vector<Parameter> parameters{
      parameter::known_rank(), parameter::rank_bound(), parameter::r_min(),
      parameter::choice("rank_rule", {"floored", "released"}, "How the rank is estimated from `rank_bound`")};
  parameters.insert(parameters.end(), own.begin(), own.end());
  parameters.insert(parameters.end(), {parameter::svd(SvdKind::kSampled), parameter::max_iterations(1000),
                                       parameter::change_tolerance()});
  return {.name = name,
          .description = std::move(description),
          .domain = Domain::kMatrix,
          .parameters = std::move(parameters),
          .check = check_rank_or_bound,
          .memory = thresholding_memory,
          .solve = [](Run& run) {
            Rule rule(run);
            ModelPtr model = threshold_singular_values(run, rule);
            run.record_finding("rank", static_cast<double>(rule.rank()));
            return model;
          }};
}

}  // namespace

Algorithm methods::ts1_s1() {
  return adaptive_ts1<SemiAdaptiveRule>(
      "ts1-s1",
      {.purpose = "Transformed Schatten-1 thresholding with a fixed shape a and an adaptive lambda",
       .when_to_pick = "A low-rank matrix with a bound on its rank. It stalls when the factors are strongly "
                       "correlated.",
       .departures = {"Lambda never rises, as in the authors' code; the rule in their talk stalls.",
                      "The last singular value of the working rank is kept when the threshold lies exactly "
                      "on it.",
                      "The first lambda takes the largest singular value from the first iteration's SVD.",
                      "Unless `a` is given, the constants apply to the data at unit RMS. The authors' a = "
                      "100 for an estimated rank suits their data, whose RMS is about 10."}},
      {parameter::derived_real("a", "RMS with `rank`, 10 x RMS with `rank_bound`", Range::above(0),
                               "Shape of the TL1 penalty, in the data's units"),
       parameter::derived_real("lambda", "min(3, 1 / sampling ratio) x the largest singular value",
                               Range::above(0), "Weight of the penalty at the start"),
       parameter::derived_real("lambda_min", "the weight whose threshold is 1e-4 x RMS", Range::at_least(0),
                               "Lowest weight of the penalty")});
}

Algorithm methods::ts1_s2() {
  return adaptive_ts1<FullyAdaptiveRule>(
      "ts1-s2",
      {.purpose = "Transformed Schatten-1 thresholding that adapts both a and lambda",
       .when_to_pick = "A low-rank matrix of known rank, also with correlated factors. It seldom recovers "
                       "from an overestimated rank.",
       .departures = {"Exactly the first `rank` values are kept; in the authors' code rounding decides "
                      "whether part of the next one survives."}},
      {});
}

}  // namespace lacuna
