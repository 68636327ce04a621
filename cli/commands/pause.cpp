// blomers pause, resume and guests: the owner's say over this machine, and view of the tasks on it.
#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "cli/commands/commands.hpp"
#include "cli/output/table.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "reports/owner_state.hpp"
#include "wire/access/local_agent.hpp"

namespace blomers::cli {
namespace {

struct OwnerOptions {
  std::string agent;
  std::string state_folder;
  std::string duration;

  void declare(const Command& command) {
    command.option("--agent", "SOCKET", agent, "This machine's agent, if it is not in the usual place")
        .option("--state-dir", "DIR", state_folder, "Or that agent's state folder");
  }
  std::unique_ptr<wire::Client> connect() const { return wire::connect_to_local_agent(agent, state_folder); }
};

std::size_t count_guests(const Json& status, std::string_view state) {
  return std::ranges::count_if(member(status, "tasks"),
                               [&](const Json& task) { return member(task, "state") == state; });
}

std::string guest_table(const Json& status) {
  Table table({"USER", "JOB", "TASK", "STATE", ">PID", ">CORES", ">MEMORY", ">CPU TIME", "STARTED"});
  for (const Json& task : member(status, "tasks")) {
    const auto shown = [&](const char* name, const auto& show) {
      const std::optional<double> number = optional_member<double>(task, name);
      return number ? show(*number) : std::string("-");
    };
    const auto whole = [](double number) { return number > 0 ? fmt::format("{:.0f}", number) : "-"; };
    table.add({task.value("user", ""), task.value("job", ""), task.value("task", ""), task.value("state", ""),
               shown("pid", whole), shown("cores", whole),
               shown("memory_bytes", [](double bytes) { return format_bytes({std::llround(bytes)}); }),
               shown("cpu_seconds", [](double time) { return format_duration(Seconds{time}); }),
               shown("started", [](double time) {
                 return format_local_time(from_unix_seconds(std::min(time, 1e11)));
               })});
  }
  return table.empty() ? "No task runs here.\n" : table.to_string();
}

std::string describe_machine(const Json& status) {
  const std::optional<reports::Pause> pause = reports::pause_in(member(status, "pause"));
  if (!pause) {
    const std::vector<std::string> causes = string_list_member(status, "pause_on");
    return fmt::format(
        "This machine takes tasks, which {}.{}\n",
        member(status, "dedicated") == true ? "have normal priority" : "yield to all other work",
        causes.empty() ? "" : fmt::format(" It pauses by itself on: {}.", fmt::join(causes, ", ")));
  }
  std::string text = "This machine is paused " + describe(*pause);
  text +=
      pause->until || pause->cause != reports::Pause::Cause::request ? ".\n" : " until \"blomers resume\".\n";
  const std::optional<double> move = optional_member<double>(status, "move_time");
  if (move && !member(status, "tasks").empty() && (!pause->until || *move < unix_seconds(*pause->until)))
    text += fmt::format("Restartable tasks leave at {}.\n", format_local_time(from_unix_seconds(*move)));
  return text;
}

void show_guests(const Session& session, const Json& status) {
  if (!session.print_if_json(status)) fmt::print("{}{}", describe_machine(status), guest_table(status));
}

/// Makes the request, and waits until the supervisors have said that no task is still in the wrong state.
ExitStatus change_pause(const Session& session, const OwnerOptions& options, const char* method,
                        const Json& params) {
  const std::unique_ptr<wire::Client> agent = options.connect();
  Json status = agent->call(method, params);
  if (const auto cause = optional_member<std::string>(status, "unsaved"))
    fmt::print(stderr, "blomers: the agent will forget this if it restarts: {}\n", printable(*cause));
  const auto lagging = [&] { return count_guests(status, status.contains("pause") ? "running" : "frozen"); };
  const Instant deadline = system_clock().monotonic() + Seconds{5};
  while (lagging() > 0 && system_clock().monotonic() < deadline) {
    std::this_thread::sleep_for(Seconds{0.1});
    status = agent->call("owner.status", Json::object());
  }
  show_guests(session, status);
  if (const std::size_t lost = count_guests(status, "unsupervised"); lost > 0 && status.contains("pause")) {
    fmt::print(stderr, "blomers: {} cannot be frozen until a dispatcher starts a new supervisor\n",
               counted(lost, "task"));
  }
  if (lagging() > 0 && status.contains("pause"))
    fmt::print(stderr, "blomers: {} may still be ending, or their supervisor hangs\n",
               counted(lagging(), "task"));
  return ExitStatus::done;
}

}  // namespace

void add_pause(Session& session) {
  const auto options = std::make_shared<OwnerOptions>();
  const Command pause =
      session.command("pause", "Freeze the pool's tasks on this machine, and take no new ones");
  options->declare(pause);
  pause
      .argument("DURATION", options->duration, "For how long; without it, until \"blomers resume\"",
                Command::Need::optional)
      .example("blomers pause 2h")
      .action([&session, options] {
        Json params = Json::object();
        if (!options->duration.empty()) params["seconds"] = parse_duration(options->duration).count();
        return change_pause(session, *options, "owner.pause", params);
      });

  const Command resume = session.command("resume", "Let the pool's tasks on this machine go on");
  options->declare(resume);
  resume.example("blomers resume").action([&session, options] {
    return change_pause(session, *options, "owner.resume", Json::object());
  });

  const Command guests =
      session.command("guests", "List the pool's tasks on this machine, and whose they are");
  options->declare(guests);
  guests.example("blomers guests").action([&session, options] {
    show_guests(session, options->connect()->call("owner.status", Json::object()));
    return ExitStatus::done;
  });
}

}  // namespace blomers::cli
