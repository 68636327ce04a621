#include "bench/real_end/real_run.hpp"

#include <fmt/format.h>

#include <future>
#include <list>
#include <thread>

#include "bench/real_end/greedy.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "tests/support/services/services.hpp"
#include "wire/client.hpp"

namespace blomers::real_end {
namespace {

namespace fs = std::filesystem;

constexpr Seconds longest_run{600};

/// The folder in which one contestant's commands start. The scheduler never sees the times in it.
class WorkFolder : public test::ScratchFolder {
 public:
  explicit WorkFolder(const Workload& workload) {
    for (const Step& step : workload.steps) {
      std::string times;
      for (const Node& node : workload.nodes) {
        times += node.name + "='";
        for (int held = 1; held <= node.cores; ++held)
          times += fmt::format("{:.3f} ", run_time(step, node, held).count());
        times += "'\n";
      }
      write(fmt::format("times/{}-{}", step.program, fs::path(step.input).filename().string()), times);
      if (!fs::exists(path() / step.program))
        fs::create_symlink(test::source_path("bench/real_end/program"), path() / step.program);
      if (workload.jobs[step.job].is_sweep) fs::resize_file(write(step.input, ""), step.size.count);
    }
    for (const Node& node : workload.nodes) {
      if (node.busy > 0) fs::create_directories(path() / "load" / node.name);
    }
  }
};

void require_success(test::Process& process) {
  if (process.wait(longest_run) != 0) throw Error("a run failed: " + process.errors());
}

Seconds run_greedy(const Workload& workload, const WorkFolder& folder) {
  Greedy greedy(workload);
  std::list<std::pair<Greedy::Start, test::Process>> running;
  const Instant origin = system_clock().monotonic();
  while (!greedy.finished()) {
    for (const Greedy::Start& start : greedy.start(system_clock().monotonic() - origin)) {
      const Step& step = workload.steps[start.step];
      const test::Words command{"env",
                                "--chdir",
                                folder.path(),
                                "BLOMERS_NODE=" + workload.nodes[start.node].name,
                                "./" + step.program,
                                step.input};
      running.emplace_back(std::piecewise_construct, std::tuple(start), std::tuple(command));
    }
    const auto ended = running.remove_if([&](auto& entry) {
      if (entry.second.running()) return false;
      require_success(entry.second);
      greedy.end(entry.first);
      return true;
    });
    if (ended == 0) std::this_thread::sleep_for(Seconds{0.005});
  }
  return system_clock().monotonic() - origin;
}

/// Each of its job slots stands for a core.
Seconds run_gnu_parallel(const Workload& workload, const WorkFolder& folder) {
  std::vector<std::string> slots;
  for (const std::size_t node : preferred_nodes(workload))
    slots.insert(slots.end(), workload.nodes[node].cores, workload.nodes[node].name);
  test::Words command{"env",      "--chdir",     folder.path(), "PARALLEL_HOME=" + folder.path().string(),
                      "parallel", "--will-cite", "--jobs",      std::to_string(slots.size())};
  command.push_back(
      fmt::format("set -- - {}; shift {{%}}; BLOMERS_NODE=$1 ./convert {{}}", fmt::join(slots, " ")));
  command.emplace_back(":::");
  for (const Step& step : workload.steps) command.push_back(step.input);
  const Instant origin = system_clock().monotonic();
  test::Process parallel(command);
  require_success(parallel);
  return system_clock().monotonic() - origin;
}

class RealSite {
 public:
  explicit RealSite(const Workload& workload) : workload_(workload), folder_(workload) {
    test::Words flags{"--pool", folder_.write("pool.xml", pool_file(workload))};
    for (const Node& node : workload.nodes) {
      const double used = static_cast<double>(node.busy) / node.cores;
      flags.insert(flags.end(), {"--agent", agents_.emplace_back(node.name, node.cores, used).address()});
    }
    scheduler_.emplace(flags);
    for (const Node& node : workload.nodes) {
      if (!scheduler_->node_becomes(node.name, "ok")) throw Error("a node was never measured");
    }
  }

  /// The time counts from before `blomers run` starts until after it has ended.
  Run run() {
    wire::Client client(scheduler_->socket());
    Run result;
    const Timestamp origin = system_clock().utc();
    std::list<test::Process> clients;
    for (int tick = 0;
         clients.size() < workload_.jobs.size() || std::ranges::any_of(clients, &test::Process::running);
         ++tick) {
      const std::size_t next = clients.size();
      if (next < workload_.jobs.size() && system_clock().utc() - origin >= workload_.jobs[next].arrival)
        clients.emplace_back(command_for(next));
      if (workload_.jobs.size() == 1 && (tick % 25 == 0 || result.promises.empty()))
        note_promise(client.call("jobs.list"), origin, result);
      std::this_thread::sleep_for(Seconds{0.01});
    }
    result.makespan = system_clock().utc() - origin;
    for (test::Process& each : clients) require_success(each);
    return result;
  }

 private:
  test::Words command_for(std::size_t job) const {
    return {"env",
            "--chdir",
            folder_.path(),
            "XDG_STATE_HOME=" + folder_ / "state",
            "XDG_CONFIG_HOME=" + folder_ / "config",
            test::program_path("blomers"),
            "--server",
            scheduler_->socket(),
            "run",
            "--engine",
            "local",
            folder_.write(workload_.jobs[job].name + ".xml", job_file(workload_, job))};
  }

  static void note_promise(const Json& listing, Timestamp origin, Run& result) {
    for (const Json& job : listing.at("jobs")) {
      if (!job.contains("expected_end")) continue;
      const double expected = job.at("expected_end");
      result.promises.push_back({system_clock().utc() - origin, job.at("done"),
                                 from_unix_seconds(expected) - origin,
                                 from_unix_seconds(job.value("cautious_end", expected)) - origin});
    }
  }

  const Workload& workload_;
  WorkFolder folder_;
  std::list<test::RunningAgent> agents_;
  std::optional<test::RunningScheduler> scheduler_;
};

}  // namespace

Result run_for_real(const Workload& workload) {
  RealSite site(workload);
  const auto rival = [&](auto run) {
    return std::async(std::launch::async, [&workload, run] { return run(workload, WorkFolder(workload)); });
  };
  std::future<Seconds> greedy = rival(run_greedy);
  std::future<Seconds> parallel;
  if (workload.jobs.size() == 1 && workload.jobs.front().is_sweep) parallel = rival(run_gnu_parallel);
  Result result{workload, {site.run(), site.run()}, greedy.get()};
  if (parallel.valid()) result.parallel = parallel.get();
  return result;
}

}  // namespace blomers::real_end
