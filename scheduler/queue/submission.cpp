#include "scheduler/queue/submission.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/model/conversion/named_problem.hpp"

namespace blomers::service {
namespace {

/// `sizes` is one job's entry in "input_sizes".
void add_input_sizes(const Json& sizes, model::Job& job) {
  const auto is_size = [](const Json& size) {
    return size.is_number_unsigned() && size <= std::int64_t{1} << 60;
  };
  for (model::Task& task : job.tasks) {
    const Json& copies = member(sizes, task.name);
    if (copies.is_null()) continue;
    if (!copies.is_array() || std::ssize(copies) != task.count.value_or(1) ||
        !std::ranges::all_of(copies, is_size))
      refuse_member("input_sizes", "a size in bytes for each copy of the task " + in_quotes(task.name));
    for (const Json& size : copies) task.input_sizes.push_back({size.get<std::int64_t>()});
  }
}

}  // namespace

std::string file_named_in(const Json& params) {
  return printable(utf8_prefix(optional_member<std::string>(params, "file").value_or("request"), 1024));
}

std::vector<std::int64_t> job_ids_in(const Json& params) {
  const Json& ids = member(params, "jobs");
  if (!ids.is_array() || !std::ranges::all_of(ids, &Json::is_number_integer))
    refuse_member("jobs", "a list of IDs");
  return ids.get<std::vector<std::int64_t>>();
}

std::vector<model::Job> jobs_in(const wire::Call& call, const nodes::Snapshot& pool, Timestamp now) {
  const std::string file = file_named_in(call.params());
  const Json& text = member(call.params(), "text");
  if (!text.is_null() && !text.is_string()) refuse_member("text", "a string");
  const Json& listed = member(call.params(), "jobs");
  if (text.is_null() == listed.is_null())
    throw InputError(R"(give either "text", a job file, or "jobs", a list of jobs)");
  std::vector<model::Job> jobs =
      formats::read_jobs(text.is_string() ? decode_text(text.get_ref<const std::string&>(), file)
                                          : dump_json({{"jobs", listed}}),
                         file, now);
  if (jobs.empty()) throw InputError({file}, "it has no jobs");

  if (const Json& sizes = member(call.params(), "input_sizes"); !sizes.is_null()) {
    if (!sizes.is_array() || sizes.size() != jobs.size())
      refuse_member("input_sizes", "a list with an object for each job");
    for (std::size_t i = 0; i < jobs.size(); ++i) add_input_sizes(sizes[i], jobs[i]);
  }

  const std::filesystem::path directory =
      optional_member<std::string>(call.params(), "directory").value_or("");
  const wire::Caller& caller = call.caller();
  for (model::Job& job : jobs) {
    if (job.directory.empty() || job.directory[0] != '/')
      job.directory = job.directory.empty() ? directory : directory / job.directory;
    if (job.user.empty()) job.user = caller.user;
    if (job.user != caller.user && !caller.user.empty() && caller.role != wire::Role::admin) {
      throw wire::RpcError(wire::Fault::forbidden,
                           fmt::format("{}: the job {} is for the user {}, and you are {}", file,
                                       in_quotes(job.name), in_quotes(job.user), caller.user));
    }
    if (std::ranges::any_of(job.tasks, [](const model::Task& task) { return task.division.has_value(); })) {
      model::settle_chunks(job, nodes::make_pool(pool, {&job, 1}));
    }
  }
  return jobs;
}

}  // namespace blomers::service
