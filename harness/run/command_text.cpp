#include <wordexp.h>

#include <algorithm>
#include <lacuna/run/external.hpp>
#include <lacuna/support/hash.hpp>
#include <set>

// What the text of an external command tells.
namespace lacuna {

namespace {

void add_pieces(std::string_view text, std::string_view separators, std::set<std::string>& words) {
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    const std::size_t before = start == 0 ? std::string::npos : text.find_last_not_of(" \"'", start - 1);
    // A file that output is sent to changes at every run.
    const bool redirected = before != std::string::npos && text[before] == '>';
    if (end > start && !redirected) words.emplace(text.substr(start, end - start));
    start = end + 1;
  }
}

/// Everything in the command that might be a path.
std::set<std::string> command_words(const std::string& command) {
  std::set<std::string> words;
  add_pieces(command, "\"'", words);
  add_pieces(command, " \t\n\"';&|<>(),=", words);
  wordexp_t expanded{};
  if (::wordexp(command.c_str(), &expanded, WRDE_NOCMD) == 0) {
    words.insert(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
    ::wordfree(&expanded);
  }
  return words;
}

}  // namespace

std::string command_fingerprint(const std::string& command, const std::filesystem::path& directory) {
  std::string hashes;
  for (const std::string& word : command_words(command)) {
    // MATLAB names a file by its function.
    for (const std::filesystem::path& file : {directory / word, directory / (word + ".m")}) {
      std::error_code not_a_path;
      if (std::filesystem::is_regular_file(file, not_a_path)) hashes += hash_file(file);
    }
  }
  return hash_text(hashes);
}

std::string command_language(const std::string& command) {
  struct Sign {
    std::string_view program;
    std::string_view extension;
    const char* language;
  };
  std::vector<std::filesystem::path> words;
  for (const std::string& word : command_words(command)) words.emplace_back(word);
  for (const Sign& sign :
       {Sign{"matlab", "", "MATLAB"}, Sign{"octave", ".m", "Octave"}, Sign{"python", ".py", "Python"},
        Sign{"Rscript", ".R", "R"}, Sign{"julia", ".jl", "Julia"}}) {
    const bool shown = std::ranges::any_of(words, [&](const std::filesystem::path& word) {
      return word.has_extension() && !word.filename().string().starts_with("python3.")
                 ? word.extension() == sign.extension
                 : word.filename().string().starts_with(sign.program);
    });
    if (shown) return sign.language;
  }
  return "external";
}

}  // namespace lacuna
