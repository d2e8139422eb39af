#include <fmt/format.h>

#include <array>
#include <lacuna/report/layout.hpp>
#include <lacuna/report/svg.hpp>
#include <lacuna/report/text.hpp>

namespace lacuna::report {
namespace {

constexpr double kPixelsPerPoint = 4.0 / 3;

/// Gnuplot repeats these on every group. The root states them once.
constexpr std::array<std::string_view, 10> kInheritedAttributes = {R"( fill="none")",
                                                                   R"( color="black")",
                                                                   R"( stroke="currentColor")",
                                                                   R"( stroke-width="1.00")",
                                                                   R"( stroke-linecap="butt")",
                                                                   R"( stroke-linejoin="miter")",
                                                                   R"( font-family="Helvetica")",
                                                                   R"( font-size="11.00")",
                                                                   R"( text-anchor="start")",
                                                                   R"( class="gridline")"};

std::string shortened_tag(std::string_view tag) {
  std::string text;
  for (const char letter : one_line(tag)) {
    if (letter != ' ' || !(text.ends_with(' ') || text.ends_with('(') || text.ends_with(','))) text += letter;
  }
  for (const std::string_view attribute : kInheritedAttributes) text = replaced(text, attribute, "");
  return replaced(text, "<image ",
                  "<image image-rendering='optimizeSpeed' style='image-rendering:pixelated' ");
}

std::string element_tag(const GnuplotScript::Element& element) {
  if (element.series.empty()) return "<g>";
  return fmt::format(R"(<g data-series="{0}" data-colour="{1}"><title>{0}</title>)",
                     html_text(element.series), element.colour);
}

}  // namespace

std::string tidied_svg(std::string_view svg, const GnuplotScript& script) {
  std::string result = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 {} {}" width="{:.0f}" )"
      R"(height="{:.0f}" fill="none" color="black" stroke="currentColor" stroke-linejoin="round" )"
      R"(font-family="Helvetica, Arial, sans-serif" font-size="{}"><rect width="100%" height="100%" fill="white" stroke="none"/>)",
      script.width, script.height, kPixelsPerPoint * script.width, kPixelsPerPoint * script.height,
      kFontSize);
  std::vector<std::size_t> open_groups;
  auto element = script.elements.begin();
  for (std::size_t start = svg.find("<defs>"); start != std::string_view::npos;) {
    const std::size_t end = svg.find('>', start) + 1;
    const std::string_view tag = svg.substr(start, end - start);
    start = svg.find('<', end);
    if (tag == "<title>" || tag.starts_with("<filter")) {
      start = svg.find('<', svg.find(tag == "<title>" ? "</title>" : "</filter>", end) + 1);
    } else if (tag == "</g>") {
      // The canvas was opened before the definitions.
      if (open_groups.empty()) continue;
      const bool empty = result.find('>', open_groups.back()) + 1 == result.size();
      empty ? result.erase(open_groups.back()) : result.append("</g>");
      open_groups.pop_back();
    } else {
      if (tag.starts_with("<g ")) open_groups.push_back(result.size());
      const bool plotted = tag.starts_with("<g id=\"gnuplot_plot_") && element != script.elements.end();
      result += plotted ? element_tag(*element++) : shortened_tag(tag);
      if (tag.starts_with("<t")) result += svg.substr(end, start - end);
    }
  }
  return result + '\n';
}

}  // namespace lacuna::report
