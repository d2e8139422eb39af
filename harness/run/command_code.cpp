#include <unistd.h>
#include <wordexp.h>

#include <algorithm>
#include <lacuna/core/error.hpp>
#include <lacuna/run/command_code.hpp>
#include <lacuna/support/files.hpp>
#include <lacuna/support/hash.hpp>
#include <set>
#include <sstream>
#include <vector>

namespace lacuna {

namespace fs = std::filesystem;

namespace {

using Words = std::set<std::string>;

constexpr std::string_view kPunctuation = " \t\r\n\"'`;:&|<>()[]{},=@+*/\\^~";

void add_pieces(std::string_view text, std::string_view separators, Words& words) {
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) words.emplace(text.substr(start, end - start));
    start = end + 1;
  }
}

/// Everything in the command that might be a path.
Words command_words(const std::string& command) {
  // A file that output is sent to changes at every run.
  std::string text = command;
  for (std::size_t arrow = text.find('>'); arrow != std::string::npos; arrow = text.find('>')) {
    text.replace(arrow, text.find_first_of(" ;|", text.find_first_not_of("> ", arrow)) - arrow, " ");
  }
  Words words;
  add_pieces(text, "\"'", words);
  add_pieces(text, " \t\n\"';&|<(),=", words);
  wordexp_t expanded{};
  if (::wordexp(text.c_str(), &expanded, WRDE_NOCMD) == 0) {
    words.insert(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
    ::wordfree(&expanded);
  }
  return words;
}

std::string language_of(const Words& words) {
  struct Sign {
    std::string_view program;
    std::string_view extension;
    const char* language;
  };
  for (const Sign& sign :
       {Sign{"matlab", "", "MATLAB"}, Sign{"octave", ".m", "Octave"}, Sign{"python", ".py", "Python"},
        Sign{"Rscript", ".R", "R"}, Sign{"julia", ".jl", "Julia"}}) {
    const bool shown = std::ranges::any_of(words, [&](const fs::path& word) {
      return word.has_extension() && !word.filename().string().starts_with("python3.")
                 ? word.extension() == sign.extension
                 : word.filename().string().starts_with(sign.program);
    });
    if (shown) return sign.language;
  }
  return "external";
}

bool is_file(const fs::path& path) {
  std::error_code not_a_path;
  return fs::is_regular_file(path, not_a_path);
}

bool is_script(const fs::path& file) {
  static const Words extensions = {".py", ".m", ".R", ".r", ".jl", ".sh"};
  return extensions.contains(file.extension());
}

bool is_source(const fs::path& file) {
  static const Words compiled = {".so", ".oct", ".mex", ".mexa64"};
  return (is_script(file) || compiled.contains(file.extension())) && is_file(file);
}

std::string module_name(const std::string& file_name) { return file_name.substr(0, file_name.find('.')); }

/// The user's own program, if the command starts with one from PATH. The system's differ between nodes.
fs::path program_on_path(const std::string& command) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  const std::string name = command.substr(0, command.find(' '));
  if (name.find('/') != std::string::npos || language_of({name}) != "external") return {};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!is_file(fs::path(folder) / name)) continue;
    return folder == "/usr/bin" || folder == "/bin" ? fs::path() : fs::path(folder) / name;
  }
  return {};
}

}  // namespace

/// The names by which code may refer to other code.
struct CommandCode::Mentions {
  Mentions() = default;
  Mentions(const std::string& text, bool matlab) {
    const std::string with_dot = std::string(kPunctuation) + ".";
    add_pieces(text, kPunctuation, files);
    // MATLAB finds a file by its function's name, with no import.
    if (matlab) add_pieces(text, with_dot + "-", functions);
    if (matlab) imports.insert("private");
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      const auto holds = [&](const char* word) { return line.find(word) != std::string::npos; };
      if (holds("import ") || holds("addpath") || holds("sys.path") || holds("include("))
        add_pieces(line, with_dot, imports);
    }
  }

  Words files;
  Words functions;
  Words imports;  ///< Modules or folders.
};

CommandCode::CommandCode(const std::string& command, const fs::path& directory) {
  const Words words = command_words(command);
  language_ = language_of(words);
  add_file(program_on_path(command));
  Mentions mentions;
  for (const std::string& word : words) {
    add_file(directory / word);
    // As in `python3 -m package.module`.
    if (!is_file(directory / word)) mentions.imports.insert(module_name(word));
  }
  add_mentioned(directory, mentions);
}

void CommandCode::add_file(const fs::path& file) {
  if (!is_file(file)) return;
  const fs::path path = fs::canonical(file);
  if (files_.contains(path)) return;
  const fs::file_time_type written = fs::last_write_time(path);
  const std::string text = read_file(path);
  files_[path] = {written, hash_text(text)};
  if (is_script(path) || text.starts_with("#!"))
    add_mentioned(path.parent_path(), {text, path.extension() == ".m"});
}

void CommandCode::add_sources_under(const fs::path& folder) {
  // The name may be that of a folder of data by chance.
  constexpr int kMostEntries = 20'000;
  std::error_code unreadable;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, unreadable);
  for (int count = 0; count < kMostEntries && entry != end(entry); ++count, entry.increment(unreadable)) {
    if (is_source(*entry)) add_file(*entry);
  }
}

void CommandCode::add_mentioned(const fs::path& folder, const Mentions& mentions) {
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    const std::string name = entry.filename();
    if (mentions.imports.contains(name)) add_sources_under(entry);
    const bool named = mentions.files.contains(name) || mentions.imports.contains(module_name(name)) ||
                       (entry.extension() != ".py" && mentions.functions.contains(module_name(name)));
    if (named && !name.starts_with('.') && is_source(entry)) add_file(entry);
  }
}

std::string CommandCode::fingerprint() const {
  std::vector<std::string> hashes;
  for (const auto& [path, version] : files_) hashes.push_back(version.hash);
  // Where the files lie plays no part.
  std::ranges::sort(hashes);
  return hash_text(join(hashes));
}

void CommandCode::check_unchanged() const {
  for (const auto& [path, version] : files_) {
    if (!is_source(path) && ::access(path.c_str(), X_OK) != 0) continue;
    if (fs::last_write_time(path) == version.written || hash_file(path) == version.hash) continue;
    throw std::runtime_error(path.string() +
                             " was edited during the run, which stops so as not to mix two versions. Undo "
                             "the edit to go on from the stored trials, or run again for the new version");
  }
}

}  // namespace lacuna
