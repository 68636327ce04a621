// blomers load: makes a stated load on this machine, to try monitors and plans against.
#include "simulation/load/load.hpp"

#include <fmt/core.h>

#include <functional>
#include <memory>

#include "cli/commands/commands.hpp"
#include "cli/options/load_levels.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/table.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "simulation/load/machine.hpp"
#include "simulation/load/traffic.hpp"

namespace blomers::cli {
namespace {

double parse_cores(std::string_view text) {
  const int count = load::processor_count();
  if (const std::optional<double> share = percentage_in(text)) return *share * count;
  const std::string spelling = to_lower(trim(text));
  const std::size_t unit = spelling.rfind("core");
  const bool has_unit = spelling.ends_with("core") || spelling.ends_with("cores");
  const std::optional<double> cores =
      has_unit ? parse_number<double>(trim(spelling.substr(0, unit))) : std::nullopt;
  if (!cores || *cores <= 0) throw InputError(in_quotes(text) + " is not a level such as 50% or 1.5cores");
  if (*cores > count) throw InputError(fmt::format("this process may use only {} cores", count));
  return *cores;
}

Bytes parse_memory_level(std::string_view text) {
  const std::optional<double> share = percentage_in(text);
  return share ? Bytes{std::llround(*share * static_cast<double>(load::memory_size().count))}
               : parse_bytes(text);
}

Seconds parse_load_time(std::string_view text) {
  const Seconds time = parse_duration(text);
  if (time < Seconds{0.1}) throw InputError("it must be 0.1s or more");
  return time;
}

std::string format_level(double level, load::Unit unit) {
  if (unit == load::Unit::cores) return fmt::format("{:.2f} cores", level);
  return unit == load::Unit::bytes ? format_bytes({std::llround(level)}) : format_rate({level});
}

Json outcome_to_json(const load::Outcome& outcome) {
  constexpr std::array units{"cores", "bytes", "bytes_per_second"};
  Json json{{"duration", outcome.duration.count()}, {"interrupted", outcome.interrupted}};
  for (const load::Result& result : outcome.results) {
    json["resources"][std::string(result.resource)] = {
        {"unit", units.at(static_cast<std::size_t>(result.unit))},
        {"level", result.level},
        {"asked", result.means.asked},
        {"reached", result.means.reached},
        {"met", result.met()}};
  }
  return json;
}

class LoadCommand {
 public:
  explicit LoadCommand(Session& session) : session_(session) {}

  void declare(const Command& command) {
    const auto address = [](const std::string& text) {
      wire::Endpoint endpoint = wire::Endpoint::parse(text, load::receiver_port);
      if (endpoint.is_unix()) throw InputError(in_quotes(text) + " is not HOST:PORT");
      return endpoint;
    };
    command
        .option("--cpu", "LEVEL", parse_into(order_.cores, parse_cores),
                "CPU load: a share of all processors, such as 50%, or 1.5cores")
        .option("--memory", "LEVEL", parse_into(order_.memory, parse_memory_level),
                "Memory to hold: 2GiB, or a share of all memory")
        .option("--disk", "RATE", parse_into(order_.disk_writes, parse_rate),
                "The rate of disk writes, such as 20MB/s")
        .option("--disk-space", "SIZE", parse_into(order_.disk_space, parse_bytes), "Disk space to hold")
        .option("--folder", "DIR", parse_into(order_.folder, std::identity{}),
                "A folder on the disk to load (default: the current one)")
        .option("--network", "RATE", parse_into(order_.network, parse_rate),
                "The rate to send at, such as 100Mbit/s")
        .option("--to", "HOST:PORT", parse_into(order_.receiver, address),
                "A receiver to send to (default: its own, on loopback)")
        .option("--receive", "HOST:PORT", parse_into(listen_, address),
                "Receive network load at this address, and generate none")
        .option("--duration", "TIME", parse_into(duration_, parse_load_time),
                "How long (default 10s, or once through the trace)")
        .option("--pattern", "NAME", parse_into(pattern_, load::parse_pattern),
                "steady (the default), square, ramp, triangle or sine")
        .option("--period", "TIME", parse_into(period_, parse_load_time),
                "The period of the pattern or trace (default: the duration, or the trace's own)")
        .option("--trace", "FILE", trace_,
                "A CSV of timestamp,value: each value is a percentage of the level");
  }

  ExitStatus run() {
    const bool any = order_.cores > 0 || order_.memory.count > 0 || order_.disk_writes.count > 0 ||
                     order_.disk_space.count > 0 || order_.network.count > 0;
    if (listen_ && any) throw InputError("a receiver makes no load: run two commands");
    if (listen_) return receive(*listen_);
    if (!any) throw InputError("say what to load: --cpu, --memory, --disk, --disk-space or --network");
    if (order_.receiver && order_.network.count == 0) throw InputError("--to needs --network");
    shape_order();
    const load::Outcome outcome = load::make_load(order_);
    if (!session_.print_if_json(outcome_to_json(outcome))) print(outcome);
    for (const load::Result& result : outcome.results) {
      if (!result.met() && !outcome.interrupted)
        fmt::print(stderr, "blomers: the load on {} missed its level: is the machine busy, or too slow?\n",
                   result.resource);
    }
    return outcome.interrupted ? ExitStatus::failed : ExitStatus::done;
  }

 private:
  void shape_order() {
    if (trace_.empty()) {
      order_.duration = duration_.value_or(Seconds{10});
      order_.profile =
          load::pattern_profile(pattern_.value_or(load::Pattern::steady), period_.value_or(order_.duration));
      return;
    }
    if (pattern_) throw InputError("give --pattern or --trace, not both");
    std::vector<load::TracePoint> points = read_trace(trace_);
    const double stretch = period_ ? *period_ / load::trace_length(points) : 1;
    for (load::TracePoint& point : points) point.time *= stretch;
    order_.duration = duration_.value_or(load::trace_length(points));
    order_.profile = load::trace_profile(std::move(points));
  }

  static void print(const load::Outcome& outcome) {
    Table table({"resource", ">mean asked", ">mean reached"});
    for (const load::Result& result : outcome.results) {
      table.add({std::string(result.resource), format_level(result.means.asked, result.unit),
                 format_level(result.means.reached, result.unit)});
    }
    fmt::print("{}{} {}.\n", table.to_string(), outcome.interrupted ? "Interrupted after" : "Ran for",
               format_duration(outcome.duration));
  }

  ExitStatus receive(const wire::Endpoint& endpoint) const {
    wire::EventLoop loop;
    loop.stop_on_signals();
    const load::Receiver receiver(loop, endpoint);
    wire::Timer end(loop, [&] { loop.stop(); });
    if (duration_) end.start(*duration_);
    log::info("listening on {}", receiver.endpoint().to_string());
    loop.run();
    if (!session_.print_if_json({{"received_bytes", receiver.received().count}}))
      fmt::print("Received {}.\n", format_bytes(receiver.received()));
    return ExitStatus::done;
  }

  Session& session_;
  load::Order order_;
  std::optional<wire::Endpoint> listen_;
  std::optional<Seconds> duration_;
  std::optional<Seconds> period_;
  std::optional<load::Pattern> pattern_;
  std::string trace_;
};

}  // namespace

void add_load(Session& session) {
  const Command command =
      session.command("load", "Generate a given load on processors, memory, disk or network");
  const auto load = std::make_shared<LoadCommand>(session);
  load->declare(command);
  command.example("blomers load --cpu 50% --memory 1GiB --duration 2m")
      .example("blomers load --network 100Mbit/s --pattern sine --period 20s --duration 1m")
      .example("blomers load --cpu 100% --trace yesterday.csv --period 10m")
      .action([load] { return load->run(); });
}

}  // namespace blomers::cli
