#pragma once

#include <lacuna/report/grid.hpp>
#include <lacuna/report/verdicts.hpp>

namespace lacuna::report {

/// What a report says of one experiment. It holds no records, so a report has one experiment's in memory at a
/// time.
struct Chapter {
  struct Illustration {
    std::string title;
    std::vector<std::string> notes;
    std::string svg;
    /// Read from a file, and so shown as an image that cannot run a script.
    bool stored = false;
    std::string command;
  };

  struct Listing {
    Grid grid;
    std::string command;
  };

  /// A command, and what it is for.
  struct Recipe {
    std::string purpose;
    std::string command;
  };

  std::string name;
  std::string title;
  std::string description;
  Index trials = 0;
  /// Whether several folders are drawn together.
  bool joint = false;
  Findings findings;
  std::size_t unmeasured_claims = 0;
  std::string verdict_command;
  std::string leaders;
  std::string leaders_without_hints;
  std::vector<Illustration> figures;
  std::vector<Listing> tables;
  std::optional<Listing> leaderboard;
  std::vector<Illustration> profiles;
  std::vector<Grid> provenance;
  std::vector<Recipe> recipes;
};

struct ChapterOptions {
  /// The command that writes this report.
  std::string command;
  /// Joint figures and tables go into a folder of the chapter's name in here.
  std::filesystem::path files;
  /// So do those of a single folder.
  bool always_write_files = false;
};

/// Verdicts come from the first folder alone, before `others` join it. Those whose instances differ stay in
/// `others`.
Chapter make_chapter(analysis::Results results, std::vector<analysis::Results>& others,
                     const std::string& name, const ChapterOptions& options);

}  // namespace lacuna::report
