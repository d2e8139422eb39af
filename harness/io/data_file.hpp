#pragma once

#include <filesystem>
#include <lacuna/core/observations.hpp>
#include <lacuna/io/content.hpp>

// A user's file with its form, so that the answer can come back as the question came.
namespace lacuna::io {

enum class Format { kCsv, kTsv, kTxt, kNpy, kNpz, kMat, kMtx, kTns, kPng };

/// By the extension, in any letter case. Throws InputError with those that are known.
Format format_of(const std::filesystem::path& path);

inline bool is_table(Format format) { return format <= Format::kTxt; }

struct DataFile {
  Observations data;
  Form form;
  /// How the file was understood, for the user.
  std::vector<std::string> notes;
};

DataFile read_data_file(const std::filesystem::path& path, const ReadOptions& options);

/// The entries that a .tns or .mtx file asks for, in its order.
struct Wanted {
  /// Their shape covers both the data and these entries; their values are to be set.
  Entries entries;
  Form form;
};

/// `shape` and `form` are the data's. Only data that state no shape may be asked for entries beyond it.
Wanted read_wanted(const std::filesystem::path& path, const Shape& shape, const Form& form, int threads = 1);

/// The same entries in a shape that is large enough to hold them.
std::vector<Index> offsets_in(const Shape& target, const Shape& source, std::span<const Index> offsets);

/// Throws InputError unless the format can hold an array of this shape, or its `listed` entries.
void check_writable(const std::filesystem::path& path, const Shape& shape, bool listed = false);

/// Writes atomically, in the given form as far as the format allows. `observed` flags the entries whose
/// text a table keeps; if it is empty, none.
void write_array(const std::filesystem::path& path, const Tensor& values, const Form& form,
                 const std::vector<bool>& observed = {});

/// Writes a list of entries atomically. NPY, NPZ and MAT files get the values alone, in order.
void write_entries(const std::filesystem::path& path, const Entries& entries, const Form& form);

}  // namespace lacuna::io
