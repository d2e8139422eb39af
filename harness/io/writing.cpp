#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <lacuna/core/error.hpp>
#include <lacuna/io/array_file.hpp>
#include <lacuna/io/coordinates.hpp>
#include <lacuna/io/data_file.hpp>
#include <lacuna/io/mat.hpp>
#include <lacuna/io/npy.hpp>
#include <lacuna/io/npz.hpp>
#include <lacuna/io/png.hpp>
#include <lacuna/io/text.hpp>
#include <lacuna/support/files.hpp>
#include <system_error>

namespace lacuna::io {
namespace {

void write_whole(const std::filesystem::path& path,
                 const std::function<void(const std::filesystem::path&)>& write) {
  try {
    write_atomically(path, write);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: cannot write: {}", path.string(), error.what()));
  }
}

void write_stream(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write) {
  write_whole(path, [&](const std::filesystem::path& temporary) {
    std::ofstream out(temporary, std::ios::binary);
    if (out) write(out);
    out.close();
    if (!out) throw std::system_error(errno, std::generic_category());
  });
}

/// Writes NPY, NPZ and MAT files, and returns false for any other format.
bool write_binary(const std::filesystem::path& path, const Tensor& values, const std::string& variable) {
  const Format format = format_of(path);
  if (format == Format::kNpy) {
    write_stream(path, [&](std::ostream& out) { out << npy_header(values.shape()) << raw_bytes(values); });
  } else if (format == Format::kNpz) {
    std::map<std::string, std::string> members;
    members[variable + ".npy"] = npy_header(values.shape()).append(raw_bytes(values));
    write_whole(path, [&](const auto& temporary) { write_archive(temporary, members); });
  } else if (format == Format::kMat) {
    write_whole(path, [&](const auto& temporary) { write_mat(temporary, values, variable); });
  } else {
    return false;
  }
  return true;
}

char separator_of(Format format) { return format == Format::kCsv ? ',' : '\t'; }

void write_plain_table(std::ostream& out, const Tensor& matrix, char separator) {
  const Index rows = matrix.shape()[0];
  std::string line;
  for (Index row = 0; row < rows; ++row) {
    line.clear();
    for (Index offset = row; offset < matrix.size(); offset += rows) {
      // Blank cells would make an empty row or last column vanish.
      if (std::isnan(matrix[offset])) {
        line += "NaN";
      } else {
        append_number(line, matrix[offset]);
      }
      line += separator;
    }
    line.back() = '\n';
    out << line;
  }
}

Entries entries_with_values(const Tensor& tensor) {
  Entries entries{.shape = tensor.shape()};
  for (Index offset = 0; offset < tensor.size(); ++offset) {
    if (std::isnan(tensor[offset])) continue;
    entries.offsets.push_back(offset);
    entries.values.push_back(tensor[offset]);
  }
  return entries;
}

int bit_depth_for(const Tensor& image, const Form& form) {
  if (form.bit_depth > 0) return form.bit_depth;
  return std::ranges::any_of(image.values(), [](double value) { return value >= 255.5; }) ? 16 : 8;
}

}  // namespace

void check_writable(const std::filesystem::path& path, const Shape& shape, bool listed) {
  const Format format = format_of(path);
  try {
    if (format == Format::kPng && listed) throw InputError("an image cannot hold a list of entries");
    if (format == Format::kPng) check_image_shape(shape);
    if (format == Format::kMtx && shape.size() != 2) {
      throw InputError(
          fmt::format("Matrix Market holds matrices only, and the data are {}; use .tns", shape_text(shape)));
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

void write_array(const std::filesystem::path& path, const Tensor& values, const Form& form,
                 const std::vector<bool>& observed) {
  check_writable(path, values.shape());
  if (write_binary(path, values, form.variable)) return;
  const Format format = format_of(path);
  const bool whole =
      !form.listed && std::ranges::none_of(values.values(), [](double value) { return std::isnan(value); });
  if (format == Format::kPng) {
    write_stream(path, [&](std::ostream& out) {
      out << png_bytes(values, bit_depth_for(values, form), form.image_chunks);
    });
  } else if (is_table(format) && form.sheet) {
    const auto separator = format == Format::kTxt ? std::nullopt : std::optional(separator_of(format));
    write_stream(path, [&](std::ostream& out) { out << form.sheet->text(values, observed, separator); });
  } else if (is_table(format) && values.order() == 2) {
    write_stream(path, [&](std::ostream& out) { write_plain_table(out, values, separator_of(format)); });
  } else if (format == Format::kMtx && whole) {
    write_stream(path, [&](std::ostream& out) { write_mtx(out, values); });
  } else if (format == Format::kTns && whole && form.toolbox) {
    write_stream(path, [&](std::ostream& out) { write_tns(out, values); });
  } else {
    write_entries(path, entries_with_values(values), form);
  }
}

void write_entries(const std::filesystem::path& path, const Entries& entries, const Form& form) {
  check_writable(path, entries.shape, true);
  const Format format = format_of(path);
  if (format == Format::kMtx) {
    write_stream(path, [&](std::ostream& out) { write_mtx(out, entries); });
  } else if (format == Format::kTns) {
    write_stream(path, [&](std::ostream& out) { write_tns(out, entries, form); });
  } else if (is_table(format)) {
    write_stream(path, [&](std::ostream& out) {
      for (std::size_t mode = 1; mode <= entries.shape.size(); ++mode)
        out << "index" << mode << separator_of(format);
      write_entry_lines(out << "value\n", entries, form.first_index, separator_of(format));
    });
  } else {
    write_binary(path, Tensor({std::ssize(entries.values)}, entries.values), form.variable);
  }
}

}  // namespace lacuna::io

namespace lacuna {

void write_tensor(const std::filesystem::path& path, const Tensor& tensor, const std::string& variable) {
  io::write_array(path, tensor, {.variable = variable});
}

}  // namespace lacuna
