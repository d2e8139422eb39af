#pragma once

#include <functional>
#include <lacuna/cli/cli.hpp>

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name
class App;
}

namespace lacuna {

/// A subcommand that is declared on the parser, and what to do if it is chosen.
struct Command {
  CLI::App* parser = nullptr;
  std::function<int()> execute;
};

#define LACUNA_COMMAND(name) Command name##_command(CLI::App& app, const Registry& registry);
#include <lacuna/cli/commands.def>
#undef LACUNA_COMMAND

}  // namespace lacuna
