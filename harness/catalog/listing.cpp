#include <fmt/format.h>

#include <lacuna/catalog/listing.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/support/json.hpp>
#include <nlohmann/json.hpp>

namespace lacuna {
namespace {

std::string domain_text(Domain domain) {
  if (domain == Domain::kMatrix) return "matrices";
  return domain == Domain::kThirdOrder ? "order 3" : "any order";
}

std::string default_text(const Parameter& declared) {
  if (declared.fallback) return value_text(*declared.fallback);
  return declared.required() ? "required" : declared.when_absent;
}

std::string required_text(const Algorithm& algorithm) {
  std::vector<std::string> names;
  for (const Parameter& declared : algorithm.parameters) {
    if (declared.required()) names.push_back(declared.name);
  }
  return names.empty() ? "-" : join(names);
}

std::string traits_text(const Algorithm& algorithm) {
  return fmt::format("Takes {}{}. {}{}", domain_text(algorithm.domain),
                     algorithm.domain == Domain::kMatrix ? ", and tensors through an unfolding" : "",
                     algorithm.stays_sparse ? "Stays sparse on sparse data." : "Forms the dense array.",
                     algorithm.takes_start ? " Can start from an earlier estimate." : "");
}

Json algorithm_json(const Algorithm& algorithm) {
  Json parameters = Json::array();
  for (const Parameter& declared : parameters_of(algorithm)) {
    Json entry = {{"name", declared.name},
                  {"help", declared.help},
                  {"allowed", declared.allowed()},
                  {"required", declared.required()},
                  {"default", declared.fallback ? json_of(*declared.fallback) : Json()}};
    if (!declared.when_absent.empty()) entry["when_absent"] = declared.when_absent;
    parameters.push_back(std::move(entry));
  }
  const Description& about = algorithm.description;
  return {{"name", algorithm.name},
          {"purpose", about.purpose},
          {"when_to_pick", about.when_to_pick},
          {"takes", domain_text(algorithm.domain)},
          {"stays_sparse", algorithm.stays_sparse},
          {"takes_start", algorithm.takes_start},
          {"parameters", std::move(parameters)},
          {"citation", about.citation},
          {"departures", about.departures}};
}

std::string overview_text(const Registry& registry) {
  constexpr std::string_view kRow = "{:<16} {:<10} {:<7} {:<6} {}\n";
  std::string text = fmt::format(kRow, "NAME", "TAKES", "SPARSE", "NEEDS", "PURPOSE");
  for (const Algorithm& algorithm : registry.all()) {
    text +=
        fmt::format(kRow, algorithm.name, domain_text(algorithm.domain), algorithm.stays_sparse ? "yes" : "-",
                    required_text(algorithm), algorithm.description.purpose);
  }
  return text + "\n`lacuna list NAME` shows a method's parameters.\n";
}

std::string source_text(const Description& about) {
  std::string text = about.citation.empty() ? "" : "\nSource: " + about.citation + "\n";
  if (!about.departures.empty())
    text += "\nDepartures from it:\n\n- " + join(about.departures, "\n- ") + "\n";
  return text;
}

std::string detail_text(const Algorithm& algorithm) {
  const Description& about = algorithm.description;
  std::string text = fmt::format("{}: {}\n\n{}\n{}\n", algorithm.name, about.purpose, about.when_to_pick,
                                 traits_text(algorithm));
  const std::vector<Parameter> parameters = parameters_of(algorithm);
  if (!parameters.empty()) text += "\nParameters (--set KEY=VALUE):\n";
  for (const Parameter& declared : parameters) {
    text += fmt::format("  {:<18} {}\n  {:<18} {}; {}{}\n", declared.name, declared.help, "",
                        declared.allowed(), declared.required() ? "" : "default: ", default_text(declared));
  }
  return text + source_text(about);
}

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) {
    row += ' ';
    for (const char letter : cell) row += letter == '|' ? std::string("\\|") : std::string(1, letter);
    row += " |";
  }
  return row + "\n";
}

std::string detail_markdown(const Algorithm& algorithm) {
  const Description& about = algorithm.description;
  std::string text = fmt::format("\n## {}\n\n{}. {}\n\n**When to pick it.** {}\n", algorithm.name,
                                 about.purpose, traits_text(algorithm), about.when_to_pick);
  const std::vector<Parameter> parameters = parameters_of(algorithm);
  if (!parameters.empty()) text += "\n| Parameter | Default | Allowed | Meaning |\n|---|---|---|---|\n";
  for (const Parameter& declared : parameters) {
    text +=
        markdown_row({"`" + declared.name + "`", default_text(declared), declared.allowed(), declared.help});
  }
  return text + source_text(about);
}

std::string reference_markdown(const Registry& registry) {
  std::string text =
      "# Algorithms\n\n"
      "This page is the output of `lacuna list --markdown`, which follows the declarations in the code.\n"
      "[choosing.md](choosing.md) says which method to try first.\n\n"
      "Defaults are free of the data's units. A constant that you give, such as `tau0`, is in the data's "
      "units.\n"
      "RMS is the root mean square of the observed values. Modes count from 0.\n\n"
      "| Name | Takes | Stays sparse | Needs | Purpose |\n|---|---|---|---|---|\n";
  for (const Algorithm& algorithm : registry.all()) {
    text += markdown_row({fmt::format("[`{0}`](#{0})", algorithm.name), domain_text(algorithm.domain),
                          algorithm.stays_sparse ? "yes" : "-", required_text(algorithm),
                          algorithm.description.purpose});
  }
  for (const Algorithm& algorithm : registry.all()) text += detail_markdown(algorithm);
  return text;
}

}  // namespace

std::string listing(const Registry& registry, const std::string& name, ListingFormat format) {
  if (format == ListingFormat::kJson) {
    Json entries = Json::array();
    for (const std::string& each : name.empty() ? registry.names() : std::vector{name}) {
      entries.push_back(algorithm_json(registry.get(each)));
    }
    return json_text(entries, 2) + "\n";
  }
  const bool markdown = format == ListingFormat::kMarkdown;
  if (name.empty()) return markdown ? reference_markdown(registry) : overview_text(registry);
  return markdown ? detail_markdown(registry.get(name)) : detail_text(registry.get(name));
}

}  // namespace lacuna
