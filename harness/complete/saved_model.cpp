#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/complete/saved_model.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/io/content.hpp>
#include <lacuna/io/memory.hpp>
#include <lacuna/io/npy.hpp>
#include <lacuna/io/npz.hpp>
#include <lacuna/support/files.hpp>

// The members are described in docs/formats.md.
namespace lacuna {
namespace {

constexpr double kSavedModelVersion = 1;
constexpr Index kDeepestModel = 16;

using Members = std::map<std::string, std::string>;

void add_array(Members& members, const std::string& name, const Tensor& array) {
  members[name + ".npy"] = io::npy_header(array.shape()).append(io::raw_bytes(array));
}

template <typename Number>
void add_list(Members& members, const std::string& name, const std::vector<Number>& numbers) {
  add_array(members, name,
            Tensor({std::ssize(numbers)}, std::vector<double>(numbers.begin(), numbers.end())));
}

void add_parts(Members& members, const std::string& folder, const ModelParts& parts) {
  members[folder + "/form"] = parts.form;
  add_list(members, folder + "/shape", parts.shape);
  for (const auto& [name, array] : parts.arrays) add_array(members, folder + "/arrays/" + name, array);
  for (std::size_t i = 0; i < parts.children.size(); ++i)
    add_parts(members, fmt::format("{}/{}", folder, i), parts.children[i]);
}

Tensor saved_array(const io::Archive& archive, const std::string& name) {
  return io::parse_npy_array(archive.read(name + ".npy"));
}

/// Whole numbers from `low` to below `high`.
std::vector<std::int32_t> saved_integers(const io::Archive& archive, const std::string& name, Index count,
                                         Index low, Index high) {
  const Tensor array = saved_array(archive, name);
  const auto allowed = [&](double value) {
    return value >= static_cast<double>(low) && value < static_cast<double>(high);
  };
  if (array.size() != count || !std::ranges::all_of(array.values(), allowed))
    throw InputError(name + " does not suit the model");
  return {array.values().begin(), array.values().end()};
}

ModelParts saved_parts(const io::Archive& archive, const std::string& folder) {
  if (std::ranges::count(folder, '/') > kDeepestModel) throw InputError("its models are nested too deeply");
  ModelParts parts{archive.read(folder + "/form"),
                   io::shape_from_lengths(saved_array(archive, folder + "/shape").values())};
  const std::string prefix = folder + "/arrays/";
  for (const std::string& name : archive.names()) {
    if (!name.starts_with(prefix) || !name.ends_with(".npy")) continue;
    parts.arrays[name.substr(prefix.size(), name.size() - prefix.size() - 4)] =
        io::parse_npy_array(archive.read(name));
  }
  while (archive.has(fmt::format("{}/{}/form", folder, parts.children.size()))) {
    parts.children.push_back(saved_parts(archive, fmt::format("{}/{}", folder, parts.children.size())));
  }
  return parts;
}

Predictor saved_predictor(const io::Archive& archive) {
  if (!archive.has("lacuna_model_version.npy"))
    throw InputError("not a model saved by lacuna complete --save-model");
  const Tensor version = saved_array(archive, "lacuna_model_version");
  if (version.size() != 1 || version[0] != kSavedModelVersion)
    throw InputError("saved by a later release of Lacuna");
  Predictor predictor{.model = assemble(saved_parts(archive, "model"))};
  Shape shape = predictor.model->shape();
  if (archive.has("fallback/form")) predictor.fallback = assemble(saved_parts(archive, "fallback"));
  if (predictor.fallback && predictor.fallback->shape() != shape)
    throw InputError("fallback does not suit the model");
  const Tensor bounds = saved_array(archive, "bounds");
  if (bounds.size() != 2 || !(bounds[0] <= bounds[1])) throw InputError("its bounds are damaged");
  predictor.bounds = {bounds[0], bounds[1]};
  predictor.first_index = saved_integers(archive, "first_index", 1, 0, 2)[0];
  if (archive.has("unfolding.npy")) {
    predictor.unfolding = saved_integers(archive, "unfolding", 1, 0, std::ssize(shape))[0];
    const ModeSplit split(shape, *predictor.unfolding);
    shape = {split.length, split.columns()};
  }
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    predictor.reach.groups.push_back(
        saved_integers(archive, fmt::format("groups/{}", mode), shape[mode], Reach::kEmpty, kMaxModeLength));
  }
  return predictor;
}

}  // namespace

void save_model(const std::filesystem::path& path, const Predictor& predictor) {
  Members members;
  add_list(members, "lacuna_model_version", std::vector{kSavedModelVersion});
  add_parts(members, "model", predictor.model->parts());
  if (predictor.fallback) add_parts(members, "fallback", predictor.fallback->parts());
  add_list(members, "bounds", std::vector{predictor.bounds.low, predictor.bounds.high});
  add_list(members, "first_index", std::vector{predictor.first_index});
  if (predictor.unfolding) add_list(members, "unfolding", std::vector{*predictor.unfolding});
  for (std::size_t mode = 0; mode < predictor.reach.groups.size(); ++mode) {
    add_list(members, fmt::format("groups/{}", mode), predictor.reach.groups[mode]);
  }
  write_atomically(path,
                   [&](const std::filesystem::path& temporary) { io::write_archive(temporary, members); });
}

Predictor load_model(const std::filesystem::path& path) {
  try {
    const io::MappedFile file(path);
    return saved_predictor(io::Archive(file.bytes()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace lacuna
