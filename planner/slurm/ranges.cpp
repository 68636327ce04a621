#include "planner/slurm/ranges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"
#include "planner/model/job.hpp"
#include "planner/slurm/values.hpp"

namespace blomers::slurm {
namespace {

constexpr std::size_t most_hosts = 100'000;
constexpr int largest_index = 1'000'000'000;

/// "4" or "4-9".
std::pair<int, int> parse_bounds(std::string_view text) {
  const std::size_t dash = text.find('-');
  const std::optional<int> first = parse_number<int>(trim(text.substr(0, dash)));
  const std::optional<int> last =
      dash == std::string_view::npos ? first : parse_number<int>(trim(text.substr(dash + 1)));
  if (!first || !last || *last < *first || *last > largest_index)
    throw InputError(in_quotes(text) + " is not a number, or a range like 4-9");
  return {*first, *last};
}

/// Replaces each of `stems` by one for each number in `ranges`.
void append_numbers(std::vector<std::string>& stems, std::string_view ranges) {
  std::vector<std::string> longer;
  for (const std::string& stem : stems) {
    for (const std::string_view range : split(ranges, ", ")) {
      const auto [first, last] = parse_bounds(range);
      const std::size_t width = range.substr(0, range.find('-')).size();
      if (longer.size() + static_cast<std::size_t>(last - first) >= most_hosts)
        throw InputError(fmt::format("it has more than {} hosts", most_hosts));
      for (int number = first; number <= last; ++number)
        longer.push_back(fmt::format("{}{:0{}}", stem, number, width));
    }
  }
  if (longer.empty()) throw InputError("it has empty brackets");
  stems = std::move(longer);
}

struct NumberedHost {
  std::string_view stem;
  std::string_view digits;  ///< empty if the name ends in no number, or in one that is too long
};

NumberedHost numbered(std::string_view name) {
  const std::size_t start = name.find_last_not_of("0123456789") + 1;
  if (name.size() - start > 9) return {name, ""};
  return {name.substr(0, start), name.substr(start)};
}

/// "01-03,7", for hosts of one stem.
std::string number_ranges(std::span<const std::string> names) {
  std::vector<std::string> ranges;
  for (std::size_t at = 0; at < names.size();) {
    const std::string_view first = numbered(names[at]).digits;
    std::string last(first);
    for (++at; at < names.size(); ++at) {
      std::string next = fmt::format("{:0{}}", parse_number<int>(last).value_or(0) + 1, first.size());
      if (next != numbered(names[at]).digits) break;
      last = std::move(next);
    }
    ranges.push_back(last == first ? last : fmt::format("{}-{}", first, last));
  }
  return fmt::format("{}", fmt::join(ranges, ","));
}

}  // namespace

std::vector<std::string> expand_hosts(std::string_view list) {
  constexpr std::string_view separators = ", \t\r\n";
  constexpr std::size_t longest_name = 255;
  std::vector<std::string> hosts;
  for (std::size_t at = 0; (at = list.find_first_not_of(separators, at)) != std::string_view::npos;) {
    std::vector<std::string> names{""};
    for (; at < list.size() && separators.find(list[at]) == std::string_view::npos; ++at) {
      const std::size_t close = list[at] == '[' ? list.find(']', at) : at;
      if (close == std::string_view::npos || list[at] == ']')
        throw InputError(in_quotes(list) + " has an unmatched bracket");
      if (close > at) {
        append_numbers(names, list.substr(at + 1, close - at - 1));
      } else {
        for (std::string& name : names) name += list[at];
      }
      if (names.front().size() > longest_name) throw InputError("a host's name is too long");
      at = close;
    }
    hosts.insert(hosts.end(), names.begin(), names.end());
    if (hosts.size() > most_hosts) throw InputError(fmt::format("it has more than {} hosts", most_hosts));
  }
  return hosts;
}

std::string compress_hosts(std::span<const std::string> names) {
  std::vector<std::string> groups;
  while (!names.empty()) {
    const NumberedHost first = numbered(names.front());
    const auto differs = [&](const std::string& name) {
      return first.digits.empty() || numbered(name).digits.empty() || numbered(name).stem != first.stem;
    };
    const auto count =
        static_cast<std::size_t>(std::find_if(names.begin() + 1, names.end(), differs) - names.begin());
    groups.push_back(count == 1 ? names.front()
                                : fmt::format("{}[{}]", first.stem, number_ranges(names.first(count))));
    names = names.subspan(count);
  }
  return fmt::format("{}", fmt::join(groups, ","));
}

ArrayRange parse_array(std::string_view text) {
  ArrayRange array;
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (const std::size_t percent = text.find('%'); percent != std::string_view::npos) {
    if (text.substr(percent + 1) != "0") array.max_running = parse_count(text.substr(percent + 1));
    text = text.substr(0, percent);
  }
  for (const std::string_view part : split(text, ",[]")) {
    const std::size_t colon = part.find(':');
    const auto [first, last] = parse_bounds(part.substr(0, colon));
    const int step = colon == std::string_view::npos ? 1 : parse_count(part.substr(colon + 1));
    if (std::ssize(array.indices) + (last - first) / step >= model::max_tasks)
      throw InputError(fmt::format("it has more than {} indices", model::max_tasks));
    for (int index = first; index <= last; index += step) array.indices.push_back(index);
  }
  if (array.indices.empty()) throw InputError("it has no indices");
  std::ranges::sort(array.indices);
  array.indices.erase(std::unique(array.indices.begin(), array.indices.end()), array.indices.end());
  return array;
}

int array_step(std::span<const int> indices) {
  if (indices.size() < 2) return 1;
  const int step = indices[1] - indices[0];
  const auto uneven = [step](int a, int b) { return b - a != step; };
  return std::adjacent_find(indices.begin(), indices.end(), uneven) == indices.end() ? step : 1;
}

std::string array_text(const ArrayRange& array) {
  const std::vector<int>& indices = array.indices;
  const std::string limit = array.max_running > 0 ? fmt::format("%{}", array.max_running) : "";
  if (const int step = array_step(indices); step > 1 && indices.size() > 2)
    return fmt::format("{}-{}:{}{}", indices.front(), indices.back(), step, limit);
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(indices[first])
                                   : fmt::format("{}-{}", indices[first], indices[last]));
  }
  return fmt::format("{}{}", fmt::join(ranges, ","), limit);
}

std::vector<int> spread_tasks(int tasks, int nodes) {
  std::vector<int> shares(nodes, tasks / nodes);
  std::fill_n(shares.begin(), tasks % nodes, tasks / nodes + 1);
  return shares;
}

std::string compress_counts(std::span<const int> counts) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, end = 0; first < counts.size(); first = end) {
    while (end < counts.size() && counts[end] == counts[first]) ++end;
    runs.push_back(end - first == 1 ? std::to_string(counts[first])
                                    : fmt::format("{}(x{})", counts[first], end - first));
  }
  return fmt::format("{}", fmt::join(runs, ","));
}

}  // namespace blomers::slurm
