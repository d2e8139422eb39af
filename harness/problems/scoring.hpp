#pragma once

#include <lacuna/core/model.hpp>
#include <lacuna/problems/instance.hpp>
#include <lacuna/records/trial.hpp>

namespace lacuna {

/// The metrics that are recorded beside the relative error.
struct MetricChoice {
  bool rmse = false;
  bool mape = false;
  bool psnr = false;
};

/// The model's scores by Scope. Entries whose truth is unknown are left out, and so are zeros from MAPE.
std::array<Scores, 3> score(const Instance& instance, const Model& model, MetricChoice metrics = {});

}  // namespace lacuna
