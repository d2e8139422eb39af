#pragma once

#include <lacuna/records/trial.hpp>
#include <memory>
#include <optional>
#include <string_view>

namespace lacuna {

/// The inverse of record_line(). It keeps its buffers between lines, and trials share their provenance.
class RecordParser {
 public:
  RecordParser();
  ~RecordParser();

  /// Nothing if the line is not JSON, as a torn one is not. Throws InputError if it is JSON but no record.
  std::optional<Trial> parse(std::string_view line);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lacuna
