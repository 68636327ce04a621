#include "dispatch/supervisor/records/record.hpp"

#include "core/file.hpp"
#include "core/text.hpp"

namespace blomers::dispatch {

const std::string& boot_id() {
  static const std::string id(trim(read_file("/proc/sys/kernel/random/boot_id", kibibytes(1))));
  return id;
}

orders::Status lost_in_restart() {
  return {.outcome = orders::Outcome::lost, .message = "the machine restarted"};
}

}  // namespace blomers::dispatch
