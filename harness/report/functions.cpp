#include <algorithm>
#include <functional>
#include <lacuna/linalg/tl1.hpp>
#include <lacuna/report/functions.hpp>

namespace lacuna::report {
namespace {

constexpr int kFunctionSteps = 600;

std::function<double(double)> named_function(const JsonNode& curve) {
  const std::string name = curve.at("function").choice({"tl1-penalty", "tl1-threshold", "identity"});
  if (name == "identity") {
    curve.allow_keys({"function", "label", "panel"});
    return [](double x) { return x; };
  }
  const double a = curve.at("a").real(Range::above(0));
  if (name == "tl1-penalty") {
    curve.allow_keys({"function", "label", "panel", "a"});
    return [a](double x) { return tl1_penalty(x, a); };
  }
  curve.allow_keys({"function", "label", "panel", "a", "lambda"});
  return [a, lambda = curve.at("lambda").real(Range::above(0))](double x) { return tl1_prox(x, lambda, a); };
}

/// The place of `name` in the list, which gains it if it is new.
std::size_t place_in(std::vector<std::string>& names, const std::string& name) {
  const std::size_t place = std::ranges::find(names, name) - names.begin();
  if (place == names.size()) names.push_back(name);
  return place;
}

}  // namespace

std::vector<Panel> function_panels(const JsonNode& figure) {
  const std::vector<JsonNode> ends = figure.at("x_range").items();
  const double from = ends.at(0).real();
  const double to = ends.at(1).real();
  std::vector<Panel> panels;
  std::vector<std::string> titles;
  std::vector<std::string> labels;
  for (const JsonNode& curve : figure.at("curves").items()) {
    const std::function<double(double)> function = named_function(curve);
    Series series{.name = curve.text_or("label", curve.text_or("function")), .mark = Mark::kLine};
    series.style = place_in(labels, series.name);
    for (int step = 0; step <= kFunctionSteps; ++step) {
      series.x.push_back(from + (to - from) * step / kFunctionSteps);
      series.y.push_back(function(series.x.back()));
    }
    const std::size_t panel = place_in(titles, curve.text_or("panel"));
    if (panel == panels.size()) panels.push_back({.title = titles.back(), .x = {"x"}, .y = {"f(x)"}});
    panels[panel].series.push_back(std::move(series));
  }
  if (panels.empty()) figure.at("curves").reject("at least one curve");
  return panels;
}

}  // namespace lacuna::report
