#pragma once

#include <filesystem>
#include <lacuna/core/observations.hpp>
#include <lacuna/io/read_options.hpp>
#include <string>
#include <vector>

// Arrays in files. The extension picks the format: .csv, .tsv, .txt, .npy, .npz, .mat, .mtx, .tns or .png.
// Bad input throws InputError with the file, the place and the cause.
namespace lacuna {

/// The dense array, with NaN at the missing entries. Images are row x column (x channel), in their own
/// units, such as 0 to 255.
Tensor read_tensor(const std::filesystem::path& path, const ReadOptions& options = {});

/// The entries that are not missing. A sparse file is never made dense.
Observations read_observations(const std::filesystem::path& path, const ReadOptions& options = {});

/// One flag for each of `data`'s entries: whether the mask file keeps it. A mask has the data's shape, or
/// its first two modes, and is zero, false or missing at the gaps.
std::vector<bool> read_mask(const std::filesystem::path& path, const Observations& data);

/// Writes atomically. `variable` names the array in a MAT or NPZ file.
void write_tensor(const std::filesystem::path& path, const Tensor& tensor,
                  const std::string& variable = "data");

}  // namespace lacuna
