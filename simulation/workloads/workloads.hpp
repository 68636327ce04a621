// Generates jobs, with their true run times and their users' poor estimates.
#pragma once

#include "core/random.hpp"
#include "simulation/workloads/scenario.hpp"

namespace blomers::simulation {

/// In letters, since the learner takes the numbers in a command for parameters of one program.
std::string program_name(std::uint64_t number);

/// One user's jobs, all at time 0: each prepares, fans out once or twice, and merges.
std::vector<Submission> staged_batch(int tasks, Random& random);

/// Many users' jobs of one task, which arrive mostly by day and would keep `load` of one machine's
/// `cores` busy. Users repeat themselves, change their ways, and now and then crash at once.
std::vector<Submission> job_stream(int jobs, int cores, double load, Random& random);

}  // namespace blomers::simulation
