#include "parse.hpp"

LACUNA_FUZZ(fuzz::check(io::parse_npy(bytes)))
