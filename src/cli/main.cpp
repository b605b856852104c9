#include "cli/commands.hpp"

int main(int argc, char** argv) {
  return static_cast<int>(jx::run_program({argv + 1, argv + argc}));
}
