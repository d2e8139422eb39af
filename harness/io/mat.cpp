#include <dlfcn.h>
#include <fmt/format.h>
#include <matio.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <lacuna/core/error.hpp>
#include <lacuna/io/mat.hpp>
#include <lacuna/io/memory.hpp>
#include <lacuna/io/npy.hpp>
#include <mutex>

namespace lacuna::io {
namespace {

/// matio brings HDF5 and some thirty other libraries, whose loading would take longer than a small
/// completion. So it is loaded when the first MAT file is met.
void* matio_symbol(const char* name) {
  static void* const library = ::dlopen(LACUNA_MATIO_LIBRARY, RTLD_LAZY);
  void* symbol = library != nullptr ? ::dlsym(library, name) : nullptr;
  if (symbol == nullptr) throw std::runtime_error("MAT files need the matio library, " LACUNA_MATIO_LIBRARY);
  return symbol;
}

#define LACUNA_MATIO(function) reinterpret_cast<decltype(&(function))>(matio_symbol(#function))

using MatFile = std::unique_ptr<mat_t, decltype(&Mat_Close)>;
using MatVariable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

/// Sole use of matio, which is not safe across threads and reports trouble through one global handler.
class MatioTurn {
 public:
  MatioTurn() : lock_(mutex()) {
    trouble().clear();
    LACUNA_MATIO(Mat_LogInitFunc)("lacuna", [](int level, auto* message) {
      if (level <= (MATIO_LOG_LEVEL_CRITICAL) && trouble().empty()) trouble() = message;
    });
  }

  static std::string& trouble() {
    static std::string message;
    return message;
  }

 private:
  static std::mutex& mutex() {
    static std::mutex only;
    return only;
  }

  std::scoped_lock<std::mutex> lock_;
};

Shape shape_of(const matvar_t& variable) { return {variable.dims, variable.dims + variable.rank}; }

bool is_numeric(const matvar_t& variable) {
  return variable.class_type >= MAT_C_SPARSE && variable.class_type <= MAT_C_UINT64;
}

/// Null unless `parent` is a struct with that field.
matvar_t* field_of(matvar_t& parent, const std::string& name) {
  return LACUNA_MATIO(Mat_VarGetStructFieldByName)(&parent, name.c_str(), 0);
}

/// The Tensor Toolbox's `tensor` has data and size, and its `sptensor` has subs, vals and size.
bool is_sptensor(matvar_t& variable) {
  return field_of(variable, "subs") != nullptr && field_of(variable, "vals") != nullptr &&
         field_of(variable, "size") != nullptr;
}

matvar_t& dense_part(matvar_t& variable) {
  matvar_t* data = field_of(variable, "size") != nullptr ? field_of(variable, "data") : nullptr;
  return data != nullptr ? *data : variable;
}

/// Adds the variable if it is an array, or else the arrays in its fields, as "parent.field".
void list_arrays(matvar_t& variable, const std::string& name, std::vector<Variable>& arrays) {
  constexpr Index kDeepest = 8;
  if (variable.dims == nullptr) return;
  if (is_numeric(dense_part(variable))) {
    arrays.push_back({name, shape_of(dense_part(variable)), variable.class_type == MAT_C_SPARSE});
  } else if (is_sptensor(variable)) {
    arrays.push_back({name, shape_of(*field_of(variable, "subs")), true});
  } else if (shape_of(variable) == Shape{1, 1} && std::ranges::count(name, '.') < kDeepest) {
    char* const* fields = LACUNA_MATIO(Mat_VarGetStructFieldnames)(&variable);
    for (unsigned i = 0; fields != nullptr && i < LACUNA_MATIO(Mat_VarGetNumberOfFields)(&variable); ++i) {
      if (matvar_t* field = field_of(variable, fields[i]))
        list_arrays(*field, name + "." + fields[i], arrays);
    }
  }
}

Tensor typed_numbers(const void* data, matio_types type, const Shape& shape) {
  Storage storage{.kind = 'u', .width = LACUNA_MATIO(Mat_SizeOf)(type)};
  if (type == MAT_T_DOUBLE || type == MAT_T_SINGLE) storage.kind = 'f';
  if (type == MAT_T_INT8 || type == MAT_T_INT16 || type == MAT_T_INT32 || type == MAT_T_INT64)
    storage.kind = 'i';
  if (data == nullptr && entry_count(shape) > 0) throw InputError("its numbers are missing from the file");
  return convert_numbers(static_cast<const char*>(data), shape, storage);
}

Tensor dense_numbers(const matvar_t& variable) {
  if (variable.isComplex != 0) throw InputError("holds complex numbers; only real data can be completed");
  if (!is_numeric(variable) || variable.class_type == MAT_C_SPARSE)
    throw InputError("is not a numeric array");
  return typed_numbers(variable.data, variable.data_type, shape_of(variable));
}

Entries sparse_entries(const matvar_t& variable) {
  if (variable.isComplex != 0) throw InputError("holds complex numbers; only real data can be completed");
  check_shape(shape_of(variable));
  if (variable.data == nullptr) return {.shape = shape_of(variable)};
  const auto& sparse = *static_cast<const mat_sparse_t*>(variable.data);
  const std::vector<double> columns = expand_starts(
      typed_numbers(sparse.jc, MAT_T_UINT32, {sparse.njc}).values(), std::min(sparse.nir, sparse.ndata));
  const Shape count = {std::ssize(columns)};
  return entries_from_indices(shape_of(variable),
                              {typed_numbers(sparse.ir, MAT_T_UINT32, count).values(), columns},
                              typed_numbers(sparse.data, variable.data_type, count).values(), 0);
}

Entries sptensor_entries(matvar_t& variable) {
  const Shape shape = shape_from_lengths(dense_numbers(*field_of(variable, "size")).values());
  const Tensor subscripts = dense_numbers(*field_of(variable, "subs"));
  const Tensor values = dense_numbers(*field_of(variable, "vals"));
  const std::size_t count = subscripts.size() / shape.size();
  std::vector<std::span<const double>> indices;
  for (std::size_t mode = 0; mode < shape.size(); ++mode)
    indices.push_back(subscripts.values().subspan(mode * count, count));
  return entries_from_indices(shape, indices, values.values(), 1);
}

Content read_array(mat_t& file, const std::string& name) {
  MatioTurn::trouble().clear();
  std::size_t dot = name.find('.');
  const MatVariable top(LACUNA_MATIO(Mat_VarRead)(&file, name.substr(0, dot).c_str()),
                        LACUNA_MATIO(Mat_VarFree));
  matvar_t* variable = top.get();
  while (variable != nullptr && dot != std::string::npos) {
    const std::size_t start = dot + 1;
    dot = name.find('.', start);
    variable = field_of(*variable, name.substr(start, dot - start));
  }
  if (variable == nullptr || !MatioTurn::trouble().empty())
    throw InputError("is damaged: " + MatioTurn::trouble());
  Content content;
  content.form.listed = variable->class_type == MAT_C_SPARSE || is_sptensor(*variable);
  if (content.form.listed) {
    content.entries = is_sptensor(*variable) ? sptensor_entries(*variable) : sparse_entries(*variable);
  } else {
    content.dense = dense_numbers(dense_part(*variable));
    check_shape(content.dense.shape());
  }
  content.form.modes = numbered_modes(std::ssize(content.shape()), 1);
  content.form.variable = name.substr(name.rfind('.') + 1);
  return content;
}

Content read_with_matio(const std::string& path, const std::string& wanted) {
  const MatioTurn turn;
  const MatFile file(LACUNA_MATIO(Mat_Open)(path.c_str(), MAT_ACC_RDONLY), LACUNA_MATIO(Mat_Close));
  if (!file) throw InputError("not a MAT file, or a damaged one. In Octave, save with -v7");
  std::vector<Variable> arrays;
  Index variables = 0;
  while (
      const MatVariable variable{LACUNA_MATIO(Mat_VarReadNextInfo)(file.get()), LACUNA_MATIO(Mat_VarFree)}) {
    ++variables;
    // MATLAB keeps the insides of its own classes in a variable without a name.
    if (variable->name != nullptr && *variable->name != '\0') list_arrays(*variable, variable->name, arrays);
  }
  const Variable& chosen = arrays[choose_variable(arrays, wanted)];
  const std::string& name = chosen.name;
  try {
    // matio's copy and ours.
    double bytes = chosen.sparse ? 0 : 16;
    for (const Index length : chosen.shape) bytes *= static_cast<double>(length);
    if (!fits_in_memory(bytes))
      throw InputError(memory_message("reading " + shape_text(chosen.shape), bytes));
    Content content = read_array(*file, name);
    content.form.holds_more = variables > 1 || name != content.form.variable;
    if (content.form.holds_more) content.notes.push_back("The data are the variable " + name + ".");
    return content;
  } catch (const InputError& error) {
    throw InputError(fmt::format("variable {}: {}", name, error.what()));
  }
}

bool is_matlab_name(const std::string& name) {
  constexpr std::size_t kLongestName = 63;
  return !name.empty() && name.size() <= kLongestName &&
         std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::all_of(name,
                             [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
}

}  // namespace

Content read_mat(const std::filesystem::path& path, std::string_view bytes, const std::string& variable) {
  const std::optional<std::string> rewritten = screen_mat(bytes);
  if (!rewritten) return read_with_matio(path.string(), variable);
  // matio reads named files only.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy(std::tmpfile(), std::fclose);
  if (!copy || std::fwrite(rewritten->data(), rewritten->size(), 1, copy.get()) != 1 ||
      std::fflush(copy.get()) != 0) {
    throw std::runtime_error("cannot write a temporary copy of " + path.string());
  }
  return read_with_matio(fmt::format("/dev/fd/{}", ::fileno(copy.get())), variable);
}

void write_mat(const std::filesystem::path& path, const Tensor& tensor, const std::string& variable) {
  constexpr std::size_t kLargestInVersion5 = (std::size_t{1} << 31) - 1024;
  const std::size_t bytes = tensor.values().size_bytes();
  const bool large = bytes > kLargestInVersion5;
  const MatioTurn turn;
  MatFile file(
      LACUNA_MATIO(Mat_CreateVer)(path.c_str(), large ? nullptr : "MATLAB 5.0 MAT-file, written by Lacuna",
                                  large ? MAT_FT_MAT73 : MAT_FT_MAT5),
      LACUNA_MATIO(Mat_Close));
  std::vector<std::size_t> lengths(tensor.shape().begin(), tensor.shape().end());
  if (lengths.size() == 1) lengths.push_back(1);
  const MatVariable array(
      LACUNA_MATIO(Mat_VarCreate)(is_matlab_name(variable) ? variable.c_str() : "data", MAT_C_DOUBLE,
                                  MAT_T_DOUBLE, static_cast<int>(lengths.size()), lengths.data(),
                                  const_cast<double*>(tensor.data()), MAT_F_DONT_COPY_DATA),
      LACUNA_MATIO(Mat_VarFree));
  const bool written =
      file && array && LACUNA_MATIO(Mat_VarWrite)(file.get(), array.get(), MAT_COMPRESSION_NONE) == 0;
  file.reset();
  // matio does not notice a full disk.
  if (!written || std::filesystem::file_size(path) < bytes + 128) {
    throw std::runtime_error("matio could not write it whole. " + MatioTurn::trouble());
  }
}

#undef LACUNA_MATIO

}  // namespace lacuna::io
