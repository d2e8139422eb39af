#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <lacuna/cli/commands.hpp>
#include <lacuna/core/error.hpp>
#include <vector>

namespace lacuna {

int run_command_line(int argc, const char* const* argv, [[maybe_unused]] const Registry& registry) {
  CLI::App app("Low-rank matrix and tensor completion: fill gaps, run experiments, judge algorithms.",
               "lacuna");
  app.set_version_flag("--version", "lacuna " LACUNA_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Exit codes: 0 success, 1 a regression or a failed run, 2 bad usage or input, 3 too few trials.");
  const std::vector<Command> commands = {
#define LACUNA_COMMAND(name) name##_command(app, registry),
#include <lacuna/cli/commands.def>
#undef LACUNA_COMMAND
  };
  try {
    app.parse(argc, argv);
    for (const Command& command : commands) {
      if (command.parser->parsed()) return command.execute();
    }
    fmt::print(stderr, "{}", app.help());
    return kBadInput;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kBadInput;
  } catch (const InputError& error) {
    fmt::print(stderr, "lacuna: {}\n", error.what());
    return kBadInput;
  } catch (const std::exception& error) {
    fmt::print(stderr, "lacuna: {}\n", error.what());
    return kFailure;
  }
}

}  // namespace lacuna
