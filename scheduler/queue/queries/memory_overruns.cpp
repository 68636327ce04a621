#include "scheduler/queue/queries/memory_overruns.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "planner/model/job.hpp"
#include "scheduler/prediction/estimates/memory_use.hpp"

namespace blomers::service {

std::vector<explain::Finding> memory_findings(const db::JobJournal& journal, std::int64_t job,
                                              const std::string& task) {
  constexpr int worst_few = 3;
  std::vector<explain::Finding> findings;
  for (const auto& [name, asked, peak] :
       journal.memory_overruns(job, task.empty() ? worst_few : model::max_tasks)) {
    if (!task.empty() && model::base_name(task) != name) continue;
    const Bytes suggested = prediction::memory_to_ask(peak);
    findings.push_back(
        {"memory_overrun",
         name,
         fmt::format("asked for {} of memory, and used up to {}", format_bytes(asked), format_bytes(peak)),
         fmt::format("ask for {}MiB", suggested.count / mebibytes(1).count),
         {{"asked_bytes", static_cast<double>(asked.count)},
          {"peak_bytes", static_cast<double>(peak.count)},
          {"suggested_bytes", static_cast<double>(suggested.count)}}});
  }
  return findings;
}

Json memory_overruns_json(const db::JobJournal& journal, std::int64_t job) {
  Json overruns;
  for (const explain::Finding& finding : memory_findings(journal, job)) {
    Json overrun{{"task", finding.task}, {"text", finding.text}, {"remedy", finding.remedy}};
    for (const auto& [name, bytes] : finding.numbers) overrun[name] = static_cast<std::int64_t>(bytes);
    overruns.push_back(std::move(overrun));
  }
  return overruns;
}

}  // namespace blomers::service
