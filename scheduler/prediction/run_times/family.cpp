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

std::string without_numbers(std::string_view text) {
  return mask_numbers(text, [](std::string_view) {});
}

void add_numbers(std::string_view text, const std::string& prefix, Parameters& parameters) {
  int count = 0;
  mask_numbers(text, [&](std::string_view number) {
    if (++count <= 9) parameters.emplace(prefix + std::to_string(count), number);
  });
}

std::string family_of(const Work& work) {
  return work.user + '\n' + without_numbers(work.command);
}

Work within_family(Work work) {
  add_numbers(work.command, "#", work.parameters);
  work.command.clear();
  return work;
}

}  // namespace blomers::run_times
