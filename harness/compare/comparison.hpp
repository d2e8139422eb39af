#pragma once

#include <filesystem>
#include <lacuna/analysis/results.hpp>
#include <lacuna/compare/contrast.hpp>

namespace lacuna::compare {

/// The contrasts on one problem or benchmark, or on all of a duel's together.
struct Row {
  [[nodiscard]] const Contrast* find(Measure measure) const;
  /// The gravest of its contrasts'.
  [[nodiscard]] Verdict verdict() const;

  std::string name;
  std::vector<Contrast> contrasts;
};

/// Two labels over the problems that both ran.
struct Duel {
  /// The row that sums it up.
  [[nodiscard]] const Row& overall() const { return pooled ? *pooled : rows.front(); }
  void list_contrasts(std::vector<Contrast*>& family);

  analysis::Label baseline;
  analysis::Label candidate;
  std::vector<Row> rows;
  std::optional<Row> pooled;  ///< If there are several problems.
};

struct Tally {
  Index wins = 0;
  Index ties = 0;
  Index losses = 0;
};

/// Over the problems.
Tally tally(const Duel& duel, Measure measure);

/// A label that only the candidate has, against each of the baseline's.
struct Ranking {
  /// From 1, by the geometric mean of the error. Labels whose errors cannot be told apart share a place.
  [[nodiscard]] Index place() const;

  std::vector<Duel> duels;  ///< The most accurate rival first.
};

/// One experiment, or one pair of benchmark files.
struct Section {
  std::string name;
  std::vector<Duel> gated;
  std::vector<Ranking> rankings;
  std::vector<std::string> notes;
  std::vector<std::string> commands;  ///< What the last note says to run.
};

struct Comparison {
  /// The gravest in any gated duel. Undecided too if nothing at all could be compared.
  [[nodiscard]] Verdict verdict() const;

  Criteria criteria;
  std::vector<Section> sections;
};

/// Takes two result folders, two folders of them, or two Google Benchmark files. Throws InputError if their
/// instances differ, or if they have nothing in common.
Comparison compare(const std::filesystem::path& baseline, const std::filesystem::path& candidate,
                   const Criteria& criteria);

// The contrasts of each kind of input, not yet judged.
Section pair_results(const analysis::Results& baseline, const analysis::Results& candidate,
                     const Criteria& criteria);
Section pair_benchmarks(const std::filesystem::path& baseline, const std::filesystem::path& candidate);

}  // namespace lacuna::compare
