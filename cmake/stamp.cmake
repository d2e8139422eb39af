# Run at every build, as a script. Writes OUTPUT, the one small source that knows the commit and the
# fingerprint of the solvers and generators, and touches it only when they change.
file(GLOB_RECURSE files RELATIVE ${SOURCE} ${SOURCE}/algorithms/*.[ch]pp ${SOURCE}/harness/problems/*.[ch]pp)
set(hashes "")
foreach(file IN LISTS files)
  file(SHA256 ${SOURCE}/${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 fingerprint "${hashes}")
string(SUBSTRING ${fingerprint} 0 12 fingerprint)

set(commit "")
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git -C ${SOURCE} rev-parse --short=12 HEAD
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND git --no-optional-locks -C ${SOURCE} status --porcelain algorithms harness
    OUTPUT_VARIABLE changes ERROR_QUIET)
endif()
if(commit STREQUAL "")
  set(commit "version ${VERSION}")
elseif(changes)
  string(APPEND commit "-modified")
endif()

file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [=[
#include <lacuna/support/stamp.hpp>

const lacuna::BuildStamp lacuna::kBuildStamp = {
    "@commit@", "@fingerprint@", "@BUILD@", R"path(@SOURCE@)path", R"path(@PREFIX@)path"};
]=])
