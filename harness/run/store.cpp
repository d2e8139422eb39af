#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <lacuna/core/error.hpp>
#include <lacuna/records/folder.hpp>
#include <lacuna/run/store.hpp>
#include <lacuna/support/files.hpp>
#include <thread>

namespace lacuna {

namespace fs = std::filesystem;

namespace {

constexpr mode_t kFileMode = 0666;

std::string cannot_write(const fs::path& file) { return file.string() + ": cannot write"; }

/// Replaces the file only once the new one is on the disk, so that a power cut cannot empty it.
void replace_records(const fs::path& file, std::string_view text) {
  write_atomically(file, [&](const fs::path& temporary) {
    const Descriptor out(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, kFileMode),
                         cannot_write(file));
    out.write(text);
    if (::fdatasync(out.get()) != 0)
      throw std::system_error(errno, std::generic_category(), cannot_write(file));
  });
}

}  // namespace

TrialStore::TrialStore(const Schedule& schedule, const RunOptions& options, const RunListener& listener)
    : schedule_(schedule), sharded_(options.shard.has_value()), file_(schedule.folder / kTrialsFile) {
  const fs::path& folder = schedule.folder;
  std::error_code error;
  if (fs::create_directories(folder, error); error) {
    throw InputError(folder.string() + ": cannot make this folder: " + error.message());
  }
  lock(folder / ".lock", sharded_ ? LOCK_SH : LOCK_EX, options, listener);
  if (sharded_) {
    file_ = folder / kShardFolder / fmt::format("{}-of-{}.jsonl", options.shard->index, options.shard->count);
    fs::create_directories(file_.parent_path());
    lock(file_, LOCK_EX, options, listener);
  }
  inventory_ = take_inventory(schedule);
  if (sharded_) return;

  const std::string& name = schedule.experiment.name;
  if (inventory_.damaged_lines > 0) {
    listener.notice(fmt::format("{}: dropped {} torn or damaged line(s)", name, inventory_.damaged_lines));
  }
  if (!inventory_.stale.empty()) {
    set_aside_stale();
    listener.notice(
        fmt::format("{}: the config, the options or the code changed, so {} stored trial(s) moved to {}",
                    name, inventory_.stale.size(), (folder / kSupersededFile).string()));
  }
  write_all();
  write_file(folder / kExperimentFile, schedule.experiment.text);
  for (const fs::path& merged : inventory_.shard_files) fs::remove(merged);
  fs::remove(folder / kShardFolder, error);
}

void TrialStore::lock(const fs::path& file, int kind, const RunOptions& options,
                      const RunListener& listener) {
  const Descriptor& held =
      locks_.emplace_back(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kFileMode), cannot_write(file));
  // Any other error means a file system without locks, as some clusters have. Shards are safe there too.
  for (bool told = false; ::flock(held.get(), kind | LOCK_NB) != 0 && errno == EWOULDBLOCK; told = true) {
    if (!told) listener.notice(fmt::format("waiting for another run to leave {}", schedule_.folder.string()));
    if (options.cancelled && options.cancelled()) throw RunCancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

void TrialStore::set_aside_stale() const {
  const fs::path file = schedule_.folder / kSupersededFile;
  std::set<std::string> lines(inventory_.stale.begin(), inventory_.stale.end());
  std::ifstream earlier(file, std::ios::binary);
  for (std::string line; std::getline(earlier, line);) lines.insert(line);
  std::string text;
  for (const std::string& line : lines) text.append(line).push_back('\n');
  replace_records(file, text);
}

void TrialStore::write_all() const {
  std::string text;
  for (const auto& [slot, line] : inventory_.current) text.append(line).push_back('\n');
  for (const std::string& line : inventory_.added) text.append(line).push_back('\n');
  replace_records(file_, text);
}

void TrialStore::begin(const std::vector<Slot>& slots) {
  const std::size_t before = inventory_.current.size();
  for (const Slot& slot : slots) inventory_.current.erase(slot);
  if (!sharded_ && inventory_.current.size() < before) write_all();
  appender_.emplace(::open(file_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), cannot_write(file_));
  if (!sharded_) return;
  const std::string stored = read_file(file_);
  fs::resize_file(file_, stored.rfind('\n') + 1);  // Cuts off a torn line, or all if none is whole.
}

void TrialStore::add(const Slot& slot, std::string line) {
  appender_->write(line + '\n');
  if (!sharded_) inventory_.current[slot] = std::move(line);
}

void TrialStore::end() {
  appender_.reset();
  if (!sharded_) write_all();
}

}  // namespace lacuna
