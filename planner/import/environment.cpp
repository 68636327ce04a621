#include "planner/import/environment.hpp"

#include <unistd.h>

#include <fstream>
#include <set>

#include "core/raw_bytes.hpp"
#include "core/text.hpp"
#include "planner/model/variables/login_variables.hpp"

namespace blomers::foreign {

std::vector<model::Variable> portable_environment(std::vector<std::string>* refused) {
  constexpr std::size_t longest_name = 1000;
  constexpr std::size_t longest_value = 100'000;
  std::vector<model::Variable> variables;
  std::set<std::string_view> names;
  for (char** each = environ; each != nullptr && *each != nullptr; ++each) {
    const std::string_view entry = *each;
    const std::string_view name = entry.substr(0, entry.find('='));
    if (trim(name).empty() || name == entry || model::stays_behind(name) || !names.insert(name).second)
      continue;
    const std::string_view value = entry.substr(name.size() + 1);
    if (printable(name) == name && !name.starts_with('-') && name.size() <= longest_name &&
        escape_raw_bytes(value).size() <= longest_value) {
      variables.push_back({std::string(name), std::string(value)});
    } else if (refused != nullptr) {
      refused->emplace_back(name);
    }
  }
  return variables;
}

int process_umask() {
  std::ifstream status("/proc/self/status");
  int mask = 022;
  for (std::string word; status >> word;) {
    if (word == "Umask:" && status >> std::oct >> mask) break;
  }
  return mask;
}

}  // namespace blomers::foreign
