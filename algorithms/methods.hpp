#pragma once

#include <lacuna/core/algorithm.hpp>

namespace lacuna::methods {

#define LACUNA_METHOD(name) Algorithm name();
#include <lacuna/methods.def>
#undef LACUNA_METHOD

}  // namespace lacuna::methods
