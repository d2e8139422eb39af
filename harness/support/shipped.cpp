#include <lacuna/support/shipped.hpp>
#include <lacuna/support/stamp.hpp>

namespace lacuna {

namespace fs = std::filesystem;

fs::path program_path() { return fs::read_symlink("/proc/self/exe"); }

fs::path shipped_folder() {
  const fs::path beside = program_path().parent_path().parent_path() / "share/lacuna";
  for (const fs::path& folder : {beside, fs::path(kBuildStamp.source_folder)}) {
    std::error_code unreadable;
    if (fs::is_directory(folder / "experiments", unreadable)) return folder;
  }
  return fs::path(kBuildStamp.install_prefix) / "share/lacuna";
}

}  // namespace lacuna
