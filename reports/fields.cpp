#include "reports/fields.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace blomers::reports {
namespace {

constexpr Metric series(std::string_view name, Unit unit, std::string_view help) {
  return {name, unit, Metric::Use::series, help};
}

constexpr Metric detail(std::string_view name, Unit unit, std::string_view help) {
  return {name, unit, Metric::Use::detail, help};
}

template <class Quantity>
std::optional<double> plain(const std::optional<Quantity>& quantity) {
  if (!quantity) return std::nullopt;
  if constexpr (std::is_arithmetic_v<Quantity>) {
    return static_cast<double>(*quantity);
  } else {
    return static_cast<double>(quantity->count);
  }
}

std::optional<double> in_seconds(std::optional<Seconds> time) {
  return time ? std::optional(time->count()) : std::nullopt;
}

void accept(const Pressure& pressure, FieldVisitor& to) {
  to.number(series("pressure_some", Unit::share, "Time in which some tasks waited"), pressure.some);
  to.number(series("pressure_full", Unit::share, "Time in which all tasks waited"), pressure.full);
}

void accept(const Processor& processor, FieldVisitor& to) {
  to.begin_item(std::to_string(processor.number), std::nullopt);
  to.number(detail("number", Unit::count, ""), processor.number);
  to.number(detail("used", Unit::share, "Use of one processor"), processor.used);
  to.number(detail("frequency_hertz", Unit::hertz, "Clock rate of one processor"), processor.frequency_hertz);
}

void accept(const Interface& link, FieldVisitor& to) {
  constexpr std::array<std::string_view, 3> states{"unknown", "up", "down"};
  to.begin_item(link.name, link.status);
  to.number(detail("index", Unit::count, ""), plain(link.index));
  to.text("state", states[static_cast<std::size_t>(link.state)]);
  to.number(series("up", Unit::count, "Whether the link is up"),
            link.state == LinkState::unknown ? std::nullopt
                                             : std::optional(link.state == LinkState::up ? 1.0 : 0.0));
  to.flag("loopback", link.loopback);
  to.flag("in_total", link.in_total && !link.loopback);
  to.number(detail("speed_bytes_per_second", Unit::bytes_per_second, "Speed of the link"), plain(link.speed));
  to.number(series("used", Unit::share, "Use of the link in its busier direction"), used_share(link));
  to.number(series("receive_bytes_per_second", Unit::bytes_per_second, "Rate of receiving"),
            plain(link.receive_rate));
  to.number(series("transmit_bytes_per_second", Unit::bytes_per_second, "Rate of sending"),
            plain(link.transmit_rate));
  to.number(series("errors_per_second", Unit::per_second, "Rate of errors"), link.error_rate);
  to.number(series("drops_per_second", Unit::per_second, "Rate of dropped packets"), link.drop_rate);
  to.counter(detail("received_bytes", Unit::bytes, "Bytes received"), link.received_bytes);
  to.counter(detail("transmitted_bytes", Unit::bytes, "Bytes sent"), link.transmitted_bytes);
  to.counter(detail("received_packets", Unit::count, "Packets received"), link.received_packets);
  to.counter(detail("transmitted_packets", Unit::count, "Packets sent"), link.transmitted_packets);
  to.counter(detail("receive_errors", Unit::count, "Errors in receiving"), link.receive_errors);
  to.counter(detail("transmit_errors", Unit::count, "Errors in sending"), link.transmit_errors);
  to.counter(detail("receive_drops", Unit::count, "Incoming packets dropped"), link.receive_drops);
  to.counter(detail("transmit_drops", Unit::count, "Outgoing packets dropped"), link.transmit_drops);
}

void accept(const FileSystem& mount, FieldVisitor& to) {
  to.begin_item(mount.name, mount.status);
  to.text("device", mount.device);
  to.text("type", mount.type);
  to.flag("read_only", mount.read_only);
  to.flag("work", mount.holds_work_folder);
  to.number(series("total_bytes", Unit::bytes, "Size of the file system"), plain(mount.total));
  to.number(series("available_bytes", Unit::bytes, "Space left for ordinary users"), plain(mount.available));
  to.number(detail("used_bytes", Unit::bytes, "Space in use"), plain(mount.used));
  to.number(series("used", Unit::share, "Space in use, reserved blocks aside"), used_share(mount));
  to.number(detail("inodes", Unit::count, "Inodes in all"), plain(mount.inodes));
  to.number(series("inodes_available", Unit::count, "Inodes left"), plain(mount.inodes_available));
  to.number(series("inodes_used", Unit::share, "Inodes in use"), used_inode_share(mount));
}

template <class Item>
void visit_transfers(const Item& item, FieldVisitor& to) {
  to.number(series("read_bytes_per_second", Unit::bytes_per_second, "Rate of reading"),
            plain(item.read_rate));
  to.number(series("write_bytes_per_second", Unit::bytes_per_second, "Rate of writing"),
            plain(item.write_rate));
}

void accept(const Disk& disk, FieldVisitor& to) {
  to.begin_item(disk.name, disk.status);
  visit_transfers(disk, to);
  to.number(series("reads_per_second", Unit::per_second, "Rate of read requests"), disk.reads);
  to.number(series("writes_per_second", Unit::per_second, "Rate of write requests"), disk.writes);
  to.number(series("busy", Unit::share, "Time with a request under way"), disk.busy);
}

void accept(const Package& package, FieldVisitor& to) {
  to.begin_item(package.name, std::nullopt);
  to.text("version", package.version);
  to.text("origin", package.origin);
}

void accept(const Watched& watched, FieldVisitor& to) {
  to.begin_item(watched.name, watched.status);
  to.number(series("processes", Unit::count, "Processes that match"), plain(watched.processes));
  to.number(series("cores", Unit::cores, "Processors kept busy"), watched.cores);
  to.number(series("memory_bytes", Unit::bytes, "Memory in use"), plain(watched.memory));
  visit_transfers(watched, to);
}

void accept(const ApplicationMetric& metric, FieldVisitor& to) {
  constexpr std::array<std::string_view, 4> kinds{"counter", "gauge", "timer", "set"};
  to.begin_item(metric.name, std::nullopt);
  to.text("kind", kinds[static_cast<std::size_t>(metric.kind)]);
  to.number(series("value", Unit::number, "A counter's rate, a gauge, a timer's mean or a set's size"),
            metric.value);
  to.number(detail("count", Unit::number, "A counter's total, or a timer's measurements"), metric.count);
  to.number(series("minimum", Unit::number, "A timer's least value"), metric.minimum);
  to.number(series("maximum", Unit::number, "A timer's greatest value"), metric.maximum);
}

void accept(const Gpu& gpu, FieldVisitor& to) {
  to.begin_item(gpu.name, gpu.status);
  to.text("error", gpu.error);
  to.text("vendor", gpu.vendor);
  to.text("model", gpu.model);
  to.text("uuid", gpu.uuid);
  to.text("id", gpu.id);
  to.flag("integrated", gpu.integrated);
  to.number(series("used", Unit::share, "Time in which the GPU was at work"), gpu.used);
  to.number(series("total_bytes", Unit::bytes, "The GPU's memory in all"), plain(gpu.total));
  to.number(series("available_bytes", Unit::bytes, "The GPU's free memory"), plain(gpu.available));
  to.number(series("temperature_celsius", Unit::celsius, "The GPU's temperature"), gpu.temperature_celsius);
  to.number(series("power_watts", Unit::watts, "The power that the GPU draws"), gpu.power_watts);
  to.counter(detail("energy_joules", Unit::joules, "The energy that the GPU has used"), gpu.energy_joules);
  to.number(series("task_processes", Unit::count, "Processes of blomers' tasks that compute on the GPU"),
            plain(gpu.task_processes));
  to.number(series("other_processes", Unit::count, "Other processes that compute on the GPU"),
            plain(gpu.other_processes));
  to.number(detail("task_memory_bytes", Unit::bytes, "The GPU's memory that blomers' tasks use"),
            plain(gpu.task_memory));
}

/// None is a series, since there is no limit to the names.
void accept(const Consumer& consumer, FieldVisitor& to) {
  to.begin_item(consumer.name, std::nullopt);
  to.text("user", consumer.user);
  to.text("job", consumer.is_job() ? std::string_view(consumer.name) : "");
  to.text("program", consumer.program);
  to.number(detail("pid", Unit::count, ""), plain(consumer.pid));
  to.number(detail("processes", Unit::count, "Processes"), consumer.processes);
  to.number(detail("blocked", Unit::count, ""),
            consumer.blocked > 0 ? std::optional<double>(consumer.blocked) : std::nullopt);
  to.number(detail("used", Unit::share, "Use of all processors"), consumer.used);
  to.number(detail("cores", Unit::cores, "Processors kept busy"), consumer.cores);
  to.number(detail("memory_bytes", Unit::bytes, "Resident memory"), plain(consumer.memory));
  to.number(detail("read_bytes_per_second", Unit::bytes_per_second, "Rate of reading"),
            plain(consumer.read_rate));
  to.number(detail("write_bytes_per_second", Unit::bytes_per_second, "Rate of writing"),
            plain(consumer.write_rate));
}

void accept(const Sensor& sensor, FieldVisitor& to) {
  to.begin_item(sensor.name, std::nullopt);
  to.number(series("temperature_celsius", Unit::celsius, "The sensor's temperature"),
            sensor.temperature_celsius);
  to.number(detail("critical_celsius", Unit::celsius, "The temperature that its maker calls critical"),
            sensor.critical_celsius);
}

void accept(const Login& login, FieldVisitor& to) {
  to.begin_item(login.name, std::nullopt);
  to.number(detail("sessions", Unit::count, "The user's login sessions"), login.sessions);
}

template <class Item>
void accept(const ItemList& list, const std::vector<Item>& items, FieldVisitor& to) {
  if (!to.begin_list(list)) return;
  if (to.wants_blank_items()) {
    accept(Item{}, to);
    to.end_item();
  }
  for (const Item& item : items) {
    accept(item, to);
    to.end_item();
  }
  to.end_list();
}

void accept(std::monostate /*nothing*/, FieldVisitor& /*to*/) {}

void accept(const Cpu& cpu, FieldVisitor& to) {
  to.number(series("count", Unit::count, "Processors online"), plain(cpu.count));
  to.number(detail("limit_cores", Unit::cores, "The cgroup's quota"), cpu.limit_cores);
  to.number(series("used", Unit::share, "Use of all processors"), cpu.used);
  to.number(series("user", Unit::share, "Time in user mode"), cpu.user);
  to.number(series("system", Unit::share, "Time in the kernel"), cpu.system);
  to.number(series("iowait", Unit::share, "Idle time with I/O under way"), cpu.iowait);
  to.number(series("steal", Unit::share, "Time taken by the hypervisor"), cpu.steal);
  to.number(series("load1", Unit::cores, "Load average over a minute"), cpu.load1);
  to.number(detail("load5", Unit::cores, "Load average over 5 minutes"), cpu.load5);
  to.number(detail("load15", Unit::cores, "Load average over 15 minutes"), cpu.load15);
  accept(cpu.pressure, to);
  to.text("model", cpu.model);
  to.number(detail("frequency_hertz", Unit::hertz, "Clock rate"), cpu.frequency_hertz);
  to.number(series("power_watts", Unit::watts, "The power that the processors draw"), cpu.power_watts);
  accept({"processors", "processor"}, cpu.processors, to);
}

void accept(const Memory& memory, FieldVisitor& to) {
  to.number(series("total_bytes", Unit::bytes, "Memory in all"), plain(memory.total));
  to.number(series("available_bytes", Unit::bytes, "Memory that new work can have"), plain(memory.available));
  to.number(series("used", Unit::share, "Memory that new work cannot have"), used_share(memory));
  to.number(detail("cached_bytes", Unit::bytes, "Memory that caches files"), plain(memory.cached));
  to.number(detail("limit_bytes", Unit::bytes, "The cgroup's limit"), plain(memory.limit));
  to.number(series("swap_total_bytes", Unit::bytes, "Swap space in all"), plain(memory.swap_total));
  to.number(series("swap_free_bytes", Unit::bytes, "Swap space left"), plain(memory.swap_free));
  to.number(series("swap_used", Unit::share, "Swap space in use"), used_swap_share(memory));
  accept(memory.pressure, to);
}

void accept(const Network& network, FieldVisitor& to) {
  const Traffic total = total_traffic(network);
  to.number(series("receive_bytes_per_second", Unit::bytes_per_second, "The node's rate of receiving"),
            plain(total.receive_rate));
  to.number(series("transmit_bytes_per_second", Unit::bytes_per_second, "The node's rate of sending"),
            plain(total.transmit_rate));
  accept({"items", "interface"}, network.interfaces, to);
}

void accept(const Storage& storage, FieldVisitor& to) {
  accept(storage.pressure, to);
  accept({"items", "mount"}, storage.file_systems, to);
  accept({"devices", "disk"}, storage.disks, to);
}

void accept(const Software& software, FieldVisitor& to) {
  to.text("system", software.system);
  to.text("kernel", software.kernel);
  to.text("architecture", software.architecture);
  if (!software.packages) return;
  to.number(series("packages", Unit::count, "Packages installed"),
            static_cast<double>(software.packages->size()));
  accept({"items", "package"}, *software.packages, to);
}

void accept(const Watch& watch, FieldVisitor& to) {
  accept({"items", "target"}, watch.items, to);
}

void accept(const Statsd& statsd, FieldVisitor& to) {
  to.counter(detail("refused", Unit::count, "Lines that were malformed or past a limit"), statsd.refused);
  accept({"items", "metric"}, statsd.items, to);
}

void accept(const Gpus& gpus, FieldVisitor& to) {
  to.text("driver", gpus.driver);
  to.number(series("used", Unit::share, "Use of all GPUs"), used_share(gpus));
  accept({"items", "device"}, gpus.items, to);
}

void accept(const Processes& processes, FieldVisitor& to) {
  to.number(series("count", Unit::count, "Processes in all"), plain(processes.count));
  to.number(detail("seconds", Unit::seconds, ""), in_seconds(processes.span));
  to.number(detail("used", Unit::share, ""), processes.used);
  accept({"items", "process"}, processes.items, to);
  accept({"users", "user"}, processes.users, to);
}

void accept(const System& system, FieldVisitor& to) {
  to.text("host_name", system.host_name);
  to.text("location", system.location);
  to.number(series("uptime_seconds", Unit::seconds, "Time since the boot"), in_seconds(system.uptime));
  to.number(series("users", Unit::count, "Users who are logged in"),
            system.logins ? std::optional(static_cast<double>(system.logins->size())) : std::nullopt);
  to.counter(detail("oom_kills", Unit::count, "Processes killed for lack of memory"), system.oom_kills);
  to.number(
      series("recent_oom_kills", Unit::count, "Processes killed for lack of memory in the last 10 minutes"),
      plain(system.recent_oom_kills));
  std::optional<double> hottest;
  for (const Sensor& sensor : system.sensors) hottest = std::max(hottest, sensor.temperature_celsius);
  to.number(series("temperature_celsius", Unit::celsius, "The highest temperature of any sensor"), hottest);
  accept({"items", "sensor"}, system.sensors, to);
  if (system.logins) accept({"logins", "user"}, *system.logins, to);
}

}  // namespace

std::string_view name_of(Unit unit) {
  constexpr std::array<std::string_view, 12> names{"number",     "share",   "bytes", "bytes_per_second",
                                                   "per_second", "seconds", "hertz", "cores",
                                                   "count",      "celsius", "watts", "joules"};
  const auto index = static_cast<std::size_t>(unit);
  return names[index < names.size() ? index : 0];
}

void visit_fields(const Values& values, FieldVisitor& visitor) {
  std::visit([&](const auto& resource) { accept(resource, visitor); }, values);
}

}  // namespace blomers::reports
