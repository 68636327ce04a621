#include "planner/model/variables/path_variables.hpp"

namespace blomers::model {

std::string with_variables(std::string_view path,
                           const std::function<std::optional<std::string>(std::string_view name)>& value_of) {
  constexpr std::string_view name_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz0123456789";
  std::string result;
  for (std::size_t dollar = 0; (dollar = path.find('$')) != std::string_view::npos;) {
    result += path.substr(0, dollar);
    path.remove_prefix(dollar + 1);
    const bool braced = path.starts_with('{');
    const std::string_view rest = path.substr(braced ? 1 : 0);
    const std::string_view name = rest.substr(0, rest.find_first_not_of(name_letters));
    const bool is_name =
        !name.empty() && name[0] > '9' && (!braced || rest.substr(name.size()).starts_with('}'));
    const std::optional<std::string> value = is_name ? value_of(name) : std::nullopt;
    result += value.value_or("$");
    if (value) path.remove_prefix(name.size() + (braced ? 2 : 0));
  }
  return result.append(path);
}

}  // namespace blomers::model
