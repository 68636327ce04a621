#include "planner/slurm/identity.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "planner/slurm/ranges.hpp"

namespace blomers::slurm {
namespace {

JobReference parse_job_reference(std::string_view text) {
  JobReference reference;
  const std::string_view job = text.substr(0, text.find('.'));
  if (job.size() < text.size()) reference.step = text.substr(job.size() + 1);
  const std::string_view id = job.substr(0, job.find('_'));
  reference.id = parse_number<model::JobId>(id).value_or(0);
  if (reference.id < 1) throw InputError("Invalid job id: " + printable(text));
  if (id.size() == job.size() || job.ends_with("_*")) return reference;
  try {
    reference.indices = parse_array(job.substr(id.size() + 1)).indices;
  } catch (const InputError&) {
    throw InputError("Invalid job id: " + printable(text));
  }
  return reference;
}

std::optional<std::string> pattern_value(char letter, int width, const PatternValues& values) {
  constexpr std::int64_t no_index = 4'294'967'294;
  const auto padded = [width](std::int64_t number) { return fmt::format("{:0{}}", number, width); };
  switch (letter) {
    case '%':
      return "%";
    case 'A':
      return padded(values.array_id);
    case 'a':
      return padded(values.index ? *values.index : no_index);
    case 'j':
      return padded(values.id);
    case 'J':
      return padded(values.id) + (values.step ? fmt::format(".{}", *values.step) : "");
    case 'N':
      return values.node.substr(0, values.node.find('.'));
    case 'n':
      return padded(values.node_number);
    case 's':
      return values.step ? padded(*values.step) : "batch";
    case 't':
      return padded(values.task);
    case 'u':
      return values.user;
    case 'x':
      return values.name;
    default:
      return std::nullopt;
  }
}

}  // namespace

void set_label(model::Job& job, std::string_view name, const std::string& value) {
  if (!value.empty()) job.labels[fmt::format("slurm.{}", name)] = value;
}

std::string label_of(const model::Job& job, std::string_view name, std::string_view otherwise) {
  const auto found = job.labels.find(fmt::format("slurm.{}", name));
  return found != job.labels.end() ? found->second : std::string(otherwise);
}

bool is_batch_job(const model::Job& job) {
  return job.labels.contains("slurm.ntasks") && job.tasks.size() == 1;
}

bool is_array(const model::Job& job) {
  return is_batch_job(job) && job.tasks.front().count;
}

int extra_ids(const model::Job& job) {
  return is_array(job) ? model::copy_count(job.tasks.front()) - 1 : 0;
}

model::JobId element_id(model::JobId array, int position, int count) {
  return array + (position + 1) % count;
}

std::string element_task(std::optional<int> index) {
  return index ? fmt::format("{}[{}]", batch_task, *index) : std::string(batch_task);
}

std::string allocation_tag(std::string_view folder, std::optional<int> index) {
  return fmt::format("{}-{}", folder, index.value_or(0));
}

std::vector<JobReference> parse_job_references(std::string_view list) {
  std::vector<JobReference> references;
  bool in_brackets = false;
  for (std::size_t start = 0, at = 0; at <= list.size(); ++at) {
    if (at < list.size()) {
      if (list[at] == '[' || list[at] == ']') in_brackets = list[at] == '[';
      if (in_brackets || (list[at] != ',' && list[at] != ' ')) continue;
    }
    if (at > start) references.push_back(parse_job_reference(list.substr(start, at - start)));
    start = at + 1;
  }
  return references;
}

std::string expand_pattern(std::string_view pattern, const PatternValues& values) {
  std::string name;
  if (pattern.find('\\') != std::string_view::npos) {
    // A backslash anywhere turns all replacements off.
    name = pattern;
    std::erase(name, '\\');
    return name;
  }
  constexpr int widest = 10;
  while (!pattern.empty()) {
    const std::size_t letter =
        pattern.front() == '%' ? pattern.find_first_not_of("0123456789", 1) : std::string_view::npos;
    std::optional<std::string> value;
    if (letter != std::string_view::npos) {
      const int width = parse_number<int>(pattern.substr(1, letter - 1)).value_or(1);
      value = pattern_value(pattern[letter], std::clamp(width, 1, widest), values);
    }
    name += value ? std::string_view(*value) : pattern.substr(0, 1);
    pattern.remove_prefix(value ? letter + 1 : 1);
  }
  return name;
}

}  // namespace blomers::slurm
