// The command line of blomers-agent.
#pragma once

namespace blomers::agent {

/// Gives the exit status.
int run_command(int argc, const char* const* argv);

}  // namespace blomers::agent
