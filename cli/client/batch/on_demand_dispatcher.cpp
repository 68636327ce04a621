#include "cli/client/batch/on_demand_dispatcher.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "cli/client/background_dispatcher.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "dispatch/engines/spawn.hpp"
#include "planner/model/variables/login_variables.hpp"
#include "wire/tls/certificate.hpp"

namespace blomers::cli {
namespace {

/// Empty for the user's own queue. A socket's path is absolute, since the dispatcher leaves this folder.
std::string scheduler_address(const Session& session) {
  if (!session.has_scheduler()) return "";
  const wire::Endpoint endpoint = session.target().endpoint;
  return endpoint.is_unix() ? std::filesystem::absolute(endpoint.path).string() : endpoint.to_string();
}

/// Both the log of this machine's dispatcher for the scheduler, and the lock that it holds. Empty if another
/// process holds that.
FileDescriptor lock_dispatcher_log(const Session& session, std::filesystem::path* path = nullptr) {
  const std::filesystem::path folder = default_state_folder("dispatchers");
  std::error_code ignored;
  if (std::filesystem::create_directories(folder, ignored))
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, ignored);
  const std::filesystem::path log =
      folder / fmt::format("{}-{}.log", host_name(), tls::sha256(scheduler_address(session)).substr(0, 8));
  if (path != nullptr) *path = log;
  FileDescriptor file(::open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (!file)
    throw Error(fmt::format("cannot write {}: {}; set XDG_STATE_HOME to a folder of yours", log.string(),
                            errno_text(errno)));
  return ::flock(file.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(file) : FileDescriptor();
}

/// It will serve later jobs too, which must not see the environment of the one that started it.
bool is_for_dispatcher(std::string_view name) {
  if (name.starts_with("SLURM")) return name == "SLURM_CONF";
  return model::belongs_to_login(name) || name.starts_with("XDG_") || name.ends_with("SAN_OPTIONS") ||
         std::ranges::count(split("PATH LANG TZ BLOMERS_TOKEN BLOMERS_PROGRAM"), name) > 0;
}

/// Returns once there has been no job for `idle_time`, or the scheduler seems to have gone for good.
void await_idleness(const Session& session, SchedulerConnection& connection, Seconds idle_time) {
  constexpr Seconds longest_outage{86400};
  const Seconds period{connection.private_scheduler() != nullptr ? 0.2 : 1};
  const std::string address = scheduler_address(session);
  Instant last_busy = system_clock().monotonic();
  for (Json jobs = Json::array();; std::this_thread::sleep_for(period)) {
    const Instant now = system_clock().monotonic();
    try {
      connection.with_takeover([&] { jobs = connection.own_queued_jobs(); });
      if (!jobs.empty()) {
        connection.call("jobs.wait", {{"jobs", {jobs.back().at("id")}}, {"timeout", 5}});
        last_busy = system_clock().monotonic();
      }
    } catch (const Error&) {
      std::error_code unseen;
      if (address.starts_with('/') &&
          !std::filesystem::exists(std::filesystem::path(address).parent_path(), unseen))
        return;
    }
    if (now - last_busy >= (jobs.empty() ? idle_time : longest_outage)) return;
  }
}

bool has_queued_jobs(Session& session) {
  try {
    return !connect_to_queue(session).own_queued_jobs().empty();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

SchedulerConnection connect_to_queue(Session& session) {
  if (session.has_scheduler()) return SchedulerConnection::configured(session);
  return SchedulerConnection::to_private(session, dispatch::PrivateScheduler::of_this_machine());
}

void start_on_demand_dispatcher(const Session& session, const std::filesystem::path& program) {
  std::filesystem::path log_path;
  if (!lock_dispatcher_log(session, &log_path)) return;
  constexpr std::uintmax_t largest_old_log = 1 << 20;
  std::error_code ignored;
  const int truncation = std::filesystem::file_size(log_path, ignored) > largest_old_log ? O_TRUNC : 0;
  const FileDescriptor log(::open(log_path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | truncation));

  // The shell exits at once, so that the dispatcher is no child of a caller that lives long.
  dispatch::Spawn what{.arguments = {"/bin/sh", "-c", R"(env "$@" &)", "sh"},
                       .streams = {-1, log.get(), log.get()},
                       .directory = "/"};
  std::vector<std::string>& words = what.arguments;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string name(*each, std::string_view(*each).find('=') + 1);
    if (name.size() > 1 && !is_for_dispatcher(name.substr(0, name.size() - 1)))
      words.insert(words.end(), {"-u", name.substr(0, name.size() - 1)});
  }
  words.insert(words.end(), {program.string(), "dispatch"});
  if (session.has_scheduler()) words.insert(words.end(), {"--server", scheduler_address(session)});
  if (const char* const options = std::getenv("BLOMERS_DISPATCH_OPTIONS")) {
    for (const std::string_view word : split(options)) words.emplace_back(word);
  }
  if (std::ranges::none_of(words, [](const std::string& word) { return word.starts_with("--until-idle"); }))
    words.emplace_back("--until-idle=1m");
  ::waitpid(dispatch::spawn(what), nullptr, 0);
}

void dispatch_until_idle(Session& session, const dispatch::EngineSettings& settings, Seconds idle_time) {
  do {
    const FileDescriptor lock = lock_dispatcher_log(session);
    if (!lock) return log::info("another dispatcher of this kind serves these jobs already");
    SchedulerConnection connection = connect_to_queue(session);
    std::optional<BackgroundDispatcher> dispatcher;
    connection.with_takeover(
        [&] { dispatcher.emplace(connection.target(), settings, dispatch::Dispatcher::Scope{}, false); });
    log::info("dispatching for {} as process {}", connection.target().endpoint.to_string(), ::getpid());
    await_idleness(session, connection, idle_time);
  } while (has_queued_jobs(session));
}

}  // namespace blomers::cli
