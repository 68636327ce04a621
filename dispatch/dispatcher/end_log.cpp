#include "dispatch/dispatcher/end_log.hpp"

#include <fcntl.h>

#include <fstream>
#include <set>
#include <utility>

#include "core/json.hpp"
#include "core/process/system.hpp"
#include "protocol/orders/json.hpp"

namespace blomers::dispatch {
namespace {

std::filesystem::path end_log_path(const Spool& spool, const std::string& job_folder) {
  return spool.root() / job_folder / "ends";
}

void for_each_end(const std::filesystem::path& path, const std::function<void(Json&)>& take) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    // A full disk or a crash may have left a part of a line.
    if (Json end = Json::parse(line, nullptr, false); member(end, "task").is_string()) take(end);
  }
}

}  // namespace

void log_end(const Spool& spool, const orders::Order& order, const orders::Status& status) {
  if (!status.started) return;
  Json end = orders::status_to_json(status);
  end["attempt"] = order.attempt;
  end["task"] = order.task;
  end["nodes"] = order.nodes;
  end["cores"] = order.cores;
  const FileDescriptor file(
      ::open(end_log_path(spool, order.folder).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  if (file) write_all(file.get(), dump_json(end) + '\n');
}

void send_logged_ends(const Spool& spool, const std::string& job_folder, wire::Connection& scheduler) {
  constexpr std::size_t page_size = 200;
  if (!orders::is_job_folder(job_folder)) return;
  const std::filesystem::path path = end_log_path(spool, job_folder);
  const auto is_success = [](const Json& end) {
    return member(end, "outcome") == "exited" && member(end, "exit") == 0;
  };
  std::set<std::string> succeeded;
  for_each_end(path, [&](const Json& end) {
    if (is_success(end)) succeeded.insert(end.value("task", ""));
  });
  Json page = Json::array();
  const auto send = [&] {
    const Json params{{"folder", job_folder},
                      {"ends", std::exchange(page, Json::array())},
                      {"host", host_name()},
                      {"spool", spool.root()}};
    scheduler.call("dispatch.recover", params,
                   [](Json& /*result*/, const std::optional<wire::RpcError>& /*error*/) {});
  };
  for_each_end(path, [&](Json& end) {
    if (is_success(end) || !succeeded.contains(end.value("task", ""))) page.push_back(std::move(end));
    if (page.size() == page_size) send();
  });
  if (!page.empty()) send();
}

}  // namespace blomers::dispatch
