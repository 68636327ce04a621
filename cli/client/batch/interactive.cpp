#include "cli/client/batch/interactive.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <mutex>
#include <thread>

#include "cli/client/batch/task_streams.hpp"
#include "cli/client/job_watch.hpp"
#include "cli/client/run_claim.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "dispatch/engines/batch/batch_attempt.hpp"
#include "dispatch/engines/slurm/real_slurm.hpp"
#include "dispatch/engines/spawn.hpp"
#include "dispatch/engines/ssh/route.hpp"

namespace blomers::cli {
namespace {

WindowSize window_size() {
  winsize size{};
  ::ioctl(STDIN_FILENO, TIOCGWINSZ, &size);
  return {size.ws_row, size.ws_col};
}

/// While it lives, every key goes to the task, Ctrl-C too.
class RawTerminal {
 public:
  RawTerminal() {
    if (::tcgetattr(STDIN_FILENO, &saved_) != 0) throw_errno("cannot use the terminal");
    termios raw = saved_;
    ::cfmakeraw(&raw);
    ::tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
  }
  RawTerminal(const RawTerminal&) = delete;
  RawTerminal& operator=(const RawTerminal&) = delete;
  ~RawTerminal() { ::tcsetattr(STDIN_FILENO, TCSADRAIN, &saved_); }

 private:
  termios saved_{};
};

/// A command that reaches the node. It ends with this object, if it has not by then.
class NodeCommand {
 public:
  explicit NodeCommand(const dispatch::Spawn& what) : id_(dispatch::spawn(what)) {}
  NodeCommand(const NodeCommand&) = delete;
  NodeCommand& operator=(const NodeCommand&) = delete;
  ~NodeCommand() {
    if (!running()) return;
    ::kill(-id_, SIGTERM);
    ::waitpid(id_, nullptr, 0);
  }

  bool running() {
    if (!ended_ && ::waitpid(id_, &raw_status_, WNOHANG) != 0) ended_ = true;
    return !ended_;
  }
  bool has_failed() { return !running() && raw_status_ != 0; }

 private:
  pid_t id_;
  int raw_status_ = 0;
  bool ended_ = false;
};

/// The job's first attempt, as the dispatcher's thread tells of it.
class FirstAttempt {
 public:
  void note(const orders::Order& order, const orders::Status& status) {
    const std::scoped_lock lock(mutex_);
    if (!order_) order_ = order;
    if (order_->attempt == order.attempt && status.ended()) status_ = status;
  }
  std::optional<orders::Order> order() const {
    const std::scoped_lock lock(mutex_);
    return order_;
  }
  orders::Status status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

 private:
  mutable std::mutex mutex_;
  std::optional<orders::Order> order_;
  orders::Status status_;
};

class InteractiveJob {
 public:
  InteractiveJob(Session& session, const Json& params, const dispatch::EngineSettings& engine,
                 const TaskStreams& streams)
      : session_(session),
        engine_(engine),
        streams_(streams),
        claim_(session, params),
        dispatcher_(claim_.connection().target(), engine, {.key = claim_.key()}, false,
                    std::bind_front(&FirstAttempt::note, &attempt_)),
        id_(claim_.submit(params).at("jobs").at(0).at("id")) {}

  InteractiveResult run(bool terminal) {
    JobWatch watch(session_, claim_.connection(), signals_, &dispatcher_);
    watch.stop_when([this] { return attempt_.status().ended() || find_route(); });
    if (const ExitStatus waited = watch.follow({id_}); waited != ExitStatus::done) return {waited};
    try {
      if (!route_.empty()) join(terminal);
    } catch (const Error& failure) {
      fmt::print(stderr, "blomers: {}\n", failure.what());
    }
    // An attempt that was cut off would be made again, with nobody at its terminal.
    if (attempt_.status().outcome != orders::Outcome::exited) cancel();
    while (!is_over(Seconds{0.25}) && !signals_.take()) {
    }
    dispatcher_.finish();
    const orders::Status status = attempt_.status();
    if (status.ended() && status.outcome != orders::Outcome::exited)
      fmt::print(stderr, "blomers: {}\n", describe_end(attempt_.order().value(), status));
    return {status.succeeded() ? ExitStatus::done : ExitStatus::failed, status.exit};
  }

 private:
  /// Finds the words that run a command on the task's node. False while the task waits.
  bool find_route() {
    using enum dispatch::EngineKind;
    const Instant now = system_clock().monotonic();
    if (now > next_notice_) {
      fmt::print(stderr, "blomers: waiting for room; \"blomers explain {}\" says for how long\n",
                 claim_.connection().id_argument(id_));
      next_notice_ = Instant::max();
    }
    const std::optional<orders::Order> order = attempt_.order();
    if (!order || now < next_look_) return false;
    next_look_ = now + Seconds{1};
    // DRMAA can start no second command inside a job, so its node is reached as the engine "auto" would.
    if (engine_.kind == drmaa &&
        !claim_.connection().attempts(id_, 0, nullptr).at("attempts").at(0).contains("started"))
      return false;
    if (engine_.kind == local || ((engine_.kind == automatic || engine_.kind == drmaa) && order->local)) {
      route_ = {"/bin/sh", "-c"};
    } else if (engine_.kind != slurm) {
      route_ = dispatch::Route{order->nodes.front(), engine_.ssh_config}.command_line("");
      route_.pop_back();
    } else {
      const std::string job(
          trim(run_program("env",
                           {dispatch::real_slurm_path(), "squeue", "--all", "--noheader", "--states=running",
                            "--format=%i", "--name=" + dispatch::batch_name(*order)},
                           Seconds{30}, kibibytes(4))
                   .output));
      if (job.empty()) return false;
      route_ = {"env",
                dispatch::real_slurm_path(),
                "srun",
                "--jobid=" + job,
                "--overlap",
                "--nodes=1",
                "--ntasks=1",
                "--nodelist=" + order->nodes.front(),
                "--unbuffered",
                "--quiet",
                "--chdir=/",
                "/bin/sh",
                "-c"};
    }
    return true;
  }

  dispatch::Spawn on_node(const std::string& command, std::array<int, 3> streams) const {
    dispatch::Spawn what{.arguments = route_, .streams = streams};
    what.arguments.push_back(command);
    return what;
  }

  /// Returns once the task has ended and all its output has come, or it is no use waiting for that.
  void join(bool terminal) {
    std::optional<RawTerminal> raw;
    if (terminal) {
      const orders::Order order = attempt_.order().value();
      fmt::print(stderr, "blomers: job {} has {} on {}\n", id_, counted(order.cores, "core"),
                 printable(order.nodes.front()));
      raw.emplace();
    }
    NodeCommand joined(on_node(streams_.join_command(), {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}));
    std::optional<NodeCommand> resizing;
    while (!signals_.take() && !joined.has_failed()) {
      const orders::Status status = attempt_.status();
      if (status.ended() && (!joined.running() || !has_joined(status))) return;
      if (terminal && window_size() != size_ && !(resizing && resizing->running()))
        resizing.emplace(on_node(streams_.resize_command(size_ = window_size()), {-1, -1, -1}));
      std::this_thread::sleep_for(Seconds{0.05});
    }
  }

  /// If its pipes could not be made, it has said so in the spool, and never opened them.
  bool has_joined(const orders::Status& status) const {
    if (status.outcome != orders::Outcome::exited) return false;
    return copy_file_from(dispatcher_.spool().stem_path(attempt_.order().value()) + ".err", 0,
                          STDERR_FILENO) == 0;
  }

  bool is_over(Seconds timeout) {
    return claim_.connection()
               .call("jobs.wait", {{"jobs", Json::array({id_})}, {"timeout", timeout.count()}})
               .at("over") == true;
  }

  void cancel() {
    try {
      claim_.connection().call("jobs.cancel", {{"job", id_}});
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
      // It has ended meanwhile.
    }
  }

  const BlockedSignals signals_;
  Session& session_;
  const dispatch::EngineSettings& engine_;
  const TaskStreams& streams_;
  WindowSize size_ = window_size();
  FirstAttempt attempt_;
  RunClaim claim_;
  BackgroundDispatcher dispatcher_;
  std::int64_t id_;
  std::vector<std::string> route_;
  Instant next_notice_ = system_clock().monotonic() + Seconds{2};
  Instant next_look_;
};

}  // namespace

InteractiveResult run_interactive(Session& session, Json params, const dispatch::EngineSettings& engine,
                                  bool terminal) {
  // A terminal that is closed cancels the job, as an interrupt does.
  if (terminal) std::signal(SIGHUP, [](int) { ::kill(::getpid(), SIGTERM); });
  const TaskStreams streams;
  Json& job = params.at("jobs").at(0);
  Json& task = job.at("tasks").at(0);
  job["stay"] = true;
  task["command"] =
      streams.task_command(task.value("command", ""), terminal ? std::optional(window_size()) : std::nullopt);
  for (const char* field : {"retries", "restartable", "speculative"}) task.erase(field);
  params["allow_namesakes"] = true;
  return InteractiveJob(session, params, engine, streams).run(terminal);
}

}  // namespace blomers::cli
