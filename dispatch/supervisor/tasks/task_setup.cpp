#include "dispatch/supervisor/tasks/task_setup.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "core/file.hpp"
#include "planner/model/variables/login_variables.hpp"

namespace blomers::dispatch {
namespace {

bool is_inherited(const orders::Order& order, std::string_view entry) {
  const std::string_view name = entry.substr(0, entry.find('='));
  return !order.complete_environment || name == "PATH" || name.starts_with("BLOMERS_") ||
         model::belongs_to_login(name);
}

}  // namespace

std::vector<std::string> set_up_task(const orders::Order& order, const Spool& spool,
                                     std::vector<std::string> inherited) {
  std::erase_if(inherited, [&](const std::string& entry) { return !is_inherited(order, entry); });
  for (std::string& entry : orders::environment_of(order)) inherited.push_back(std::move(entry));
  if (order.execution.script.empty()) return inherited;

  const std::string path = spool.stem_path(order) + script_ending;
  const FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700));
  if (!file || !write_all(file.get(), order.execution.script)) spool.fail_write(path);
  inherited.push_back("BLOMERS_SCRIPT=" + path);
  return inherited;
}

void unset_uninherited_variables(const orders::Order& order) {
  std::vector<std::string> names;
  for (char** each = environ; each != nullptr && *each != nullptr; ++each) {
    const std::string_view entry = *each;
    if (!is_inherited(order, entry)) names.emplace_back(entry.substr(0, entry.find('=')));
  }
  for (const std::string& name : names) ::unsetenv(name.c_str());
}

}  // namespace blomers::dispatch
