#pragma once

#include <array>
#include <lacuna/core/parameters.hpp>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// One solve of one instance, as it is stored. docs/records.md describes the fields for users.
namespace lacuna {

inline constexpr int kRecordFormat = 1;
/// A number that was not measured.
inline constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

/// What a metric scores: the model, the array with the observed entries put back, or the hidden entries.
enum class Scope { kModel, kFilled, kHidden };
/// Their names, in that order.
inline const std::vector<std::string> kScopeNames = {"model", "filled", "hidden"};

struct Scores {
  /// 20 log10(error), and at least -320.
  [[nodiscard]] double nse_db() const;

  double error = kAbsent;  ///< Relative, in the Frobenius norm.
  double rmse = kAbsent;
  double mape = kAbsent;  ///< In per cent.
  double psnr = kAbsent;  ///< In dB.
};

/// Some of a run's iterations, always with the last. All lists have one length, and the trials of an
/// experiment share their iteration numbers up to where each stopped.
struct Trace {
  [[nodiscard]] bool empty() const { return iterations.empty(); }
  /// Relative errors, stored to 0.01 dB.
  [[nodiscard]] const std::vector<double>& error(Scope scope) const {
    return errors.at(static_cast<std::size_t>(scope));
  }

  std::vector<Index> iterations;
  std::vector<double> seconds;
  std::array<std::vector<double>, 3> errors;            ///< By Scope.
  std::map<std::string, std::vector<double>> measures;  ///< The method's own, such as "sparsity".
};

/// Where and with what a trial ran. Times compare only under one machine and build.
struct Provenance {
  bool operator==(const Provenance& other) const = default;

  std::string commit;
  std::string machine;
  std::string build;
  int jobs = 1;
};

enum class Status {
  kOk,
  kDiverged,  ///< A result: it is scored as a zero model.
  kFailed,    ///< A crash, a hang or a bad answer. It has no scores; `note` says why.
};
inline const std::vector<std::string> kStatusNames = {"ok", "diverged", "failed"};

struct Trial {
  [[nodiscard]] const Scores& scores(Scope scope) const {
    return metrics.at(static_cast<std::size_t>(scope));
  }

  std::string experiment;
  std::string problem;  ///< Its name, unique in the experiment.
  /// The problem's fields as its config gives them, and its tags. A list of one integer is that integer.
  Settings coordinates;
  Index trial = 0;  ///< From 0.
  std::string instance;
  std::string mask_hash;
  std::vector<double> probes;  ///< The RMS of the observed values, and two of them.

  std::string label;  ///< Unique for a problem. Comparisons pair on it.
  std::string algorithm;
  Settings parameters;                  ///< As used.
  std::string origin;                   ///< "published", "default", "validated" or "given".
  std::vector<std::string> inferred;    ///< Parameters and problem fields that the source does not print.
  Settings hints;                       ///< Those that the method received.
  std::vector<std::string> from_truth;  ///< Every setting derived from the truth, hints included.
  bool added = false;                   ///< Named on the command line and not in the config.
  std::string command;                  ///< An external's.
  std::string language;                 ///< Empty for C++ in the program itself.

  Status status = Status::kOk;
  std::string stop_reason;
  Index iterations = 0;
  std::array<Scores, 3> metrics;  ///< By Scope.
  double seconds = 0;             ///< The solve alone; an external's own figure if it gives one.
  double cpu_seconds = 0;
  double startup_seconds = kAbsent;  ///< An external's wall time beyond its own figure.
  double tuning_seconds = kAbsent;   ///< Spent on the validation split, and not part of `seconds`.
  int threads = 1;
  std::map<std::string, double> work;
  std::map<std::string, double> findings;
  std::string note;
  std::string standard_error;  ///< Of a failure.
  Trace trace;

  std::string key;          ///< A hash of all that decides the result; a trial is reused under it.
  std::string fingerprint;  ///< Of the code.
  std::shared_ptr<const Provenance> provenance = std::make_shared<Provenance>();
};

/// Whether two trials saw the same data: one id, one mask, and probes that agree to 1e-9.
bool same_instance(const Trial& a, const Trial& b);

/// The trial as one line of JSON, without the line's end.
std::string record_line(const Trial& trial);

}  // namespace lacuna
