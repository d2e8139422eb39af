#include <cmath>
#include <lacuna/core/residual_stop.hpp>

namespace lacuna {

std::vector<Parameter> ResidualStop::with_parameters(std::vector<Parameter> own, Index max_iterations) {
  own.push_back(parameter::max_iterations(max_iterations));
  own.push_back(parameter::tolerance(1e-8, "the relative residual on the observed entries"));
  own.push_back(parameter::real("stall", 1e-5, Range::at_least(0),
                                "Also stop when the residual changes by less than this share of itself "
                                "twice in a row, unless tolerance is 0"));
  return own;
}

ResidualStop::ResidualStop(Run& run)
    : run_(run), stall_(run.tolerance() > 0 ? run.settings().real("stall") : 0) {}

void ResidualStop::report(double squared_residual, const ModelSource& model, bool may_stall) {
  const double residual = std::sqrt(squared_residual) / run_.data().norm();
  relative_change_ = std::abs(residual - residual_) / residual;
  residual_ = residual;
  stalls_ = may_stall && relative_change_ < stall_ ? stalls_ + 1 : 0;
  run_.report(residual, model, {{"residual", residual}});
  if (residual < run_.tolerance() || stalls_ >= 2) run_.stop(StopReason::kConverged);
}

}  // namespace lacuna
