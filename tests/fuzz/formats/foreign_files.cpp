// Any text is imported or refused cleanly, and a job that is imported survives being stored.
#include <cstdint>
#include <cstdlib>

#include "core/encoding.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "planner/import/htcondor/htcondor.hpp"
#include "planner/import/import.hpp"
#include "planner/model/variables/task_source.hpp"

namespace {

using namespace blomers;

/// Every file has the same text, but for those whose names start with "gone".
foreign::ImportContext context_with(const std::string& text) {
  return {.read =
              [text](const std::string& path) {
                return path.starts_with("gone") ? std::nullopt : std::optional(text);
              },
          .find = [](const std::string& pattern, const auto&) { return std::vector{pattern}; },
          .variable = [](const std::string& name) { return name; },
          .environment =
              [] {
                return std::vector<model::Variable>{{"PATH", "/bin"}};
              },
          .will_run = true};
}

void check_stored(const model::Job& job) try {
  if (formats::job_from_json(formats::job_to_json(job)) != job) std::abort();
} catch (const InputError&) {
  std::abort();
}

/// Reads the first task that has a source again, as if its files had changed.
void check_reread(const model::Job& job, const std::string& text) {
  for (const model::Task& task : job.tasks) {
    for (const auto& [name, value] : task.execution.environment) {
      if (name != model::source_variable) continue;
      foreign::Notes notes;
      foreign::ImportContext context = context_with(text);
      context.run = [](const std::string& command, const auto&) { return command; };
      if (const auto node = foreign::reread_node(value, context, {}, notes)) check_stored(node->job);
      return;
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  // What follows a form feed is the text of every file that the first part names.
  const std::string text = decode_text({reinterpret_cast<const char*>(data), size}, "f");
  const std::size_t feed = text.find('\f');
  const std::string other = feed == std::string::npos ? "executable = x\nqueue 2" : text.substr(feed + 1);
  const foreign::Import read = foreign::read_job_file(text.substr(0, feed), "f", {}, context_with(other));
  for (const model::Job& job : read.jobs) {
    check_stored(job);
    check_reread(job, "changed = yes\n" + other);
  }
  return 0;
} catch (const InputError&) {
  return 0;
}
