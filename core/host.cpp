#include "core/host.hpp"

#include <sys/utsname.h>

namespace blomers {

std::string host_name() {
  utsname system{};
  return ::uname(&system) == 0 && system.nodename[0] != '\0' ? system.nodename : "localhost";
}

}  // namespace blomers
