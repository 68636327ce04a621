#include "cli/slurm/step.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <numeric>

#include "cli/slurm/node_access.hpp"
#include "cli/slurm/step_layout.hpp"
#include "cli/slurm/step_streams.hpp"
#include "core/process/shell_words.hpp"
#include "core/text.hpp"
#include "dispatch/engines/spawn.hpp"
#include "planner/model/variables/login_variables.hpp"
#include "planner/slurm/batch_job.hpp"
#include "planner/slurm/ranges.hpp"
#include "planner/slurm/values.hpp"

namespace blomers::slurm {
namespace {

using Environment = std::map<std::string, std::string>;

/// Without --export, all of ours, even in a job that was submitted with --export=NONE.
Environment step_environment(const Options& options) {
  std::vector<model::Variable> own;
  Environment environment;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view entry = *each;
    const std::string name(entry.substr(0, entry.find('=')));
    if (name.size() == entry.size()) continue;
    own.push_back({name, std::string(entry.substr(name.size() + 1))});
    if (name == "PATH" || name.starts_with("BLOMERS_") || model::belongs_to_login(name))
      environment[name] = own.back().value;
  }
  for (const auto& [name, value] : exported_variables(options.text("export"), own)) environment[name] = value;
  return environment;
}

/// The task ends with its SSH session, and so with srun, since nothing else on that node watches it.
std::string remote_task_script(const Environment& environment, const std::string& folder,
                               const Words& command) {
  std::string script =
      R"sh((while kill -0 $PPID; do sleep 1; done; trap '' TERM; kill 0; sleep 10; kill -9 0) >/dev/null 2>&1 &
export SLURM_TASK_PID=$$
)sh";
  for (const auto& [name, value] : environment) {
    const bool is_ours = name.starts_with("SLURM") || name.starts_with("BLOMERS_");
    if (is_shell_name(name) && name != "SLURM_TASK_PID" && name != "BLOMERS_TOKEN" &&
        (is_ours || !model::stays_behind(name)))
      script += fmt::format("export {}={}\n", name, quoted_word(value));
  }
  script += fmt::format("cd {} || exit\nexec", quoted_word(folder));
  for (const std::string& word : command) script.append(" ").append(quoted_word(word));
  return script + '\n';
}

/// The child stays in our process group, so that it keeps the terminal, and is killed if we are.
pid_t start_process(const Words& command, const Environment& environment,
                    const StepStreams::Descriptors& streams, const std::string& folder) {
  const pid_t id = ::fork();
  if (id < 0) throw_errno("cannot start a task");
  if (id > 0) return id;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  for (int stream = 0; stream < 3; ++stream) ::dup2(streams.at(stream).get(), stream);
  ::clearenv();
  for (const auto& [name, value] : environment) ::setenv(name.c_str(), value.c_str(), 1);
  ::setenv("SLURM_TASK_PID", std::to_string(::getpid()).c_str(), 1);
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  const bool is_in_folder = ::chdir(folder.c_str()) == 0;
  if (is_in_folder) ::execvp(arguments.front(), arguments.data());
  const int failure = errno;
  write_all(STDERR_FILENO, fmt::format("srun: error: {}(): {}: {}\n", is_in_folder ? "execve" : "chdir",
                                       is_in_folder ? command.front() : folder, errno_text(failure)));
  ::_exit(failure);
}

class Step {
 public:
  Step(Invocation& call, Options& options, const Words& command)
      : call_(call),
        command_(command),
        layout_(options),
        streams_(options, layout_.tasks()),
        environment_(step_environment(options)) {
    folder_ = std::filesystem::current_path() / options.text("chdir", ".");
    kills_on_failure_ = options.has("kill-on-bad-exit") ? options.text("kill-on-bad-exit") != "0"
                                                        : variable("SLURM_KILL_BAD_EXIT") == "1";
    splits_gpus_ = options.has("gpus-per-task");
    if (const auto limit = options.read("time", parse_time_limit).value_or(std::nullopt))
      alarms_.emplace(system_clock().utc() + *limit, SIGTERM);
    const std::string signal = variable(step_signal_variable);
    if (const std::vector<std::string_view> parts = split(signal, "@"); parts.size() == 2) {
      const Timestamp due = from_unix_seconds(parse_number<double>(parts[1]).value_or(0));
      if (due > system_clock().utc()) alarms_.emplace(due, parse_signal(parts[0]));
    }
    describe_step(options);
  }

  int run() {
    ::sigemptyset(&signals_);
    for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2, SIGPIPE})
      ::sigaddset(&signals_, number);
    ::sigprocmask(SIG_BLOCK, &signals_, nullptr);
    int task = 0;
    for (int node = 0; node < std::ssize(layout_.nodes()); ++node) {
      for (int local = 0; local < layout_.nodes()[node].tasks; ++local) start_task(task++, node, local);
    }
    streams_.start();
    while (!running_.empty()) await_event();
    streams_.finish();
    for (const auto& [how, tasks] : failures_)
      call_.report_error(fmt::format("{}: task{} {}: {}", how.first, tasks.size() > 1 ? "s" : "",
                                     array_text({{tasks.begin(), tasks.end()}}), how.second));
    return highest_status_;
  }

 private:
  struct Task {
    int number = 0;
    std::string node;
  };

  void describe_step(const Options& options) {
    Words names;
    std::vector<int> counts;
    for (const StepNode& node : layout_.nodes()) {
      names.push_back(node.name);
      counts.push_back(node.tasks);
    }
    local_nodes_ = nodes_on_this_machine(std::bind_front(&Invocation::queue, &call_), names);
    const auto set = [this](std::string_view variables, const auto& value) {
      for (const std::string_view name : split(variables))
        environment_[std::string(name)] = fmt::format("{}", value);
    };
    set("SLURM_STEP_ID SLURM_STEPID", layout_.id());
    set("SLURM_STEP_NODELIST", compress_hosts(names));
    set("SLURM_STEP_NUM_NODES", names.size());
    set("SLURM_STEP_NUM_TASKS", layout_.tasks());
    set("SLURM_STEP_TASKS_PER_NODE", compress_counts(counts));
    if (options.has("cpus-per-task")) set("SLURM_CPUS_PER_TASK", options.text("cpus-per-task"));
    if (options.has("preserve-env")) return;
    set("SLURM_NTASKS SLURM_NPROCS", layout_.tasks());
    set("SLURM_NNODES", names.size());
    set("SLURM_TASKS_PER_NODE", compress_counts(counts));
  }

  void start_task(int number, int node_number, int local) {
    const StepNode& node = layout_.nodes()[node_number];
    std::vector<int> neighbours(node.tasks);
    std::iota(neighbours.begin(), neighbours.end(), number - local);
    Environment environment = environment_;
    environment["SLURM_PROCID"] = std::to_string(number);
    environment["SLURM_LOCALID"] = std::to_string(local);
    environment["SLURM_NODEID"] = std::to_string(node_number);
    environment["SLURM_GTIDS"] = fmt::format("{}", fmt::join(neighbours, ","));
    environment["SLURMD_NODENAME"] = environment["SLURM_TOPOLOGY_ADDR"] = node.name;
    if (!node.gpus.empty()) {
      const std::size_t each = splits_gpus_ ? node.gpus.size() / node.tasks : node.gpus.size();
      const std::string own = fmt::format(
          "{}", fmt::join(std::span(node.gpus).subspan(splits_gpus_ ? each * local : 0, each), ","));
      for (const char* const name : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"}) {
        if (!variable(name).empty()) environment[name] = own;
      }
    }
    const auto id = [](const char* name) { return parse_number<model::JobId>(variable(name)); };
    const model::JobId job = id("SLURM_JOB_ID").value_or(0);
    const PatternValues values{job,
                               id("SLURM_ARRAY_JOB_ID").value_or(job),
                               parse_number<int>(variable("SLURM_ARRAY_TASK_ID")),
                               variable("SLURM_JOB_NAME"),
                               variable("SLURM_JOB_USER"),
                               node.name,
                               node_number,
                               number,
                               layout_.id()};
    if (local_nodes_.contains(node.name)) {
      running_[start_process(command_, environment, streams_.open(values, ""), folder_)] = {number,
                                                                                            node.name};
    } else {
      const NodeCommand ssh = over_ssh(node.name, remote_task_script(environment, folder_, command_));
      environment.erase(allocation_variable);  // signals are for the task, and not for its ssh
      running_[start_process(ssh.words, environment, streams_.open(values, ssh.input), ".")] = {number,
                                                                                                node.name};
    }
  }

  void await_event() {
    const double wait =
        alarms_.empty() ? 3600 : std::max(0.0, (alarms_.begin()->first - system_clock().utc()).count());
    const timespec timeout{static_cast<time_t>(wait), static_cast<long>(std::fmod(wait, 1) * 1e9)};
    siginfo_t info{};
    const int number = ::sigtimedwait(&signals_, &info, &timeout);
    if (number > 0 && number != SIGCHLD && number != SIGPIPE) signal_tasks(number, info.si_code == SI_KERNEL);
    if (!alarms_.empty() && alarms_.begin()->first <= system_clock().utc())
      signal_tasks(alarms_.extract(alarms_.begin()).mapped());
    int status = 0;
    for (pid_t id = 0; (id = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (const auto task = running_.extract(id)) take_end(task.mapped(), status);
    }
  }

  /// `from_terminal`: the tasks on this machine have had it already.
  void signal_tasks(int number, bool from_terminal = false) {
    constexpr Seconds kill_wait{30};
    std::set<std::string> remote;
    for (const auto& [id, task] : running_) {
      const bool is_local = local_nodes_.contains(task.node);
      if (!is_local) remote.insert(task.node);
      if (is_local ? !from_terminal : number == SIGKILL) ::kill(id, number);
    }
    for (const std::string& node : remote)
      signal_job(node, false, variable(allocation_variable), {.step = std::to_string(layout_.id())}, number);
    if (number == SIGTERM) alarms_.emplace(system_clock().utc() + kill_wait, SIGKILL);
  }

  void take_end(const Task& task, int status) {
    if (status == 0) return;
    highest_status_ = std::max(highest_status_, dispatch::exit_status(status));
    const std::string how = WIFEXITED(status) ? fmt::format("Exited with exit code {}", WEXITSTATUS(status))
                            : ::sigdescr_np(WTERMSIG(status)) != nullptr ? ::sigdescr_np(WTERMSIG(status))
                                                                         : "Killed";
    failures_[{task.node, how}].insert(task.number);
    if (std::exchange(kills_on_failure_, false)) signal_tasks(SIGTERM);
  }

  Invocation& call_;
  const Words& command_;
  StepLayout layout_;
  StepStreams streams_;
  Environment environment_;
  std::string folder_;
  std::set<std::string> local_nodes_;
  bool kills_on_failure_ = false;
  bool splits_gpus_ = false;
  sigset_t signals_{};
  std::multimap<Timestamp, int> alarms_;  ///< signals that are to be sent
  std::map<pid_t, Task> running_;
  std::map<std::pair<std::string, std::string>, std::set<int>> failures_;  ///< by node and cause
  int highest_status_ = 0;
};

}  // namespace

int run_step(Invocation& call, Options& options, const Words& command) {
  if (options.has("multi-prog"))
    throw InputError("--multi-prog is not supported; choose the program by $SLURM_PROCID");
  if (options.has("jobid") && options.text("jobid") != variable("SLURM_JOB_ID"))
    throw InputError("--jobid cannot name another job");
  // "q" only asks for silence. Steps never share cores unless they are told to, and output is not buffered.
  if (std::ranges::count(split("q quiet no none"), options.text("cpu-bind cpu_bind", "none")) == 0)
    options.warn("cpu-bind cpu_bind", "is ignored: tasks are not bound to cores");
  if (options.text("mpi", "none") != "none")
    options.warn("mpi", "is ignored: srun offers no PMI, so start MPI programs with mpirun");
  std::ignore = options.has(
      "disable-status exact exclusive job-name oversubscribe quit-on-interrupt unbuffered verbose whole");
  const bool quiet = options.has("quiet");
  Step step(call, options, command);
  if (!quiet) call.warn(options.warnings());
  return step.run();
}

}  // namespace blomers::slurm
