#include "cli/client/batch/batch_queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "cli/client/batch/on_demand_dispatcher.hpp"
#include "cli/client/submission.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "planner/formats/jobs.hpp"

namespace blomers::cli {
namespace {

/// Names the machine on which the job's dispatcher is started on demand.
constexpr const char* dispatch_host_label = "dispatch-on";

}  // namespace

BatchQueue::BatchQueue(Session& session, std::filesystem::path program)
    : session_(session), program_(std::move(program)), connection_(connect_to_queue(session)) {}

std::int64_t BatchQueue::submit(model::Job job) {
  job.labels[dispatch_host_label] = host_name();
  const Json params{{"jobs", Json::array({formats::job_to_json(job)})},
                    {"allow_namesakes", true},
                    {"key", random_token()},
                    {"file", job.name}};
  Json accepted;
  connection_.with_takeover([&] { accepted = submit_once(connection_.scheduler(), params); });
  if (const dispatch::PrivateScheduler* const own = connection_.private_scheduler())
    own->note_jobs({job.name});
  const std::int64_t id = accepted.at("jobs").at(0).at("id");
  // The job is queued whatever happens now, so its ID must reach the user.
  try {
    if (!connection_.job(id).value("attended", true)) start_on_demand_dispatcher(session_, program_);
  } catch (const Error& error) {
    fmt::print(stderr, "blomers: warning: the job may have no dispatcher: {}\n", error.what());
  }
  return id;
}

Json BatchQueue::status(const Json& params) {
  Json result = call("jobs.status", params);
  const auto is_stranded = [this](const Json& job) {
    return !job.value("attended", true) &&
           member(member(job.at("request"), "labels"), dispatch_host_label) == host_name() &&
           job.at("user") == user();
  };
  if (std::ranges::any_of(result.at("jobs"), is_stranded)) start_on_demand_dispatcher(session_, program_);
  return result;
}

bool BatchQueue::wait(const std::vector<std::int64_t>& ids, std::optional<Seconds> limit) {
  constexpr Seconds period{5};
  const Instant give_up = limit ? system_clock().monotonic() + *limit : Instant::max();
  while (true) {
    const Seconds timeout = std::clamp<Seconds>(give_up - system_clock().monotonic(), Seconds{0}, period);
    try {
      const Json answer = call("jobs.wait", {{"jobs", ids}, {"timeout", timeout.count()}});
      if (answer.at("over") == true) return true;
      if (std::ranges::any_of(answer.at("jobs"),
                              [](const Json& job) { return !job.value("attended", true); }))
        status({{"jobs", ids}});
    } catch (const wire::RpcError& error) {
      if (error.fault() != wire::Fault::unavailable || timeout < period) throw;
      std::this_thread::sleep_for(Seconds{0.5});
    }
    if (system_clock().monotonic() >= give_up) return false;
  }
}

Json BatchQueue::call(std::string_view method, const Json& params) {
  return connection_.call(method, params);
}

const std::string& BatchQueue::user() {
  if (!user_) user_ = call("auth", Json::object()).value("user", "");
  return *user_;
}

}  // namespace blomers::cli
