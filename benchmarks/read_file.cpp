// Usage: lacuna_read_file FILE...
// Times reading each file on one thread, beside copying it to another file. Each figure is the best of three.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <lacuna/io/array_file.hpp>
#include <lacuna/io/data_file.hpp>

namespace {

namespace fs = std::filesystem;

double megabytes_per_second(const fs::path& path, const std::function<void()>& work) {
  double best = 0;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, 1e-6 * static_cast<double>(fs::file_size(path)) / time.count());
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) {
  for (const fs::path path : std::span(argv, argc).subspan(1)) {
    const lacuna::io::Format format = lacuna::io::format_of(path);
    const bool listed = format == lacuna::io::Format::kMtx || format == lacuna::io::Format::kTns;
    const double reading = megabytes_per_second(path, [&] {
      if (listed) {
        lacuna::read_observations(path);
      } else {
        lacuna::read_tensor(path);
      }
    });
    const double copying = megabytes_per_second(path, [&] {
      const fs::path copy = path.string() + ".timed-copy";
      fs::copy_file(path, copy);
      fs::remove(copy);
    });
    fmt::print("{}: read at {:.0f} MB/s, copied at {:.0f} MB/s\n", path.string(), reading, copying);
  }
}
