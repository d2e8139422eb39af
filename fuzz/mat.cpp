#include <lacuna/io/mat.hpp>

#include "parse.hpp"

LACUNA_FUZZ(io::screen_mat(bytes))
