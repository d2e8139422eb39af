#pragma once

#include <lacuna/core/model.hpp>
#include <lacuna/problems/instance.hpp>
#include <lacuna/records/folder.hpp>

namespace lacuna {

/// Writes small pictures of the truth, the observed entries and the filled array, on the truth's scale and
/// black where there is no value. `slices` count through the modes after the second; without any, three
/// slices are colours and otherwise the middle one is shown.
void write_previews(const PreviewFiles& files, const Instance& instance, const Model& model,
                    std::vector<Index> slices);

}  // namespace lacuna
