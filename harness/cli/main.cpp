#include <lacuna/cli/cli.hpp>

int main(int argc, char** argv) { return lacuna::run_command_line(argc, argv, lacuna::builtin_algorithms()); }
