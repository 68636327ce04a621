#include "core/version.hpp"

namespace blomers {

std::string_view product_version() {
  return BLOMERS_VERSION;
}

}  // namespace blomers
