#include "planner/import/workflow/notes.hpp"

#include <set>
#include <tuple>

#include "core/text.hpp"

namespace blomers::foreign {

void Notes::add(const Location& where, const std::string& cause) {
  places_.try_emplace(cause, where);
}

void Notes::ignore(const Location& where, std::string_view construct) {
  add(where, in_quotes(construct) + " is not supported, and is ignored");
}

std::vector<std::string> Notes::lines() const {
  std::set<std::tuple<std::string, int, std::string>> sorted;
  for (const auto& [cause, where] : places_) sorted.emplace(where.file, where.line, cause);
  std::vector<std::string> lines;
  lines.reserve(sorted.size());
  for (const auto& [file, line, cause] : sorted) lines.emplace_back(InputError({file, line}, cause).what());
  return lines;
}

}  // namespace blomers::foreign
