#include <algorithm>
#include <cmath>
#include <lacuna/analysis/results.hpp>
#include <lacuna/analysis/selection.hpp>

namespace lacuna::analysis {
namespace {

namespace fs = std::filesystem;

std::vector<float> single_precision(const std::vector<double>& values) {
  std::vector<float> result(values.size());
  std::ranges::transform(values, result.begin(),
                         [](double value) { return static_cast<float>(std::clamp(value, -1e38, 1e38)); });
  return result;
}

std::shared_ptr<const SlimTrace> slim_trace(const Trace& trace, bool whole,
                                            std::shared_ptr<const std::vector<float>>& shared_iterations) {
  if (trace.empty()) return nullptr;
  const std::vector<float> iterations(trace.iterations.begin(), trace.iterations.end());
  if (!shared_iterations || shared_iterations->size() < iterations.size() ||
      !std::equal(iterations.begin(), iterations.end(), shared_iterations->begin())) {
    shared_iterations = std::make_shared<std::vector<float>>(iterations);
  }
  auto slim = std::make_shared<SlimTrace>();
  slim->iterations = shared_iterations;
  slim->seconds = single_precision(trace.seconds);
  slim->hidden = single_precision(trace.error(Scope::kHidden));
  if (!whole) return slim;
  slim->model = single_precision(trace.error(Scope::kModel));
  const double hidden = trace.error(Scope::kHidden).front();
  if (hidden > 0) slim->filled_per_hidden = trace.error(Scope::kFilled).front() / hidden;
  for (const auto& [name, values] : trace.measures) slim->measures[name] = single_precision(values);
  return slim;
}

Sample sample_of(Trial& trial) {
  Sample sample{.trial = trial.trial,
                .instance = std::move(trial.instance),
                .mask_hash = std::move(trial.mask_hash),
                .probes = std::move(trial.probes),
                .status = trial.status,
                .metrics = trial.metrics,
                .iterations = static_cast<double>(trial.iterations),
                .seconds = trial.seconds,
                .cpu_seconds = trial.cpu_seconds,
                .startup_seconds = trial.startup_seconds,
                .tuning_seconds = trial.tuning_seconds,
                .provenance = trial.provenance};
  sample.extras.reserve(trial.work.size() + trial.findings.size());
  for (const auto& [name, value] : trial.work) sample.extras.emplace_back("work." + name, value);
  for (const auto& [name, value] : trial.findings) sample.extras.emplace_back("findings." + name, value);
  return sample;
}

void describe_label(Label& label, const Trial& trial) {
  if (label.algorithm.empty()) label.parameters = trial.parameters.values();
  std::erase_if(label.parameters, [&](const auto& shared) {
    const auto own = trial.parameters.values().find(shared.first);
    return own == trial.parameters.values().end() || own->second != shared.second;
  });
  label.algorithm = trial.algorithm;
  label.origin = trial.origin;
  label.added = trial.added;
  label.command = trial.command;
  label.language = trial.language;
  label.threads = trial.threads;
  label.from_truth.insert(trial.from_truth.begin(), trial.from_truth.end());
  label.inferred.insert(trial.inferred.begin(), trial.inferred.end());
  if (trial.status == Status::kFailed && label.failures++ == 0) label.first_failure = trial.note;
}

/// Whether the label gave the same errors wherever both ran it.
bool repeats(const Results& ours, const Results& theirs, const std::string& label) {
  for (const ProblemResults& problem : theirs.problems) {
    const ProblemResults* own = ours.find_problem(problem.name);
    if (!own || !own->find(label) || !problem.find(label)) continue;
    for (const Sample& sample : problem.find(label)->samples) {
      const Sample* twin = own->find(label)->find(sample.trial);
      if (!twin) continue;
      const double error = sample.metrics[0].error;
      if (twin->status != sample.status || std::abs(twin->metrics[0].error - error) > 1e-6 * error)
        return false;
    }
  }
  return true;
}

void merge_cells(Cell& into, Cell& from) {
  std::erase_if(from.samples, [&](const Sample& sample) { return into.find(sample.trial) != nullptr; });
  std::ranges::move(from.samples, std::back_inserter(into.samples));
  std::ranges::sort(into.samples, {}, &Sample::trial);
  if (!into.previews) into.previews = from.previews;
}

/// One sample for each trial number: the labels of a problem share their instances.
std::map<Index, const Sample*> instances_of(const ProblemResults& problem) {
  std::map<Index, const Sample*> instances;
  for (const auto& [label, cell] : problem.cells) {
    for (const Sample& sample : cell.samples) instances.try_emplace(sample.trial, &sample);
  }
  return instances;
}

const Trial& as_instance(const Sample& sample, Trial& scratch) {
  scratch.instance = sample.instance;
  scratch.mask_hash = sample.mask_hash;
  scratch.probes = sample.probes;
  return scratch;
}

}  // namespace

Samples Cell::all() const {
  Samples pointers;
  for (const Sample& sample : samples) pointers.push_back(&sample);
  return pointers;
}

const Sample* Cell::find(Index trial) const {
  const auto found = std::ranges::lower_bound(samples, trial, {}, &Sample::trial);
  return found != samples.end() && found->trial == trial ? &*found : nullptr;
}

const Cell* ProblemResults::find(const std::string& label) const {
  const auto found = cells.find(label);
  return found == cells.end() ? nullptr : &found->second;
}

ProblemResults& Results::problem_for(const std::string& problem, const Settings& coordinates) {
  const auto [place, is_new] = problem_places_.try_emplace(problem, problems.size());
  if (is_new) problems.push_back({{problem, coordinates}, {}});
  return problems[place->second];
}

Label& Results::label_for(const std::string& label) {
  const auto [place, is_new] = label_places_.try_emplace(label, labels.size());
  if (is_new) labels.push_back({.name = label});
  return labels[place->second];
}

const ProblemResults* Results::find_problem(const std::string& problem) const {
  const auto found = problem_places_.find(problem);
  return found == problem_places_.end() ? nullptr : &problems[found->second];
}

const Label* Results::find_label(const std::string& label) const {
  const auto found = label_places_.find(label);
  return found == label_places_.end() ? nullptr : &labels[found->second];
}

void Results::add(Trial trial) {
  if (name.empty()) name = trial.experiment;
  describe_label(label_for(trial.label), trial);
  Source& source = sources.front();
  if (std::ranges::find(source.provenances, *trial.provenance) == source.provenances.end()) {
    source.provenances.push_back(*trial.provenance);
  }
  Cell& cell = problem_for(trial.problem, trial.coordinates).cells[trial.label];
  if (source.has_previews && trial.trial == 0) {
    cell.previews = std::make_shared<PreviewFiles>(preview_files(source.folder, trial));
  }
  Sample sample = sample_of(trial);
  if (keeps_parameters) {
    for (const auto& [key, value] : trial.parameters.values())
      sample.extras.emplace_back("parameters." + key, number_in(value));
  }
  sample.trace = slim_trace(trial.trace, whole_traces, shared_iterations_);
  const auto place = std::ranges::lower_bound(cell.samples, sample.trial, {}, &Sample::trial);
  if (place != cell.samples.end() && place->trial == sample.trial) {
    *place = std::move(sample);
    return;
  }
  cell.samples.insert(place, std::move(sample));
  ++source.trials;
  source.most_trials = std::max(source.most_trials, std::ssize(cell.samples));
}

bool Results::join(Results& other) {
  for (const ProblemResults& problem : other.problems) {
    const ProblemResults* own = find_problem(problem.name);
    if (own && differing_trial(*own, problem)) return false;
  }
  const fs::path folder = fs::absolute(other.sources.front().folder / "").lexically_normal().parent_path();
  const std::string origin = (folder.filename() == name ? folder.parent_path() : folder).filename().string();
  for (Label label : other.labels) {
    const std::string recorded = label.name;
    while (find_label(label.name) && (label.name != recorded || !repeats(*this, other, recorded))) {
      label.name += " (" + origin + ")";
      label.added = true;
    }
    if (!find_label(label.name)) label_for(label.name) = label;
    for (ProblemResults& problem : other.problems) {
      if (!problem.find(recorded)) continue;
      Cell& cell = problem_for(problem.name, problem.coordinates).cells[label.name];
      // A baseline that was run again beside a newcomer has the newcomer's clock.
      if (std::ranges::any_of(other.labels, &Label::added)) std::swap(cell, problem.cells[recorded]);
      merge_cells(cell, problem.cells[recorded]);
    }
  }
  sources.push_back(other.sources.front());
  return true;
}

bool Results::has_one_clock() const {
  const Provenance* first = nullptr;
  for (const ProblemResults& problem : problems) {
    for (const auto& [label, cell] : problem.cells) {
      for (const Sample& sample : cell.samples) {
        if (!first) first = sample.provenance.get();
        if (!same_clock(*first, *sample.provenance)) return false;
      }
    }
  }
  return true;
}

std::string experiment_in(const fs::path& folder) {
  const std::string own_name = fs::canonical(folder).filename().string();
  return fs::exists(folder / kExperimentFile)
             ? JsonNode::read(folder / kExperimentFile).text_or("name", own_name)
             : own_name;
}

Results load_results(const fs::path& folder, bool whole_traces) {
  Results results;
  results.whole_traces = whole_traces;
  results.sources.front().has_previews = fs::exists(preview_files(folder, {}).truth.parent_path());
  results.sources.front().folder = folder;
  if (fs::exists(folder / kExperimentFile)) results.config = JsonNode::read(folder / kExperimentFile);
  results.keeps_parameters = json_text(results.config.json()).find("\"parameters.") != std::string::npos;
  for_each_trial(folder, [&](Trial&& trial) { results.add(std::move(trial)); });
  if (results.name.empty()) results.name = experiment_in(folder);
  for (const JsonNode& entry : results.config.items("algorithms")) {
    if (!entry.is_object() || !entry.find("developed_on")) continue;
    for (Label& label : results.labels) {
      if (label.algorithm == entry.text_or("name")) label.developed_on = entry.text_or("developed_on");
    }
  }
  results.sources.front().labels = results.labels;
  return results;
}

bool same_clock(const Provenance& a, const Provenance& b) {
  return &a == &b || (a.machine == b.machine && a.build == b.build);
}

std::optional<Index> differing_trial(const ProblemResults& a, const ProblemResults& b) {
  const std::map<Index, const Sample*> instances = instances_of(a);
  Trial first;
  Trial second;
  for (const auto& [label, cell] : b.cells) {
    for (const Sample& sample : cell.samples) {
      const auto twin = instances.find(sample.trial);
      if (twin == instances.end()) continue;
      if (!same_instance(as_instance(*twin->second, first), as_instance(sample, second))) return sample.trial;
    }
  }
  return std::nullopt;
}

}  // namespace lacuna::analysis
