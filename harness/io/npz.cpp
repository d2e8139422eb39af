#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <lacuna/core/error.hpp>
#include <lacuna/io/content.hpp>
#include <lacuna/io/memory.hpp>
#include <lacuna/io/npy.hpp>
#include <lacuna/io/npz.hpp>

namespace lacuna::io {
namespace {

/// What scipy.sparse.save_npz writes.
Content scipy_sparse(const Archive& archive) {
  const auto array = [&](const std::string& name) { return parse_npy_array(archive.read(name + ".npy")); };
  const std::string stored = archive.read("format.npy");
  std::string format = stored.substr(parse_npy_header(stored).size);
  std::erase(format, '\0');
  const Shape shape = shape_from_lengths(array("shape").values());
  const Tensor values = array("data");
  Content content{.form = {.modes = numbered_modes(2, 0), .listed = true}};
  if (format == "coo") {
    content.entries =
        entries_from_indices(shape, {array("row").values(), array("col").values()}, values.values(), 0);
  } else if (format == "csr" || format == "csc") {
    const std::vector<double> lines = expand_starts(array("indptr").values(), values.size());
    const Tensor across = array("indices");
    std::vector<std::span<const double>> indices = {lines, across.values()};
    if (format == "csc") std::swap(indices[0], indices[1]);
    content.entries = entries_from_indices(shape, indices, values.values(), 0);
  } else {
    throw InputError("of SciPy's sparse formats only coo, csr and csc are read; save it with tocsr()");
  }
  return content;
}

}  // namespace

Archive::Archive(std::string_view bytes) : size_(bytes.size()) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  zip_t* archive = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (archive == nullptr) {
    zip_source_free(source);
    throw InputError("not an NPZ file: it is no zip archive, or is cut short");
  }
  archive_.reset(archive, zip_discard);
}

std::vector<std::string> Archive::names() const {
  std::vector<std::string> names;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    if (const char* name = zip_get_name(archive_.get(), i, 0)) names.emplace_back(name);
  }
  return names;
}

bool Archive::has(const std::string& name) const {
  return zip_name_locate(archive_.get(), name.c_str(), 0) >= 0;
}

std::string Archive::read(const std::string& name, std::size_t limit) const {
  zip_stat_t member;
  if (zip_stat(archive_.get(), name.c_str(), 0, &member) != 0) throw InputError("the archive lacks " + name);
  const double inflation = member.comp_method == ZIP_CM_STORE ? 1 : kMaxInflation;
  if (static_cast<double>(member.size) > inflation * static_cast<double>(size_)) {
    throw InputError(fmt::format("{} promises {} bytes, more than the file can hold", name, member.size));
  }
  const std::size_t size = std::min<std::size_t>(member.size, limit);
  if (!fits_in_memory(static_cast<double>(size)))
    throw InputError(memory_message(name, static_cast<double>(size)));
  // Asking for a byte more than there is makes libzip reach the end and compare the checksum.
  std::string bytes(size + 1, '\0');
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen(archive_.get(), name.c_str(), 0),
                                                               zip_fclose);
  if (!file || zip_fread(file.get(), bytes.data(), size) != static_cast<zip_int64_t>(size) ||
      zip_fread(file.get(), &bytes.back(), 1) < 0) {
    throw InputError(name + " is damaged");
  }
  bytes.pop_back();
  return bytes;
}

Content parse_npz(std::string_view bytes, const std::string& variable) {
  const Archive archive(bytes);
  if (variable.empty() && archive.has("format.npy") && archive.has("shape.npy") && archive.has("data.npy")) {
    return scipy_sparse(archive);
  }
  constexpr std::size_t kLongestHeader = 1 << 17;
  const std::vector<std::string> names = archive.names();
  std::vector<Variable> variables;
  for (const std::string& name : names) {
    if (!name.ends_with(".npy")) continue;
    variables.push_back(
        {name.substr(0, name.size() - 4), parse_npy_header(archive.read(name, kLongestHeader)).shape});
  }
  const std::string name = variables[choose_variable(variables, variable)].name;
  Content content = parse_npy(archive.read(name + ".npy"));
  content.form.variable = name;
  content.form.holds_more = names.size() > 1;
  if (content.form.holds_more) content.notes.push_back("The data are the array " + name + ".");
  return content;
}

void write_archive(const std::filesystem::path& path, const std::map<std::string, std::string>& members) {
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr),
                                                   zip_discard);
  if (!archive) throw std::runtime_error("cannot create the archive");
  for (const auto& [name, bytes] : members) {
    zip_source_t* source = zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
    const zip_int64_t member = zip_file_add(archive.get(), name.c_str(), source, ZIP_FL_ENC_UTF_8);
    if (member < 0) throw std::runtime_error(zip_strerror(archive.get()));
    zip_set_file_compression(archive.get(), member, ZIP_CM_STORE, 0);
    // 1 January 1980, as NumPy has it, so that equal data give equal files.
    zip_file_set_dostime(archive.get(), member, 0, 1 << 5 | 1, 0);
  }
  if (zip_close(archive.get()) != 0) throw std::runtime_error(zip_strerror(archive.get()));
  std::ignore = archive.release();
}

}  // namespace lacuna::io
