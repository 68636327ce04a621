// Why a placed task starts no sooner than it does.
#pragma once

#include <string>
#include <vector>

#include "planner/explain/explanation.hpp"
#include "planner/explain/job_view.hpp"

namespace blomers::explain {

/// A span of seconds, for people.
std::string span_text(double seconds);

/// That the job may not start yet.
Finding release_finding(const JobView& view);

Finding drain_finding(const model::Node& node, const model::Drain& drain, const std::string& task);

/// That a copy waits for its last predecessor, and for that one's data.
Finding predecessor_finding(const Copy& copy, const Readiness& ready);
Finding transfer_finding(const Copy& copy, const Readiness& ready);

/// Everything that holds a copy back once it is ready: closed hours, drains, quotas, limits on running
/// tasks, and each resource of its nodes or of the pool that other tasks hold.
std::vector<Finding> queueing_findings(const JobView& view, const Copy& copy, double ready);

}  // namespace blomers::explain
