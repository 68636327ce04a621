#include "bench/service/measures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "core/clock.hpp"
#include "core/error.hpp"

namespace blomers::bench {
namespace {

double number_after(const std::string& text, std::string_view label) {
  const std::size_t at = text.find(label);
  if (at == std::string::npos) throw Error(fmt::format("there is no {} in:\n{}", label, text));
  return std::stod(text.substr(at + label.size(), 32));
}

}  // namespace

void print_row(std::string_view what, double figure, std::string_view target) {
  fmt::print("{:<62} {:>9.{}f}  {}\n", what, figure, figure < 100 ? 2 : 0, target);
  std::fflush(stdout);
}

Seconds time_of(const std::function<void()>& work) {
  const Instant start = system_clock().monotonic();
  work();
  return system_clock().monotonic() - start;
}

Seconds time_to_answer(test::RawPeer& peer, std::string_view request) {
  std::string answer;
  const Seconds taken = time_of([&] {
    peer.send(request);
    answer = peer.line().value_or("the scheduler hung up");
  });
  if (answer.substr(0, 64).find("\"result\"") == std::string::npos) throw Error(answer);
  return taken;
}

double percentile_ms(std::vector<Seconds> times, double share) {
  std::ranges::sort(times);
  return times.at(static_cast<std::size_t>(share * static_cast<double>(times.size() - 1))).count() * 1000;
}

Seconds processor_time(pid_t process) {
  clockid_t clock{};
  timespec used{};
  if (::clock_getcpuclockid(process, &clock) != 0 || ::clock_gettime(clock, &used) != 0)
    throw Error("the scheduler has gone");
  return std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec};
}

double peak_megabytes(pid_t process) {
  return number_after(read_file(fmt::format("/proc/{}/status", process), mebibytes(1)), "VmHWM:") * 1024 /
         1e6;
}

int count_in_listing(const std::string& scheduler, std::string_view member) {
  test::RawPeer peer(scheduler);
  peer.send(test::request_line("nodes.list"));
  const std::string listing = peer.line().value_or("");
  const std::string key = fmt::format("\"{}\":", member);
  int count = 0;
  for (std::size_t at = 0; (at = listing.find(key, at + 1)) != std::string::npos;) ++count;
  return count;
}

int usable_nodes(const std::string& scheduler) {
  return count_in_listing(scheduler, "offered");
}

void require_success(const test::Outcome& outcome) {
  if (outcome.status != 0) throw Error(outcome.output + outcome.errors);
}

}  // namespace blomers::bench
