#pragma once

#include <filesystem>

namespace lacuna {

/// The running program.
std::filesystem::path program_path();

/// The folder that holds the shipped experiments/ and results/: ../share/lacuna beside an installed
/// program, or else the source tree, or else share/lacuna under the build's install prefix.
std::filesystem::path shipped_folder();

}  // namespace lacuna
