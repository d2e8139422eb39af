#include <CLI/CLI.hpp>
#include <lacuna/cli/commands.hpp>
#include <lacuna/complete/file_completion.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/io/text.hpp>
#include <memory>

namespace lacuna {
namespace {

struct CompleteArguments {
  CompleteRequest request;
  std::vector<std::string> settings;
  std::string bounds;
};

Settings settings_from_assignments(const std::vector<std::string>& assignments) {
  Settings settings;
  for (const std::string& assignment : assignments) {
    const auto equals = assignment.find('=');
    if (equals == std::string::npos)
      throw InputError("--set " + assignment + ": expected KEY=VALUE, as in rank=10");
    settings.set(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  return settings;
}

Bounds bounds_from_text(std::string_view text) {
  Bounds bounds;
  if (text.empty()) return bounds;
  const auto comma = text.find(',');
  const auto read = [](std::string_view part, double open) {
    return part.empty() ? open : io::parse_number(part);
  };
  const auto low = read(io::trimmed(text.substr(0, comma)), bounds.low);
  const auto high = read(io::trimmed(text.substr(comma + 1)), bounds.high);
  if (std::ranges::count(text, ',') != 1 || !low || !high) {
    throw InputError("--bounds " + std::string(text) + ": expected LO,HI, as in 0,100 or 0,inf");
  }
  return {*low, *high};
}

/// Declares options under one heading of the help.
struct OptionGroup {
  template <typename Target>
  CLI::Option* add(const std::string& name, Target& target, const std::string& type,
                   const std::string& help) const {
    return command.add_option(name, target, help)->type_name(type)->allow_extra_args(false)->group(heading);
  }

  void flag(const std::string& name, bool& target, const std::string& help) const {
    command.add_flag(name, target, help)->group(heading);
  }

  CLI::App& command;
  std::string heading;
};

void add_gap_options(CLI::App& command, ReadOptions& reading) {
  const OptionGroup gaps{command, "Gaps (NaN, blank, NA, unlisted and transparent entries need no option)"};
  gaps.add("--missing", reading.missing, "VALUE",
           "A value that marks a gap, such as 0 or -999; can be repeated");
  gaps.add("--mask", reading.mask, "FILE",
           "An array or image that is nonzero (white) where observed and zero (black) at the gaps");
  gaps.flag("--invert-mask", reading.invert_mask, "The mask is nonzero (white) at the gaps");
  gaps.add("--variable", reading.variable, "NAME", "The array to read from a MAT or NPZ file");
  gaps.add("--mask-variable", reading.mask_variable, "NAME",
           "The same for the mask; without --mask, it is in IN");
}

void add_table_options(CLI::App& command, ReadOptions& reading) {
  const OptionGroup tables{command, "Tables"};
  tables.add("--time", reading.time, "COLUMN", "The column of timestamps, for a time series");
  tables.add("--period", reading.period, "SPAN", "The cycle by which time is folded, such as 1d or 1w");
  tables.add("--time-format", reading.time_format, "FORMAT",
             "For dates that are not ISO, such as '%d/%m/%Y %H:%M'");
  tables.add("--step", reading.step, "SPAN", "The spacing of the readings, such as 15min [the commonest]");
  tables.add("--axes", reading.axes, "A,B,...", "The key columns of a long table, such as sensor,day,hour")
      ->delimiter(',');
  tables.add("--value", reading.value, "COLUMN", "The value column of a long table");
  tables.add("--keep", reading.keep, "A,B,...", "Numeric columns that are not data; they pass through")
      ->delimiter(',');
  tables.add("--header", reading.header, "yes|no", "Whether the first row names the columns [detected]");
  tables.add("--row-labels", reading.row_labels, "yes|no",
             "Whether the first column labels the rows [detected]");
  tables.add("--decimal", reading.decimal, "point|comma", "The decimal mark [detected]");
}

void add_fit_options(CLI::App& command, CompleteArguments& arguments) {
  CompletionOptions& options = arguments.request.options;
  const OptionGroup fit{command, "Fitting"};
  fit.add("-a,--algorithm", options.algorithm, "NAME", "See lacuna list [auto]");
  fit.add("--set", arguments.settings, "KEY=VALUE",
          "A parameter of the algorithm, such as rank=10; can be repeated");
  fit.add("--bounds", arguments.bounds, "LO,HI", "Keep filled values within these, such as 0,inf for counts");
  fit.add("--fallback", options.fallback, "NAME",
          "The algorithm for entries that no observation bears on, such as mean [they stay missing]");
  fit.add("--time-limit", options.time_limit, "SECONDS",
          "Stop then, and keep the estimate so far, as Ctrl-C does");
  fit.add("--threads", options.threads, "N", "[every core]")->check(CLI::Range(0, 4096).description(""));
  fit.add("--seed", options.seed, "N", "Feeds every random draw [0]");
}

void add_result_options(CLI::App& command, CompleteRequest& request) {
  const OptionGroup results{command, "Results"};
  results.add("--at", request.at, "FILE", "Write only the entries that this .tns or .mtx file lists");
  results.add("--summary", request.summary, "FILE", "A JSON record of the fit");
  results.add("--plot", request.plot, "FILE",
              "Observed beside completed, with the convergence curve (.png, .svg or .pdf)");
  results.add("--filled-mask", request.filled_mask, "FILE",
              "A mask that is 1 at the filled cells, in any of the formats");
  results.flag("--holdout", request.options.holdout,
               "Measure the expected error on held-out entries, by a second fit");
  results.add("--errors", request.errors, "FILE",
              "A CSV table of held-out error per sensor; implies --holdout");
  results.add("--errors-by", request.errors_by, "AXIS",
              "The axis of that table [a sheet's columns, or else the first]");
  results.add("--save-model", request.save_model, "FILE",
              "Save the fitted model as .npz, for lacuna predict");
  results.flag("--overwrite", request.overwrite, "Let the output replace the input");
  results.flag("-q,--quiet", request.quiet, "Print the outcome only");
}

}  // namespace

Command complete_command(CLI::App& app, const Registry& registry) {
  const auto arguments = std::make_shared<CompleteArguments>();
  CLI::App& command = *app.add_subcommand("complete", "Fill the gaps in a file");
  command
      .add_option("IN", arguments->request.input,
                  "A .csv, .tsv, .txt, .npy, .npz, .mat, .mtx, .tns or .png file")
      ->type_name("FILE")
      ->required();
  command.add_option("-o,--output", arguments->request.output, "The completed data, in any of those formats")
      ->type_name("FILE")
      ->required();
  add_gap_options(command, arguments->request.reading);
  add_table_options(command, arguments->request.reading);
  add_fit_options(command, *arguments);
  add_result_options(command, arguments->request);
  command.footer(
      "Examples:\n"
      "  lacuna complete data.npy -o filled.npy\n"
      "  lacuna complete sensors.csv -o filled.csv --time timestamp --period 1d --bounds 0,inf\n"
      "  lacuna complete counts.csv -o filled.csv --axes sensor,day,hour --value count\n"
      "  lacuna complete train.mtx -o answers.mtx --at wanted.mtx --algorithm als --set rank=10");
  return {&command, [arguments, &registry] {
            arguments->request.options.settings = settings_from_assignments(arguments->settings);
            arguments->request.options.bounds = bounds_from_text(arguments->bounds);
            complete_file(arguments->request, registry);
            return kSuccess;
          }};
}

Command predict_command(CLI::App& app, const Registry& /*registry*/) {
  const auto request = std::make_shared<CompleteRequest>();
  CLI::App& command = *app.add_subcommand("predict", "Ask a saved model for entries");
  command.add_option("MODEL", request->input, "A file written by lacuna complete --save-model")
      ->type_name("FILE")
      ->required();
  command.add_option("-o,--output", request->output, "Where the entries go")->type_name("FILE")->required();
  command.add_option("--at", request->at, "A .tns or .mtx file that lists the wanted entries [all]")
      ->type_name("FILE");
  return {&command, [request] {
            predict_file(request->input, request->at, request->output);
            return kSuccess;
          }};
}

}  // namespace lacuna
