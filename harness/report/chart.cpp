#include <lacuna/core/error.hpp>
#include <lacuna/report/chart.hpp>
#include <lacuna/report/gnuplot.hpp>
#include <lacuna/report/svg.hpp>
#include <lacuna/support/files.hpp>
#include <lacuna/support/process.hpp>

namespace lacuna {
namespace {

constexpr std::string_view kNoGnuplot =
    "gnuplot is not installed (Debian: gnuplot-nox; conda-forge: gnuplot)";
constexpr int kProgramNotFound = 127;

std::string chart_format(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (extension != ".svg" && extension != ".pdf" && extension != ".png") {
    throw InputError(path.string() + ": a figure's name must end in .svg, .pdf or .png");
  }
  return extension.substr(1);
}

std::string run_gnuplot(const std::string& script) {
  // -d skips the user's ~/.gnuplot. A script named as a file stops at its first error.
  ProcessResult result = run_process({"gnuplot", "-d", "/dev/stdin"}, {.input = script});
  if (result.exit_code == kProgramNotFound) throw std::runtime_error(std::string(kNoGnuplot));
  if (!result.succeeded()) throw std::runtime_error("gnuplot " + result.ending() + ": " + result.errors);
  return std::move(result.output);
}

}  // namespace

std::string chart_svg(const Chart& chart) {
  const report::GnuplotScript script = report::gnuplot_script(chart, "svg");
  return report::tidied_svg(run_gnuplot(script.text), script);
}

void write_chart(const Chart& chart, const std::filesystem::path& path) {
  const std::string format = chart_format(path);
  write_file(path,
             format == "svg" ? chart_svg(chart) : run_gnuplot(report::gnuplot_script(chart, format).text));
}

bool gnuplot_is_installed() {
  static const bool installed = run_process({"gnuplot", "--version"}).succeeded();
  return installed;
}

void check_chart_path(const std::filesystem::path& path) {
  chart_format(path);
  if (!gnuplot_is_installed()) throw InputError(path.string() + ": " + std::string(kNoGnuplot));
}

}  // namespace lacuna
