#pragma once

#include <lacuna/core/registry.hpp>

namespace lacuna::bench {

/// Adds kernel/NAME/SIZE for each kernel.
void register_kernels();
/// Adds algorithm/NAME/small and algorithm/NAME/large for each algorithm.
void register_algorithms(const Registry& registry);

}  // namespace lacuna::bench
