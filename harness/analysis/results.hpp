#pragma once

#include <filesystem>
#include <lacuna/analysis/plan.hpp>
#include <lacuna/records/folder.hpp>
#include <lacuna/support/json.hpp>
#include <optional>
#include <set>

// An experiment's records, arranged by problem and label. What trials repeat is kept once, and traces
// in single precision, so that 100,000 trials take little memory.
namespace lacuna::analysis {

struct SlimTrace {
  std::shared_ptr<const std::vector<float>> iterations;  ///< May run on past this trace's end.
  std::vector<float> seconds;
  std::vector<float> model;
  std::vector<float> hidden;
  double filled_per_hidden = 1;
  std::map<std::string, std::vector<float>> measures;
};

/// What is particular to one trial.
struct Sample {
  [[nodiscard]] bool failed() const { return status == Status::kFailed; }

  Index trial = 0;
  std::string instance;
  std::string mask_hash;
  std::vector<double> probes;
  Status status = Status::kOk;
  std::array<Scores, 3> metrics;
  double iterations = 0;
  double seconds = 0;
  double cpu_seconds = 0;
  double startup_seconds = kAbsent;
  double tuning_seconds = kAbsent;
  /// "work.svd", "findings.rank" and the like.
  std::vector<std::pair<std::string, double>> extras;
  std::shared_ptr<const SlimTrace> trace;
  std::shared_ptr<const Provenance> provenance;
};

using Samples = std::vector<const Sample*>;

/// The trials of one label on one problem, by trial number.
struct Cell {
  [[nodiscard]] Samples all() const;
  [[nodiscard]] const Sample* find(Index trial) const;

  std::vector<Sample> samples;
  std::shared_ptr<const PreviewFiles> previews;
};

struct Label {
  std::string name;
  std::string algorithm;
  bool added = false;  ///< The config does not name it.
  std::string command;
  std::string language;
  int threads = 1;
  std::string origin;
  /// Those that all its trials share.
  Settings::Map parameters;
  std::set<std::string> from_truth;
  std::set<std::string> inferred;
  std::string developed_on;
  Index failures = 0;
  std::string first_failure;
};

struct ProblemResults : Plan::Problem {
  [[nodiscard]] const Cell* find(const std::string& label) const;

  std::map<std::string, Cell> cells;
};

/// A folder that records came from.
struct Source {
  std::filesystem::path folder;
  Index trials = 0;
  bool has_previews = false;
  Index most_trials = 0;  ///< Of one label on one problem.
  std::vector<Label> labels;
  std::vector<Provenance> provenances;
};

struct Results {
  /// Adds a record, or replaces the one of its problem, label and trial number.
  void add(Trial trial);
  /// Takes in another folder of this experiment. A label that both ran with other errors is kept twice, the
  /// second under its folder's name. Returns false, and takes nothing, if their instances differ.
  bool join(Results& other);

  [[nodiscard]] const ProblemResults* find_problem(const std::string& problem) const;
  [[nodiscard]] const Label* find_label(const std::string& label) const;
  /// Whether all seconds come from one machine and build.
  [[nodiscard]] bool has_one_clock() const;

  std::string name;
  JsonNode config = JsonNode::parse("{}", "");
  std::vector<ProblemResults> problems;
  std::vector<Label> labels;
  std::vector<Source> sources = {Source{}};
  /// False keeps of each trace only the hidden error and the seconds.
  bool whole_traces = true;
  /// Whether numeric parameters are kept among each sample's extras.
  bool keeps_parameters = false;

 private:
  ProblemResults& problem_for(const std::string& problem, const Settings& coordinates);
  Label& label_for(const std::string& label);

  std::map<std::string, std::size_t> problem_places_;
  std::map<std::string, std::size_t> label_places_;
  std::shared_ptr<const std::vector<float>> shared_iterations_;
};

/// The name of the experiment whose records the folder holds. Reads only its config.
std::string experiment_in(const std::filesystem::path& folder);

Results load_results(const std::filesystem::path& folder, bool whole_traces = true);

/// Whether seconds taken under the two may be compared.
bool same_clock(const Provenance& a, const Provenance& b);

/// The first trial number at which the two problems hold different instances, if any.
std::optional<Index> differing_trial(const ProblemResults& a, const ProblemResults& b);

}  // namespace lacuna::analysis
