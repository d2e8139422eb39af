#pragma once

#include <lacuna/complete/completion.hpp>
#include <lacuna/io/read_options.hpp>
#include <string>

// `lacuna complete` and `lacuna predict`. They print progress to standard error and the outcome to standard
// output. Paths that are empty are not wanted.
namespace lacuna {

struct CompleteRequest {
  std::string input;
  std::string output;
  ReadOptions reading;
  CompletionOptions options;
  std::string at;
  std::string summary;
  std::string plot;
  std::string filled_mask;
  std::string errors;
  /// The name or number of the mode whose slices `errors` lists.
  std::string errors_by;
  std::string save_model;
  /// Whether `output` may be `input`.
  bool overwrite = false;
  bool quiet = false;
};

void complete_file(CompleteRequest request, const Registry& registry);

/// Without `at`, writes every entry.
void predict_file(const std::string& model, const std::string& at, const std::string& output);

}  // namespace lacuna
