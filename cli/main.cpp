#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace blomers::cli;
  blomers::CommandLine line("blomers", "Asks what a pool of machines has free, and plans work onto it.");
  line.root().example("blomers nodes").example("blomers submit jobs.xml && blomers schedule");
  Session session(line.root());
  // Measuring.

  // Planning.
  add_plan(session);
  add_explain(session);

  // The queue.

  // Administering.

  return line.run(argc, argv);
}
