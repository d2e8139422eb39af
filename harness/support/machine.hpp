#pragma once

#include <string>

namespace lacuna {

/// The processor's model and its number of cores. No host name, so that equal nodes count as one machine.
std::string machine_description();
/// Physical memory in bytes.
double machine_memory();
/// The cores that this process may use.
int usable_cores();

}  // namespace lacuna
