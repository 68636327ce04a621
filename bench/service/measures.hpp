// The parts of the benchmark, and their instruments.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "tests/support/peer/raw_peer.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::bench {

void measure_real_agents(int count);
void measure_simulated_agents(int count);
void measure_submissions(int count);
void measure_standby(int count);

/// Each client waits for an answer before it submits again. The jobs stay queued, and are planned meanwhile.
double submissions_per_second(int clients, int count, bool with_standby);
/// Those that make a scheduler its standby, over TLS.
test::Words standby_flags(const test::RunningScheduler& primary);
/// Until it is in step.
void await_standby(const test::RunningScheduler& primary);

void print_row(std::string_view what, double figure, std::string_view target = "");

Seconds time_of(const std::function<void()>& work);
/// Until the answer's last byte has come. Throws if it is an error.
Seconds time_to_answer(test::RawPeer& peer, std::string_view request);
double percentile_ms(std::vector<Seconds> times, double share);

Seconds processor_time(pid_t process);
double peak_megabytes(pid_t process);

/// How often a member of that name is in the result of nodes.list, which is not parsed.
int count_in_listing(const std::string& scheduler, std::string_view member);
/// Those that can be given work.
int usable_nodes(const std::string& scheduler);

/// Throws with what the program said, unless it succeeded.
void require_success(const test::Outcome& outcome);

}  // namespace blomers::bench
