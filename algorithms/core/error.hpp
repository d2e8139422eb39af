#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace lacuna {

/// Bad usage or input. The message names the place, the value and what is allowed.
/// Numerical failure is not an error: it is a StopReason.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// "unknown KIND 'NAME'; did you mean 'NEAREST'? Known: ...".
std::string unknown_name_message(std::string_view kind, std::string_view name,
                                 std::span<const std::string> known);

/// The shortest text that reads back as the same number.
std::string number_text(double value);

/// The words with `separator` between them.
std::string join(std::span<const std::string> words, std::string_view separator = ", ");

}  // namespace lacuna
