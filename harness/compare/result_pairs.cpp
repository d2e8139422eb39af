#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/analysis/metric.hpp>
#include <lacuna/compare/comparison.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/report/caveats.hpp>
#include <lacuna/support/process.hpp>

namespace lacuna::compare {
namespace {

namespace fs = std::filesystem;
using analysis::Cell;
using analysis::Label;
using analysis::ProblemResults;
using analysis::Results;
using analysis::Sample;
using analysis::SlimTrace;

/// A failed trial's error. Beyond it all are equally useless, and outliers would only blunt the test.
constexpr double kErrorCeiling = 10;
/// Shorter times are mostly the machine's noise.
constexpr double kSecondsFloor = 1e-4;
/// Without it, the time to a plateau would hang on the last digit.
constexpr double kTargetSlack = 1.1;

struct ProblemPair {
  const ProblemResults* baseline;
  const ProblemResults* candidate;
};

std::string folder_of(const Results& results) { return results.sources.front().folder.string(); }

std::pair<Index, std::string> first_instance(const ProblemResults& problem) {
  const Sample& first = problem.cells.begin()->second.samples.front();
  return {first.trial, first.instance};
}

/// By name, and a renamed problem by its instances.
std::vector<ProblemPair> pair_problems(const Results& baseline, const Results& candidate) {
  std::map<std::pair<Index, std::string>, const ProblemResults*> by_instance;
  for (const ProblemResults& problem : baseline.problems) {
    if (!candidate.find_problem(problem.name)) by_instance.try_emplace(first_instance(problem), &problem);
  }
  std::vector<ProblemPair> pairs;
  for (const ProblemResults& problem : candidate.problems) {
    const ProblemResults* twin = baseline.find_problem(problem.name);
    if (const auto renamed = by_instance.find(first_instance(problem));
        !twin && renamed != by_instance.end()) {
      twin = renamed->second;
    }
    if (!twin) continue;
    if (const std::optional<Index> trial = differing_trial(*twin, problem)) {
      throw InputError(
          fmt::format("{} and {} cannot be paired: trial {} of '{}' is another instance in each. Run both "
                      "with one seed, the same "
                      "problem and the same data",
                      folder_of(baseline), folder_of(candidate), *trial, problem.name));
    }
    pairs.push_back({twin, &problem});
  }
  return pairs;
}

double seconds_to(const SlimTrace& trace, double target) {
  const auto reached = std::ranges::find_if(trace.hidden, [&](double error) { return error <= target; });
  return reached == trace.hidden.end()
             ? kAbsent
             : trace.seconds[static_cast<std::size_t>(reached - trace.hidden.begin())];
}

/// The floored values of paired trials, by measure.
class PairedValues {
 public:
  explicit PairedValues(const Criteria& criteria) : criteria_(&criteria) {}

  void add_accuracy(const Sample& baseline, const Sample& candidate) {
    static const analysis::Metric error("hidden_error");
    static const analysis::Metric success("success");
    add(Measure::kError, std::min(error.of(baseline), kErrorCeiling),
        std::min(error.of(candidate), kErrorCeiling), criteria_->error_floor);
    add(Measure::kSuccess, success.of(baseline), success.of(candidate), 0);
    if (baseline.failed() || candidate.failed()) return;
    add(Measure::kIterations, baseline.iterations, candidate.iterations, 1);
  }

  void add_times(const Sample& baseline, const Sample& candidate) {
    if (baseline.failed() || candidate.failed()) return;
    add(Measure::kSeconds, baseline.seconds, candidate.seconds, kSecondsFloor);
    if (!baseline.trace || !candidate.trace) return;
    const double target =
        kTargetSlack * std::max<double>({baseline.trace->hidden.back(), candidate.trace->hidden.back(),
                                         criteria_->error_floor});
    add(Measure::kSecondsToTarget, seconds_to(*baseline.trace, target), seconds_to(*candidate.trace, target),
        kSecondsFloor);
  }

  void append(const PairedValues& other) {
    for (const auto& [measure, values] : other.values_) {
      std::ranges::copy(values.baseline, std::back_inserter(values_[measure].baseline));
      std::ranges::copy(values.candidate, std::back_inserter(values_[measure].candidate));
    }
  }

  [[nodiscard]] bool empty() const { return values_.empty(); }

  [[nodiscard]] Row row(std::string name) const {
    Row result{.name = std::move(name)};
    for (const auto& [measure, values] : values_) {
      result.contrasts.push_back(Contrast::paired(measure, values.baseline, values.candidate));
    }
    return result;
  }

 private:
  struct Values {
    std::vector<double> baseline;
    std::vector<double> candidate;
  };

  void add(Measure measure, double baseline, double candidate, double floor) {
    if (std::isnan(baseline) || std::isnan(candidate) ||
        std::ranges::count(criteria_->measures, measure) == 0)
      return;
    values_[measure].baseline.push_back(std::max(baseline, floor));
    values_[measure].candidate.push_back(std::max(candidate, floor));
  }

  const Criteria* criteria_;
  std::map<Measure, Values> values_;
};

/// The first pair of trials whose seconds could not be compared.
struct OtherClock {
  const Provenance* baseline = nullptr;
  const Provenance* candidate = nullptr;
};

Duel duel_of(const std::vector<ProblemPair>& problems, const Label& baseline, const Label& candidate,
             const Criteria& criteria, OtherClock& other_clock) {
  Duel duel{.baseline = baseline, .candidate = candidate};
  // What a paper leaves unsaid bears on its claims, not on a comparison.
  duel.baseline.inferred.clear();
  duel.candidate.inferred.clear();
  PairedValues pooled(criteria);
  for (const ProblemPair& problem : problems) {
    const Cell* stored = problem.baseline->find(baseline.name);
    const Cell* fresh = problem.candidate->find(candidate.name);
    if (!stored || !fresh) continue;
    const Cell* retimed = baseline.name == candidate.name ? nullptr : problem.candidate->find(baseline.name);
    PairedValues values(criteria);
    for (const Sample& sample : fresh->samples) {
      const Sample* twin = stored->find(sample.trial);
      if (!twin) continue;
      values.add_accuracy(*twin, sample);
      if (retimed && retimed->find(sample.trial)) twin = retimed->find(sample.trial);
      if (analysis::same_clock(*twin->provenance, *sample.provenance)) {
        values.add_times(*twin, sample);
      } else if (!other_clock.baseline) {
        other_clock = {twin->provenance.get(), sample.provenance.get()};
      }
    }
    if (values.empty()) continue;
    duel.rows.push_back(values.row(problem.candidate->name));
    pooled.append(values);
  }
  if (duel.rows.size() > 1) duel.pooled = pooled.row("all problems");
  return duel;
}

std::string run_command_for(const Results& baseline, const Results& candidate, const fs::path& out) {
  return fmt::format("lacuna run {} --trials {} --out {}",
                     shell_quoted((baseline.sources.front().folder / kExperimentFile).string()),
                     std::min(baseline.sources.front().most_trials, candidate.sources.front().most_trials),
                     shell_quoted(out.string()));
}

/// What a reader must know about the labels: hints, languages, threads and failures.
std::vector<std::string> label_notes(const Section& section) {
  std::map<std::string, const Label*> labels;
  std::set<std::string> thread_notes;
  bool timed = false;
  const auto add = [&](const Duel& duel) {
    labels.try_emplace(duel.baseline.name, &duel.baseline);
    labels[duel.candidate.name] = &duel.candidate;
    if (!duel.overall().find(Measure::kSeconds)) return;
    timed = true;
    if (duel.baseline.threads == duel.candidate.threads) return;
    thread_notes.insert(fmt::format("{} was timed on {} threads, and the baseline on {}.",
                                    duel.candidate.name, duel.candidate.threads, duel.baseline.threads));
  };
  std::ranges::for_each(section.gated, add);
  for (const Ranking& ranking : section.rankings) std::ranges::for_each(ranking.duels, add);
  report::Labels shown;
  for (const auto& [name, label] : labels) shown.push_back(label);
  std::vector<std::string> notes = report::mark_notes(shown);
  std::ranges::copy(report::run_notes(shown, timed), std::back_inserter(notes));
  std::ranges::copy(thread_notes, std::back_inserter(notes));
  return notes;
}

std::string clock_note(const OtherClock& clock) {
  return fmt::format("Seconds are not judged: the baseline ran on {} ({}), and the candidate on {} ({}).",
                     clock.baseline->machine, clock.baseline->build, clock.candidate->machine,
                     clock.candidate->build);
}

}  // namespace

Section pair_results(const Results& baseline, const Results& candidate, const Criteria& criteria) {
  const std::vector<ProblemPair> problems = pair_problems(baseline, candidate);
  Section section{.name = candidate.name};
  OtherClock in_gate;
  OtherClock in_ranking;
  for (const Label& label : candidate.labels) {
    if (const Label* twin = baseline.find_label(label.name)) {
      Duel duel = duel_of(problems, *twin, label, criteria, in_gate);
      if (!duel.rows.empty()) section.gated.push_back(std::move(duel));
      continue;
    }
    Ranking ranking;
    for (const Label& rival : baseline.labels) {
      Duel duel = duel_of(problems, rival, label, criteria, in_ranking);
      if (!duel.rows.empty()) ranking.duels.push_back(std::move(duel));
    }
    if (!ranking.duels.empty()) section.rankings.push_back(std::move(ranking));
  }
  if (section.gated.empty() && section.rankings.empty() && !in_gate.baseline && !in_ranking.baseline) {
    throw InputError(fmt::format("{} and {} have no instance in common{}", folder_of(baseline),
                                 folder_of(candidate),
                                 problems.empty() ? "" : " with the measures asked for"));
  }
  section.notes = label_notes(section);
  if (problems.size() < candidate.problems.size()) {
    section.notes.push_back(fmt::format("The baseline lacks {} of the candidate's {} problems.",
                                        candidate.problems.size() - problems.size(),
                                        candidate.problems.size()));
  }
  if (std::ranges::none_of(criteria.measures, is_timed)) return section;
  if (in_ranking.baseline) {
    const fs::path out = fs::proximate(fs::canonical(folder_of(candidate)).parent_path());
    section.notes.push_back(clock_note(in_ranking) +
                            " To time the baselines here, run this and compare again:");
    section.commands.push_back(run_command_for(baseline, candidate, out));
  } else if (in_gate.baseline && section.rankings.empty()) {
    section.notes.push_back(
        fmt::format("{} To time the baselines here, run this in a build of their commit, {}, and "
                    "compare against that folder:",
                    clock_note(in_gate), in_gate.baseline->commit));
    section.commands.push_back(run_command_for(baseline, candidate, "retimed"));
  }
  return section;
}

}  // namespace lacuna::compare
