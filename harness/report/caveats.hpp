#pragma once

#include <lacuna/analysis/results.hpp>

// What a reader must know before comparing labels.
namespace lacuna::report {

using Labels = std::vector<const analysis::Label*>;

inline const std::string kMixedClocksNote =
    "Seconds come from several machines or builds, and do not compare.";

/// The name with a mark for each caveat: † a hint, ‡ inferred settings, § developed on some of the data.
std::string marked_name(const analysis::Label& label);
/// What the marks mean for these labels.
std::vector<std::string> mark_notes(const Labels& labels);
/// The same for a figure, where a mark that every label would carry is left off, and the notes are brief.
struct FigureMarks {
  explicit FigureMarks(const Labels& labels);

  std::vector<std::string> names;
  std::vector<std::string> small_print;
};

/// Which of the labels' seconds were taken in another language, and which had trials that failed.
std::vector<std::string> run_notes(const Labels& labels, bool timed);

}  // namespace lacuna::report
