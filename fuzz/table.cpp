#include <array>

#include "parse.hpp"

namespace lacuna::fuzz {
namespace {

/// The first byte picks the layout. The table is then written back, filled.
void read_and_write(std::string_view bytes) {
  static const std::array<ReadOptions, 4> layouts = {
      {{},
       {.axes = {"a", "b"}, .value = "v"},
       {.time = "t", .period = "1d"},
       {.axes = {"a"}, .value = "v", .time = "t", .period = "1d"}}};
  if (bytes.empty()) return;
  const io::Content content =
      io::parse_table(bytes.substr(1), layouts[static_cast<unsigned char>(bytes[0]) % layouts.size()]);
  check(content);
  constexpr Index kMostWritten = 1 << 16;
  if (!content.form.sheet || entry_count(content.shape()) > kMostWritten) return;
  require(!content.form.sheet->text(Tensor(content.shape(), 0.5), {}, ',').empty());
}

}  // namespace
}  // namespace lacuna::fuzz

LACUNA_FUZZ(fuzz::read_and_write(bytes))
