#pragma once

#include <filesystem>
#include <lacuna/complete/completion.hpp>
#include <lacuna/io/content.hpp>

// What a user can show to defend a completion.
namespace lacuna {

/// A CSV table of the held-out error of each slice along `mode`, such as each sensor.
std::string held_out_table(const Observations& data, const HeldOut& held_out, Index mode,
                           const ModeNames& names);

/// Draws the observed beside the completed data, and the convergence curve.
void plot_completion(const Observations& data, const Completion& completion, const io::Form& form,
                     const std::filesystem::path& path);

}  // namespace lacuna
