#include <malloc.h>

#include "subagents/service/command.hpp"

int main(int argc, char** argv) {
  // The threads hardly ever allocate at the same moment, and an arena each would only hold on to memory.
  mallopt(M_ARENA_MAX, 1);
  // Stated, so that the allocator does not raise it after the first large reply and then keep what it frees.
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
  return blomers::agent::run_command(argc, argv);
}
