// Pegasus' abstract workflows in XML (DAX), versions 2 and 3.
#include <utility>

#include "core/text.hpp"
#include "planner/import/readers.hpp"
#include "planner/import/workflow/shell_text.hpp"
#include "planner/import/workflow/workflow.hpp"

namespace blomers::foreign {
namespace {

std::string dax_file_name(const Element* element) {
  return element ? std::string(value(*element, {"name", "file"})) : "";
}

/// The words of an <argument>, whose text has files' names within it, and may have quotes.
std::vector<std::string> dax_arguments(const Element& argument) {
  std::vector<std::string> words;
  char quote = 0;
  bool in_word = false;
  const auto add_text = [&](std::string_view text) {
    for (const char letter : text) {
      const bool parts = quote == 0 && trim({&letter, 1}).empty();
      if (!parts && !in_word) words.emplace_back();
      in_word = !parts;
      if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
        quote = quote == 0 ? letter : '\0';
      } else if (in_word) {
        words.back() += letter;
      }
    }
  };
  std::size_t taken = 0;
  for (const Element& file : argument.children) {
    // The XML reader drops the space between two elements.
    add_text(file.place_in_text == taken ? " " : argument.text.substr(taken, file.place_in_text - taken));
    if (!std::exchange(in_word, true)) words.emplace_back();
    words.back() += dax_file_name(&file);
    taken = file.place_in_text;
  }
  add_text(argument.text.substr(taken));
  return words;
}

struct DaxJob {
  model::Task task;
  std::optional<Seconds> estimate;
  double priority = 0;
};

class DaxReader {
 public:
  explicit DaxReader(const Tree& tree)
      : tree_(tree), workflow_(value(tree.root(), {"name"}), tree.where(tree.root()).file, tree.notes()) {}

  model::Job read() && {
    const Element& root = tree_.root();
    if (parse_number<int>(value(root, {"version"}).substr(0, 1)).value_or(0) > 3)
      throw InputError(tree_.where(root), "this version of DAX is not supported: this release reads 2 and 3");
    tree_.note_unknown(root,
                       "version name count index jobCount fileCount childCount job dax dag child executable "
                       "filename metadata");
    for (const Element* executable : children(root, "executable"))
      executables_.emplace(value(*executable, {"name"}), executable);
    for (const Element& element : root.children) {
      if (is_called(element, "job") || is_called(element, "dax") || is_called(element, "dag"))
        add_job(element);
    }
    for (const Element* waiting : children(root, "child")) {
      const int number = workflow_.find(value(*waiting, {"ref"}), tree_.where(*waiting));
      tree_.note_unknown(*waiting, "ref parent");
      for (const Element* parent : children(*waiting, "parent"))
        workflow_.link(workflow_.find(value(*parent, {"ref"}), tree_.where(*parent)), number);
    }
    return std::move(workflow_).finish();
  }

 private:
  void add_job(const Element& element) {
    tree_.note_unknown(
        element,
        "id name file namespace version node-label level dv-name dv-namespace dv-version runtime cores "
        "argument profile metadata uses stdin stdout stderr");
    DaxJob job{{.name = std::string(value(element, {"id"}))}};
    job.estimate =
        std::optional<Seconds>(tree_.amount(element, "run time", value(element, {"runtime"}), most_seconds));
    job.task.cores =
        whole_count(tree_.amount(element, "core count", value(element, {"cores"}), most_cores).value_or(1));
    if (is_called(element, "job")) {
      add_command(element, job);
    } else {
      tree_.notes().add(tree_.where(element),
                        "a sub-workflow is not opened: it is planned as one task, which runs nothing");
    }
    for (const Element* profile : children(element, "profile")) apply_profile(*profile, job);
    for (const Element* use : children(element, "uses")) add_file(*use, job.task.execution);
    workflow_.add(std::move(job.task), job.estimate, tree_.where(element), job.priority);
  }

  void add_command(const Element& element, DaxJob& job) const {
    Invocation call{std::string(value(element, {"name"})),
                    {},
                    dax_file_name(child(element, "stdin")),
                    dax_file_name(child(element, "stdout")),
                    dax_file_name(child(element, "stderr"))};
    if (const Element* const argument = child(element, "argument")) call.arguments = dax_arguments(*argument);
    if (const auto known = executables_.find(call.program); known != executables_.end()) {
      for (const Element* profile : children(*known->second, "profile")) apply_profile(*profile, job);
      if (const Element* const place = child(*known->second, "pfn")) {
        const std::string_view url = value(*place, {"url"});
        if (url.starts_with("file://") || url.starts_with('/')) {
          call.program = url.substr(url.starts_with('/') ? 0 : 7);
        } else {
          tree_.notes().add(tree_.where(*place),
                            "an executable is not fetched from a URL: it is looked for in PATH");
        }
      }
    }
    if (!call.program.empty()) job.task.command = command_text(call);
  }

  void apply_profile(const Element& profile, DaxJob& job) const {
    const std::string space = to_lower(value(profile, {"namespace"}));
    const std::string key = space + "::" + to_lower(value(profile, {"key"}));
    const std::string_view text = trim(profile.text);
    const auto number = [&](double most) { return tree_.amount(profile, "profile", text, most).value_or(0); };
    if (space == "env")
      return set_variable(job.task, value(profile, {"key"}), text, tree_.where(profile), tree_.notes());
    const bool numeric = parse_number<double>(text).has_value();
    if (numeric && (key == "pegasus::runtime" || key == "pegasus::job.runtime")) {
      job.estimate = Seconds{number(most_seconds)};
    } else if (numeric && key == "globus::maxwalltime") {
      job.task.execution.time_limit = Seconds{60 * number(most_seconds / 60)};
    } else if (numeric && (key == "pegasus::cores" || key == "condor::request_cpus")) {
      job.task.cores = whole_count(number(most_cores));
    } else if (numeric &&
               (key == "pegasus::memory" || key == "condor::request_memory" || key == "globus::maxmemory")) {
      job.task.memory = whole_bytes(number(most_bytes) * 0x1p20);
    } else if (numeric && key == "dagman::retry") {
      job.task.execution.retries = static_cast<int>(number(most_retries));
    } else if (numeric && (key == "dagman::priority" || key == "condor::priority")) {
      job.priority = *parse_number<double>(text);
    } else {
      tree_.notes().ignore(tree_.where(profile), "profile " + key);
    }
  }

  void add_file(const Element& use, model::Execution& execution) const {
    const std::string link = to_lower(value(use, {"link"}));
    const model::File file{
        dax_file_name(&use),
        whole_bytes(tree_.amount(use, "size", value(use, {"size"}), most_bytes).value_or(0))};
    if (link == "input" || link == "inout") execution.reads.push_back(file);
    if (link == "output" || link == "inout") execution.writes.push_back(file);
    if (link != "input" && link != "output" && link != "inout")
      tree_.notes().ignore(tree_.where(use), "uses with link=" + link);
  }

  const Tree& tree_;
  Workflow workflow_;
  std::unordered_map<std::string_view, const Element*> executables_;
};

}  // namespace

model::Job read_dax(const Tree& tree) {
  return DaxReader(tree).read();
}

}  // namespace blomers::foreign
