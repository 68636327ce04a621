#include "cli/client/batch_script.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "core/json.hpp"
#include "core/process/system.hpp"
#include "planner/import/batch_script.hpp"
#include "planner/slurm/identity.hpp"
#include "wire/access/profile.hpp"

namespace blomers::cli {
namespace {

std::vector<slurm::NodeSize> node_sizes(const Json& listing) {
  std::vector<slurm::NodeSize> sizes;
  for (const Json& node : listing.at("nodes")) {
    if (member(node, "role") == "monitor" || !node.contains("id")) continue;
    const auto amount = [&node](std::string_view part, std::string_view key) {
      return optional_member<std::int64_t>(member(node, part), key).value_or(0);
    };
    // A pool file may offer more than was measured.
    const auto offered = static_cast<int>(amount("offered", "cores"));
    const int cores = std::max(offered, static_cast<int>(amount("cpu", "count")));
    const Bytes memory{std::max(amount("offered", "memory_bytes"), amount("memory", "total_bytes"))};
    if (cores > 0) sizes.push_back({node.at("name"), node.value("site", ""), cores, offered, memory});
  }
  return sizes;
}

std::vector<slurm::NodeSize> size_of_this_machine() {
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  return {{host_name(), "", cores, cores, Bytes{::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)}}};
}

/// False if the params are not those of a batch script that asks for mail.
bool drop_slurm_mail(Json& params) {
  const Json& jobs = member(params, "jobs");
  return jobs.size() == 1 && jobs.at(0).contains("notify") &&
         slurm::is_batch_job(formats::job_from_json(jobs.at(0))) && params["jobs"][0].erase("notify") > 0;
}

}  // namespace

slurm::Submitter submitter_of(Session& session) {
  slurm::Submitter submitter = foreign::process_submitter();
  submitter.nodes = [&session] {
    // On a connection of its own, since "run --detach" forks after this.
    return session.has_scheduler() ? node_sizes(wire::Client(session.target()).call("nodes.list"))
                                   : size_of_this_machine();
  };
  // The script's own calls of squeue or sbatch must reach the scheduler that --server names.
  if (session.has_scheduler() && session.target().endpoint != wire::configured_scheduler()) {
    std::erase_if(submitter.variables,
                  [](const model::Variable& variable) { return variable.name == "BLOMERS_SERVER"; });
    submitter.variables.push_back({"BLOMERS_SERVER", session.target().endpoint.to_string()});
  }
  return submitter;
}

Json batch_script_params(Session& session, const slurm::Script& script) {
  const foreign::Import read = foreign::read_batch_script(script, submitter_of(session));
  for (const std::string& note : read.notes) fmt::print(stderr, "blomers: warning: {}\n", note);
  return {{"jobs", Json::array({formats::job_to_json(read.jobs.front())})}, {"allow_namesakes", true}};
}

Json with_optional_mail(Json params, const std::function<Json(const Json&)>& submit) {
  try {
    return submit(params);
  } catch (const InputError& refusal) {
    if (!drop_slurm_mail(params)) throw;
    Json answer = submit(params);
    fmt::print(stderr, "blomers: warning: --mail-type and --mail-user are ignored: {}\n", refusal.what());
    return answer;
  }
}

}  // namespace blomers::cli
