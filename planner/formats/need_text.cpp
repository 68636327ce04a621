#include "planner/formats/need_text.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::formats {

Json need_from_text(std::string_view text) {
  const std::size_t sign = std::min(text.size(), text.find_first_of("<>=!"));
  const std::string name(trim(text.substr(0, sign)));
  const std::string_view rest = text.substr(sign);
  if (name.empty())
    throw InputError("the need " + in_quotes(text) +
                     " must start with a package's name, or with node=, location= or resource=");
  if (rest.empty()) return {{"software", name}};
  const std::string_view value = rest.substr(1);
  if (rest.front() == '=' && (name == "node" || name == "location" || name == "site"))
    return {{name == "node" ? "node" : "site", value}};
  if (rest.front() != '=' || name != "resource") return {{"software", name}, {"version", rest}};
  const std::size_t colon = value.rfind(':');
  return {{"resource", value.substr(0, colon)},
          {"amount", colon == std::string_view::npos ? "1" : value.substr(colon + 1)}};
}

}  // namespace blomers::formats
