#include "scheduler/prediction/run_times/family.hpp"

#include <algorithm>

namespace blomers::run_times {
namespace {

/// Calls `on_number` with each number in the command, and gives the command with "#" in their place.
template <class OnNumber>
std::string mask_numbers(std::string_view command, OnNumber on_number) {
  constexpr std::string_view digits = "0123456789";
  std::string masked;
  for (std::size_t begin = 0; (begin = command.find_first_of(digits)) != std::string_view::npos;) {
    std::size_t end = std::min(command.find_first_not_of(digits, begin), command.size());
    if (command.substr(end).starts_with('.') && command.find_first_of(digits, end) == end + 1)
      end = std::min(command.find_first_not_of(digits, end + 1), command.size());
    masked.append(command.substr(0, begin)) += '#';
    on_number(command.substr(begin, end - begin));
    command.remove_prefix(end);
  }
  return masked.append(command);
}

}  // namespace

std::string family_of(const Work& work) {
  return work.user + '\n' + mask_numbers(work.command, [](std::string_view) {});
}

Work within_family(Work work) {
  int count = 0;
  mask_numbers(work.command, [&](std::string_view number) {
    if (++count <= 9) work.parameters.emplace("#" + std::to_string(count), number);
  });
  work.command.clear();
  return work;
}

}  // namespace blomers::run_times
