#include "cli/doctor/checks.hpp"

#include <fmt/core.h>
#include <sys/statvfs.h>

#include "core/json.hpp"

namespace blomers::doctor {
namespace {

constexpr std::string_view clock_remedy =
    "Synchronise both clocks with NTP: \"timedatectl set-ntp true\", or install chrony.";

/// More than NTP ever leaves, and enough to shift start times and deadlines visibly.
constexpr Seconds tolerable_skew{2};

/// SQLite's log alone grows to a few megabytes before it is folded back.
constexpr Bytes least_room = mebibytes(8);
constexpr Bytes ample_room = mebibytes(256);

}  // namespace

std::string remedy_for(std::string_view cause, std::string_view service, const wire::Endpoint& endpoint) {
  const auto says = [cause](std::string_view words) { return cause.find(words) != std::string_view::npos; };
  const auto is = [&](int code) { return says(errno_text(code)); };
  const std::string start = fmt::format(
      R"(Start it with "systemctl start {0}"; "journalctl -u {0}" says why it stopped.)", service);
  if (is(ENETUNREACH)) {
    return fmt::format(
        "There is no route to {0}. See \"ip route get {0}\", and bring up the interface, "
        "gateway or VPN that leads there.",
        endpoint.host);
  }
  if (is(EHOSTUNREACH) || says("no answer")) {
    if (endpoint.is_unix()) return fmt::format("It hangs. Restart it: \"systemctl restart {}\".", service);
    return fmt::format(
        "{} is off or hangs, there is no route to it, or a firewall blocks TCP port {}. "
        "Try ping, and open that port.",
        endpoint.host, endpoint.port);
  }
  if (endpoint.is_unix() && (is(ECONNREFUSED) || is(ENOENT))) return "It is not running. " + start;
  if (is(ECONNREFUSED)) {
    return fmt::format(
        "Port {0} is closed on {1}. If {2} runs there, set listen = \"0.0.0.0:{0}\" in its "
        "settings and restart it. Or it has stopped. {3}",
        endpoint.port, endpoint.host, service, start);
  }
  if (is(EACCES)) return "Run this as root, or give this user access to the folders above the socket.";
  if (says("cannot find the host")) return "Correct the name's spelling, or add it to DNS or /etc/hosts.";
  if (says("clock")) return std::string(clock_remedy);
  if (says("certificate") || says("token") || says("role"))
    return R"(Get a new identity from an administrator, by "blomers invite" or "blomers tokens create".)";
  return fmt::format("Check that it is {0} that listens there, and read \"journalctl -u {0}\".", service);
}

bool with_connection(Findings& findings, std::string_view service, const wire::Target& target,
                     const std::function<void(wire::Client&)>& check) {
  try {
    wire::Client client(target);
    // Only an answer shows that it is our service, and that it takes our certificate.
    client.call("auth", Json::object(), answer_timeout);
    findings.ok(fmt::format("{} answers at {}", service, client.endpoint().to_string()));
    check(client);
    return true;
  } catch (const Error& error) {
    findings.fault(error.what(), remedy_for(error.what(), service, target.endpoint));
    return false;
  }
}

void check_disk(Findings& findings, const std::filesystem::path& folder) {
  struct statvfs space {};
  if (::statvfs(folder.c_str(), &space) != 0) return;  // the service's own check tells of a missing folder
  const Bytes room{static_cast<std::int64_t>(space.f_bavail * space.f_frsize)};
  const std::string disk = "the disk of " + folder.string();
  const std::string make_room =
      "Free some space there. To store less, lower an agent's history.size or a scheduler's keep_jobs.";
  if ((space.f_flag & ST_RDONLY) != 0) {
    findings.fault(disk + " is read-only",
                   "Look for disk errors in \"dmesg\", check the file system, and mount it for writing.");
  } else if (room < least_room) {
    findings.fault(fmt::format("{} is full: {} is free", disk, format_bytes(room)), make_room);
  } else if (space.f_files != 0 && space.f_favail == 0) {
    findings.fault(disk + " is full: it has no inode left",
                   "Delete some files there; \"du --inodes\" finds many.");
  } else if (room < ample_room) {
    findings.warning(fmt::format("{} has only {} free", disk, format_bytes(room)), make_room);
  } else {
    findings.ok(fmt::format("{} has {} free", disk, format_bytes(room)));
  }
}

bool check_certificate(Findings& findings, const wire::Membership& membership) {
  const tls::Holder holder = tls::read_holder(membership.own.certificate);
  const Timestamp now = findings.clock().utc();
  const std::string until = format_local_time(holder.valid_until);
  if (now < holder.valid_from) {
    findings.fault("the certificate is not valid until " + format_local_time(holder.valid_from),
                   fmt::format("This machine's clock says {}. {}", format_local_time(now), clock_remedy));
    return false;
  }
  if (now >= holder.valid_until) {
    const std::string invite =
        holder.kind == tls::Kind::user ? "blomers invite --user " + holder.name : "blomers invite";
    findings.fault("the certificate expired at " + until,
                   fmt::format("Unless this machine's clock is fast, run \"{}\" on the scheduler, then run "
                               "the command that it prints here.",
                               invite));
    return false;
  }
  if (now - membership.renewal_time() > holder.valid_until - now) {
    findings.warning(
        "the certificate has not been renewed, and expires at " + until,
        "It renews on the next connection to the scheduler; make sure that one happens before then.");
  } else {
    findings.ok("the certificate is valid until " + until);
  }
  return true;
}

std::optional<Skew> measure_skew(const Clock& clock, const std::function<Json()>& ask) {
  const Instant asked = clock.monotonic();
  const std::optional<double> theirs = optional_member<double>(ask(), "time");
  if (!theirs) return std::nullopt;
  const Seconds half_way = (clock.monotonic() - asked) / 2;
  return Skew{from_unix_seconds(*theirs) - (clock.utc() - half_way), half_way};
}

bool check_skew(Findings& findings, Skew skew, std::string_view whose, std::string_view other) {
  const Seconds size = std::chrono::abs(skew.ahead);
  if (size - skew.uncertainty <= tolerable_skew) return true;
  findings.fault(fmt::format("{} is {} {} {}", whose, format_duration(size),
                             skew.ahead.count() > 0 ? "ahead of" : "behind", other),
                 std::string(clock_remedy));
  return false;
}

Skew check_scheduler_clock(Findings& findings, wire::Client& scheduler) {
  const std::optional<Skew> skew =
      measure_skew(findings.clock(), [&] { return scheduler.call("auth", Json::object(), answer_timeout); });
  if (skew && check_skew(findings, Skew{} - *skew, "this machine's clock", "the scheduler's"))
    findings.ok("this machine's clock agrees with the scheduler's");
  return skew.value_or(Skew{});
}

}  // namespace blomers::doctor
