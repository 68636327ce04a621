// Jobs and a pool, written as in files, with their verified plan and its explanation.
#pragma once

#include "planner/explain/explanation.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/pools/pools.hpp"
#include "planner/model/conversion/named_problem.hpp"
#include "planner/planner.hpp"
#include "planner/verifier/verifier.hpp"

namespace blomers::model {

inline const Timestamp monday_noon = parse_timestamp("2027-02-01T12:00:00Z");

struct Scene {
  Scene(const std::string& job_elements, const std::string& pool_elements)
      : jobs(formats::read_jobs("<jobs>" + job_elements + "</jobs>", "jobs", monday_noon)),
        pool(make_pool(formats::read_pool("<pool>" + pool_elements + "</pool>", "pool"))) {}

  NamedProblem named() const { return make_problem(jobs, pool, situation); }

  PlanRecord plan() const {
    const NamedProblem made = named();
    const Plan found =
        planner::plan(made.problem, {.generations = 1, .earlier = made.earlier ? &*made.earlier : nullptr});
    verifier::require_valid(made.problem, found);
    return make_record(made, found, "memetic");
  }

  /// The numbers of the first finding of a kind.
  std::map<std::string, double> finding(const std::string& kind, const std::string& task = "") const {
    for (const explain::Finding& each :
         explain::explain_job(jobs, pool, plan(), {.name = "j"}, task).findings) {
      if (each.kind == kind) return each.numbers;
    }
    return {};
  }

  std::string explanation(const std::string& job = "j") const {
    return explain::to_text(explain::explain_job(jobs, pool, plan(), {.name = job}));
  }

  std::vector<Job> jobs;
  Pool pool;
  Situation situation{monday_noon};
};

}  // namespace blomers::model
