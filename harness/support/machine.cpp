#include <omp.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>
#include <lacuna/support/machine.hpp>

namespace lacuna {

std::string machine_description() {
  utsname system{};
  ::uname(&system);
  std::string model = system.machine;
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (!line.starts_with("model name")) continue;
    model = line.substr(line.find(": ") + 2);
    break;
  }
  return model + ", " + std::to_string(::sysconf(_SC_NPROCESSORS_ONLN)) + " cores";
}

double machine_memory() {
  return static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(::sysconf(_SC_PAGESIZE));
}

int usable_cores() { return omp_get_num_procs(); }

}  // namespace lacuna
