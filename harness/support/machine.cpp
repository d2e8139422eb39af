#include <omp.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <lacuna/support/machine.hpp>

namespace lacuna {

std::string machine_description() {
  utsname system{};
  ::uname(&system);
  std::string name = system.machine;
  // Virtual machines give several generations of processor one name.
  std::string numbers;
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::string key = line.substr(0, line.find('\t'));
    const std::string value = line.substr(std::min(line.find(':') + 2, line.size()));
    if (key == "model name") name = value;
    if (key == "cpu family" || key == "model" || key == "CPU part")
      numbers += (numbers.empty() ? " model " : "/") + value;
  }
  return name + numbers + ", " + std::to_string(::sysconf(_SC_NPROCESSORS_ONLN)) + " cores";
}

double machine_memory() {
  return static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(::sysconf(_SC_PAGESIZE));
}

int usable_cores() { return omp_get_num_procs(); }

}  // namespace lacuna
