#pragma once

#include <filesystem>
#include <lacuna/complete/predictor.hpp>

namespace lacuna {

/// Writes an .npz file that NumPy can open and that load_model reads in every later release.
void save_model(const std::filesystem::path& path, const Predictor& predictor);

/// Throws InputError if the file is not a saved model.
Predictor load_model(const std::filesystem::path& path);

}  // namespace lacuna
