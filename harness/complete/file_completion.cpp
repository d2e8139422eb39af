#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <lacuna/complete/evidence.hpp>
#include <lacuna/complete/file_completion.hpp>
#include <lacuna/complete/gaps.hpp>
#include <lacuna/complete/progress.hpp>
#include <lacuna/complete/saved_model.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/io/data_file.hpp>
#include <lacuna/io/memory.hpp>
#include <lacuna/io/text.hpp>
#include <lacuna/report/chart.hpp>
#include <lacuna/support/files.hpp>
#include <lacuna/support/interrupt.hpp>

namespace lacuna {
namespace {

namespace fs = std::filesystem;

bool same_file(const fs::path& one, const fs::path& other) {
  if (one.empty() || other.empty()) return false;
  std::error_code absent;
  return fs::equivalent(one, other, absent) ||
         fs::weakly_canonical(fs::absolute(one)) == fs::weakly_canonical(fs::absolute(other));
}

/// A long fit should not end in a file that cannot be written.
void check_destination(const fs::path& path) {
  fs::path folder = fs::absolute(path).parent_path();
  while (!fs::exists(folder)) folder = folder.parent_path();
  if (fs::exists(path) && !fs::is_regular_file(path))
    throw InputError(path.string() + ": cannot write: it is not an ordinary file");
  if (!fs::is_directory(folder) || ::access(folder.c_str(), W_OK) != 0) {
    throw InputError(fmt::format("{}: cannot write: {} is not a folder that may be written", path.string(),
                                 folder.string()));
  }
}

/// No output may take the place of an input or of another output.
void check_destinations(std::vector<std::string> taken, const std::vector<std::string>& outputs) {
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    if (std::ranges::any_of(taken, [&](const std::string& other) { return same_file(output, other); })) {
      throw InputError(output +
                       ": this output would overwrite an input or another output; give it another name");
    }
    check_destination(output);
    taken.push_back(output);
  }
}

/// What can be checked before the input is read.
void check_request(const CompleteRequest& request, const Registry& registry) {
  const Algorithm& algorithm = registry.get(request.options.algorithm);
  try {
    resolve(parameters_of(algorithm), request.options.settings);
  } catch (const InputError& error) {
    throw InputError(algorithm.name + ": " + error.what());
  }
  io::format_of(request.output);
  const bool in_place = same_file(request.input, request.output);
  if (in_place && !request.overwrite) {
    throw InputError(request.output +
                     ": the output would replace the input. Give it another name, or add --overwrite");
  }
  check_destinations({in_place ? "" : request.input, request.reading.mask, request.at},
                     {request.output, request.summary, request.plot, request.filled_mask, request.errors,
                      request.save_model});
  if (!request.plot.empty()) check_chart_path(request.plot);
  if (!request.save_model.empty() &&
      io::lowered(fs::path(request.save_model).extension().string()) != ".npz") {
    throw InputError(request.save_model + ": a saved model is an .npz file");
  }
}

void check_outputs_suit(const CompleteRequest& request, const io::DataFile& file) {
  for (const std::string& path : {request.output, request.filled_mask}) {
    if (!path.empty()) io::check_writable(path, file.data.shape(), !request.at.empty());
  }
  if (same_file(request.input, request.output) && (file.form.holds_more || !request.at.empty())) {
    throw InputError(request.output +
                     ": it holds more than would be written back; give the output another name");
  }
  const auto is_level = [](double value) {
    return value >= 0 && value <= 65535 && value == std::floor(value);
  };
  if (io::format_of(request.output) == io::Format::kPng &&
      !std::ranges::all_of(file.data.values(), is_level)) {
    throw InputError(
        request.output +
        ": a PNG image holds whole numbers from 0 to 65535, and the observed values are not all such");
  }
}

Index errors_mode(const std::string& wanted, const io::Form& form) {
  if (wanted.empty()) return form.sensor_mode;
  std::vector<std::string> names;
  for (const ModeNames& mode : form.modes) {
    if (io::lowered(mode.name) == io::lowered(wanted) || mode.name == "mode " + wanted)
      return std::ssize(names);
    names.push_back(mode.name);
  }
  throw InputError("--errors-by: " + unknown_name_message("axis", wanted, names));
}

/// A file that states no shape has as large a one as is asked of it.
void widen(Observations& data, const Shape& shape) {
  if (shape == data.shape()) return;
  data = {shape,
          io::offsets_in(shape, data.shape(), data.offsets()),
          {data.values().begin(), data.values().end()}};
}

void write_wanted(const CompleteRequest& request, const Observations& data, io::Wanted wanted,
                  const Completion& completion) {
  wanted.entries.values = completion.values;
  io::write_entries(request.output, wanted.entries, wanted.form);
  if (request.filled_mask.empty()) return;
  for (std::size_t i = 0; i < completion.values.size(); ++i) {
    const bool observed = std::ranges::binary_search(data.offsets(), wanted.entries.offsets[i]);
    wanted.entries.values[i] = observed || std::isnan(completion.values[i]) ? 0 : 1;
  }
  io::write_entries(request.filled_mask, wanted.entries, wanted.form);
}

void write_filled(const CompleteRequest& request, const io::DataFile& file, const Tensor& filled) {
  std::vector<bool> observed(filled.size());
  for (const Index offset : file.data.offsets()) observed[offset] = true;
  io::write_array(request.output, filled, file.form, observed);
  if (request.filled_mask.empty()) return;
  const double set = io::format_of(request.filled_mask) == io::Format::kPng ? 255 : 1;
  Tensor mask(filled.shape());
  for (Index offset = 0; offset < mask.size(); ++offset)
    mask[offset] = observed[offset] || std::isnan(filled[offset]) ? 0 : set;
  io::Form form = file.form;
  form.variable = "filled";
  form.bit_depth = 8;
  form.image_chunks.clear();
  io::write_array(request.filled_mask, mask, form);
}

void print_outcome(const std::string& output, const Completion& completion) {
  const Estimate& estimate = completion.estimate;
  fmt::print(
      "{}: filled {} entries with {} ({} iterations, {}, {:.3g} s){}{}\n", output, completion.filled_count,
      completion.algorithm, estimate.iterations, stop_reason_name(estimate.stop_reason), estimate.seconds,
      completion.left_missing > 0 ? fmt::format("; {} stay missing", completion.left_missing) : "",
      completion.expected_rmse ? fmt::format("; expected RMSE {:.4g}", *completion.expected_rmse) : "");
}

}  // namespace

void complete_file(CompleteRequest request, const Registry& registry) {
  if (request.reading.mask.empty() && !request.reading.mask_variable.empty())
    request.reading.mask = request.input;
  check_request(request, registry);
  CompletionOptions& options = request.options;
  FitProgress progress(request.quiet);
  progress.say("Reading " + request.input);
  request.reading.threads = thread_count(options.threads);
  io::DataFile file = io::read_data_file(request.input, request.reading);
  for (const std::string& note : file.notes) progress.say(note);
  std::optional<io::Wanted> wanted;
  if (!request.at.empty()) {
    wanted = io::read_wanted(request.at, file.data.shape(), file.form, request.reading.threads);
    widen(file.data, wanted->entries.shape);
    options.at = wanted->entries.offsets;
  }
  check_outputs_suit(request, file);
  const Index sensor_mode = errors_mode(request.errors_by, file.form);

  if (file.form.bit_depth > 0 && std::isinf(options.bounds.low) && std::isinf(options.bounds.high)) {
    options.bounds = {0, file.form.white()};
  }
  options.modes = file.form.modes;
  options.series = file.form.series;
  options.image = file.form.bit_depth > 0;
  options.holdout |= !request.errors.empty();
  options.say = [&](const std::string& line) { progress.say(line); };
  options.observer = [&](const Iteration& iteration) {
    progress.show(iteration);
    return interrupted() ? std::optional(StopReason::kInterrupted) : std::nullopt;
  };
  const InterruptGuard guard;
  Completion completion = complete(file.data, options, registry);
  completion.predictor.first_index = file.form.first_index;
  progress.erase();

  wanted ? write_wanted(request, file.data, std::move(*wanted), completion)
         : write_filled(request, file, completion.filled);
  if (!request.summary.empty()) write_file(request.summary, completion.summary());
  if (!request.save_model.empty()) save_model(request.save_model, completion.predictor);
  if (!request.errors.empty() && completion.held_out) {
    write_file(request.errors,
               held_out_table(file.data, *completion.held_out, sensor_mode, file.form.modes[sensor_mode]));
  }
  print_outcome(request.output, completion);
  if (!request.plot.empty()) plot_completion(file.data, completion, file.form, request.plot);
}

void predict_file(const std::string& model, const std::string& at, const std::string& output) {
  check_destinations({model, at}, {output});
  const Predictor predictor = load_model(model);
  const Shape& shape = predictor.model->shape();
  io::check_writable(output, shape, !at.empty());
  const auto report = [&](std::span<const double> values) {
    const Index missing = count_missing(values);
    fmt::print(
        "{}: {} entries of the model{}\n", output, values.size(),
        missing > 0 ? fmt::format("; {} are missing, because no observation bore on them", missing) : "");
  };
  if (!at.empty()) {
    io::Wanted wanted = io::read_wanted(at, shape, {.first_index = predictor.first_index}, thread_count(0));
    wanted.entries.values = predictor.at(wanted.entries.offsets);
    io::write_entries(output, wanted.entries, wanted.form);
    return report(wanted.entries.values);
  }
  const double bytes = ProblemSize{shape}.dense_bytes();
  if (!io::fits_in_memory(bytes)) {
    throw InputError(io::memory_message("every entry of " + shape_text(shape), bytes) +
                     ". Ask for chosen entries with --at FILE");
  }
  const Tensor values = predictor.dense();
  io::write_array(output, values, {.first_index = predictor.first_index});
  report(values.values());
}

}  // namespace lacuna
