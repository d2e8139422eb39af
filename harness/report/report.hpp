#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lacuna {

struct ReportOptions {
  /// Result folders, or folders of them.
  std::vector<std::filesystem::path> folders;
  std::filesystem::path page;
  /// Where every experiment's figures and tables go. If empty, only joint ones are written, beside the page.
  std::filesystem::path files;
};

struct ReportSummary {
  /// The page, then any folders of figures and tables.
  std::vector<std::filesystem::path> written;
  std::vector<std::string> warnings;
};

/// `lacuna report`: one offline page from stored records. Throws InputError for a bad folder or page name.
ReportSummary write_report(const ReportOptions& options);

}  // namespace lacuna
