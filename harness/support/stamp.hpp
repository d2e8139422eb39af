#pragma once

namespace lacuna {

/// What the build knew. cmake/stamp.cmake writes the values.
struct BuildStamp {
  const char* commit;
  const char* fingerprint;  ///< Of the solvers' and the generators' sources.
  const char* build;        ///< Compiler, build type and processor.
  const char* source_folder;
  const char* install_prefix;
};

extern const BuildStamp kBuildStamp;

}  // namespace lacuna
