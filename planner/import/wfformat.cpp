// WfCommons' WfFormat. Up to 1.4 a task is one object; later versions separate its specification from its
// execution.
#include <fmt/core.h>

#include "core/text.hpp"
#include "planner/import/readers.hpp"
#include "planner/import/workflow/shell_text.hpp"
#include "planner/import/workflow/workflow.hpp"

namespace blomers::foreign {
namespace {

constexpr std::string_view task_members =
    "name id parents children files inputFiles outputFiles command arguments runtime runtimeInSeconds cores "
    "coreCount memory memoryInBytes priority "
    // These describe the recorded run, and ask nothing of a new one.
    "type category machine machines avgCPU bytesRead bytesWritten readBytes writtenBytes energy energyInKWh "
    "avgPower avgPowerInW executedAt startedAt launchDir";

class WfFormatReader {
 public:
  explicit WfFormatReader(const Tree& tree)
      : tree_(tree), workflow_(value(tree.root(), {"name"}), tree.where(tree.root()).file, tree.notes()) {}

  model::Job read() && {
    check_version();
    const Element& whole = *child(tree_.root(), "workflow");
    const Element* const specification = child(whole, "specification");
    if (specification) index_parts(*specification, child(whole, "execution"));
    std::vector<const Element*> tasks = children(specification ? *specification : whole, "tasks");
    if (tasks.empty()) tasks = children(whole, "jobs");
    for (const Element* task : tasks)
      add_task(*task, specification ? value(*task, {"id", "name"}) : value(*task, {"name", "id"}));
    for (int number = 0; number < std::ssize(tasks); ++number) {
      const Location where = tree_.where(*tasks[number]);
      for (const std::string_view name : values(*tasks[number], "parents"))
        workflow_.link(workflow_.find(name, where), number);
      for (const std::string_view name : values(*tasks[number], "children"))
        workflow_.link(number, workflow_.find(name, where));
    }
    for (const auto& [id, run] : runs_) workflow_.find(id, tree_.where(*run));
    return std::move(workflow_).finish();
  }

 private:
  void check_version() const {
    const std::string_view version = value(tree_.root(), {"schemaVersion"});
    if (version.empty() || (version.size() == 3 && version >= "1.0" && version <= "1.6")) return;
    throw InputError(
        tree_.where(tree_.root()),
        fmt::format("WfFormat {} is not supported: this release reads up to 1.6", in_quotes(version)));
  }

  void index_parts(const Element& specification, const Element* execution) {
    tree_.note_unknown(specification, "tasks files metrics");
    for (const Element* file : children(specification, "files"))
      sizes_.emplace(value(*file, {"id"}), size_of(*file));
    if (!execution) return;
    for (const Element* run : children(*execution, "tasks")) runs_.emplace(value(*run, {"id"}), run);
  }

  /// Before 1.4 the schema says that "size" is in KB, but the published files hold bytes.
  Bytes size_of(const Element& file) const {
    return whole_bytes(
        tree_.amount(file, "size", value(file, {"sizeInBytes", "size"}), most_bytes).value_or(0));
  }

  void add_task(const Element& element, std::string_view name) {
    const auto recorded = runs_.find(name);
    const Element& run = recorded == runs_.end() ? element : *recorded->second;
    tree_.note_unknown(element, task_members);
    if (&run != &element) tree_.note_unknown(run, task_members);
    model::Task task{.name = std::string(name), .command = command_of(run)};
    task.cores = whole_count(
        tree_.amount(run, "core count", value(run, {"coreCount", "cores"}), most_cores).value_or(1));
    const double kilobytes = tree_.amount(run, "memory", value(run, {"memory"}), most_bytes).value_or(0);
    task.memory = whole_bytes(
        tree_.amount(run, "memory", value(run, {"memoryInBytes"}), most_bytes).value_or(kilobytes * 1000));
    add_files(element, task.execution);
    const auto seconds =
        tree_.amount(run, "run time", value(run, {"runtimeInSeconds", "runtime"}), most_seconds);
    workflow_.add(std::move(task), std::optional<Seconds>(seconds), tree_.where(element),
                  parse_number<double>(value(run, {"priority"})).value_or(0));
  }

  void add_files(const Element& task, model::Execution& execution) const {
    for (const Element* file : children(task, "files")) {
      const std::string link = to_lower(value(*file, {"link"}));
      if (link != "input" && link != "output")
        throw InputError(tree_.where(*file), "a file's link must be input or output, not " + in_quotes(link));
      (link == "input" ? execution.reads : execution.writes)
          .push_back({std::string(value(*file, {"name", "id"})), size_of(*file)});
    }
    const auto listed = [&](std::string_view id) {
      const auto found = sizes_.find(trim(id));
      if (found == sizes_.end())
        tree_.notes().add(tree_.where(task), "a file that is not in the list of files counts as empty");
      return model::File{std::string(id), found == sizes_.end() ? Bytes{} : found->second};
    };
    for (const std::string_view id : values(task, "inputFiles")) execution.reads.push_back(listed(id));
    for (const std::string_view id : values(task, "outputFiles")) execution.writes.push_back(listed(id));
  }

  /// Nextflow records a whole script as the program, and gives no arguments.
  static std::string command_of(const Element& run) {
    const Element* const command = child(run, "command");
    if (!command) return {};
    Invocation call{std::string(value(*command, {"program"}))};
    for (const std::string_view argument : values(*command, "arguments"))
      call.arguments.emplace_back(argument);
    return call.arguments.empty() || call.program.empty() ? call.program : command_text(call);
  }

  const Tree& tree_;
  Workflow workflow_;
  std::unordered_map<std::string_view, Bytes> sizes_;
  std::unordered_map<std::string_view, const Element*> runs_;
};

}  // namespace

model::Job read_wfformat(const Tree& tree) {
  return WfFormatReader(tree).read();
}

}  // namespace blomers::foreign
