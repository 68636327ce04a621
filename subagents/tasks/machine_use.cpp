#include "subagents/tasks/machine_use.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/utmp.hpp"
#include "wire/net/identity.hpp"

namespace blomers::agent {
namespace {

namespace kernel = subagents::kernel;
using std::filesystem::path;

bool is_console(std::string_view line) {
  return line.starts_with("tty") && parse_number<int>(line.substr(3)) > 0;
}

template <class Visit>
void for_each_entry(const path& folder, const Visit& visit) {
  for (const std::string& name : kernel::names_in(folder)) visit(folder / name);
}

}  // namespace

MachineUse::MachineUse(path root)
    : root_(std::move(root)), logind_(root_), memory_(root_), stat_(root_ / "proc/stat") {}

bool MachineUse::is_seated(const std::string& user) {
  const auto sessions = logind_.sessions();
  return sessions ? std::ranges::count(*sessions, user, &SeatSession::user) > 0 : has_local_login(user);
}

/// Where there is no logind: login notes a console in utmp, and a display manager a display such as ":0".
bool MachineUse::has_local_login(const std::string& user) const {
  return std::ranges::any_of(
      kernel::parse_utmp(kernel::read_once(root_ / "run/utmp")), [&](const kernel::UtmpLogin& login) {
        return login.user == user && (is_console(login.line) || login.line.starts_with(':'));
      });
}

std::optional<Activity> MachineUse::desktop(Timestamp now) {
  for (const SeatSession& session : logind_.sessions().value_or(std::vector<SeatSession>())) {
    if (session.graphical && !session.idle)
      return Activity{reports::Pause::Cause::desktop, session.user, now};
  }
  return std::nullopt;
}

/// A terminal's time of access is that of its latest input, to within 8 s.
std::optional<Activity> MachineUse::terminal(const std::function<bool(const std::string&)>& counts) const {
  std::vector<std::pair<time_t, uid_t>> inputs;
  const auto add = [&](const path& device) {
    struct stat status {};
    if (::stat(device.c_str(), &status) == 0) inputs.emplace_back(status.st_atime, status.st_uid);
  };
  for_each_entry(root_ / "dev/pts", [&](const path& device) {
    if (device.filename() != "ptmx") add(device);
  });
  constexpr int usual_consoles = 12;
  for (int number = 1; number <= usual_consoles; ++number) add(root_ / ("dev/tty" + std::to_string(number)));
  std::ranges::sort(inputs, std::greater{});
  for (const auto& [time, uid] : inputs) {
    if (std::string user = wire::user_name(uid); counts(user))
      return Activity{reports::Pause::Cause::terminal, std::move(user),
                      from_unix_seconds(static_cast<double>(time))};
  }
  return std::nullopt;
}

bool MachineUse::is_on_battery() const {
  bool discharging = false;
  for_each_entry(root_ / "sys/class/power_supply", [&](const path& supply) {
    const auto says = [&](const char* name, std::string_view word) {
      return trim(kernel::read_once(supply / name)) == word;
    };
    // A mouse has a battery too.
    discharging |= !says("scope", "Device") && (says("type", "Battery") || says("type", "UPS")) &&
                   says("status", "Discharging");
  });
  return discharging;
}

std::optional<MemoryUse> MachineUse::memory() {
  const reports::Memory memory = memory_.read(system_clock().monotonic());
  return memory.total && memory.available ? std::optional(MemoryUse{*memory.total, *memory.available})
                                          : std::nullopt;
}

reports::LatestLoad MachineUse::load(std::span<const reports::Processor> processors) {
  enum Column { user, nice, system, idle, iowait, irq, softirq, steal, columns };
  ProcessorTime time;
  for (std::string_view text = stat_.read(); text.starts_with("cpu");) {
    std::string_view line = kernel::take_line(text);
    const int number = parse_number<int>(kernel::take_field(line).substr(3)).value_or(-1);
    if (!std::ranges::binary_search(processors, number, {}, &reports::Processor::number)) continue;
    std::array<double, columns> ticks{};
    for (double& each : ticks) each = static_cast<double>(kernel::take_number(line).value_or(0));
    const double all = std::accumulate(ticks.begin(), ticks.end(), 0.0);
    time = {time.all + all, time.busy + all - ticks[idle] - ticks[iowait], time.niced + ticks[nice]};
  }
  const ProcessorTime before = std::exchange(time_, time);
  if (before.all == 0 || time.all <= before.all) return {};
  const auto share = [&](double ticks) { return std::clamp(ticks / (time.all - before.all), 0.0, 1.0); };
  return {share(time.busy - before.busy), share(time.busy - before.busy - (time.niced - before.niced))};
}

}  // namespace blomers::agent
