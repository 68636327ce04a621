#include "dispatch/supervisor/supervisor.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <ctime>

#include "core/json.hpp"
#include "dispatch/supervisor/task_process.hpp"
#include "protocol/orders/json.hpp"

namespace blomers::dispatch {
namespace {

Seconds uptime() {
  timespec time{};
  ::clock_gettime(CLOCK_BOOTTIME, &time);
  return std::chrono::seconds(time.tv_sec);
}

orders::Status begin_attempt(const orders::Order& order, const std::string& stem, Record& record,
                             DispatcherPipe& line) {
  if (order.repeated && order.age > uptime()) {
    return {.outcome = orders::Outcome::unknown, .message = "the machine restarted, and has no record of it"};
  }
  if (order.stop || line.stop_asked()) return {orders::Outcome::stopped};
  try {
    return TaskProcess(order, stem, record, line).await_end();
  } catch (const std::exception& failure) {
    return {.outcome = orders::Outcome::error, .message = failure.what()};
  }
}

void serve_order(const Json& message, DispatcherPipe& line) {
  const auto stem = required_member<std::string>(message, "stem");
  Record record(stem);
  while (!record.try_lock()) {
    if (!line.open()) return;
    if (const auto status = record.read(); status && !status->ended()) line.report(*status);
    line.wait(Seconds{0.2});
  }
  if (!record.blank()) return line.report(record.final_status());
  const orders::Status status = begin_attempt(orders::order_from_json(message), stem, record, line);
  record.write(status);
  line.report(status);
}

}  // namespace

int run_supervisor() {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_NAME, std::string(supervisor_name).c_str());
  DispatcherPipe line;
  while (const std::optional<std::string> order = line.next_order()) {
    try {
      serve_order(parse_json(*order), line);
    } catch (const std::exception& failure) {
      line.report({.outcome = orders::Outcome::error, .message = failure.what()});
    }
  }
  return 0;
}

}  // namespace blomers::dispatch
