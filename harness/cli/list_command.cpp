#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <lacuna/catalog/listing.hpp>
#include <lacuna/cli/commands.hpp>
#include <memory>

namespace lacuna {

Command list_command(CLI::App& app, const Registry& registry) {
  CLI::App* parser = app.add_subcommand("list", "Show the algorithms and their parameters");
  const auto name = std::make_shared<std::string>();
  parser->add_option("NAME", *name, "One algorithm, in full");
  CLI::Option* json = parser->add_flag("--json")->description("As a JSON array of objects");
  const CLI::Option* markdown =
      parser->add_flag("--markdown")->description("As a reference page")->excludes(json);
  parser->footer("Examples:\n  lacuna list\n  lacuna list ifhst");
  return {parser, [=, &registry] {
            ListingFormat format = ListingFormat::kText;
            if (*json) format = ListingFormat::kJson;
            if (*markdown) format = ListingFormat::kMarkdown;
            fmt::print("{}", listing(registry, *name, format));
            return kSuccess;
          }};
}

}  // namespace lacuna
