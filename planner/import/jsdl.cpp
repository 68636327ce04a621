// JSDL 1.0 (GFD.136), with its POSIX, HPC Profile and SPMD applications. A document is one task.
#include <fmt/core.h>

#include "core/process/shell_words.hpp"
#include "core/text.hpp"
#include "planner/formats/fields.hpp"
#include "planner/import/readers.hpp"
#include "planner/import/workflow/shell_text.hpp"
#include "planner/import/workflow/workflow.hpp"

namespace blomers::foreign {
namespace {

/// The path in a file: URI, or in one with no scheme.
std::optional<std::string> local_path(std::string_view uri) {
  if (uri.find(':') == std::string_view::npos) return std::string(uri);
  for (const std::string_view scheme : {"file://localhost/", "file:///", "file:/"}) {
    if (!uri.starts_with(scheme) || uri.substr(scheme.size()).starts_with('/')) continue;
    std::string path;
    for (std::size_t at = scheme.size() - 1; at < uri.size(); ++at) {
      unsigned char code = 0;
      const char* const digits = uri.data() + at + 1;
      const bool escaped = uri[at] == '%' && at + 2 < uri.size() &&
                           std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2 && code != 0;
      path += escaped ? static_cast<char>(code) : uri[at];
      if (escaped) at += 2;
    }
    return path;
  }
  return std::nullopt;
}

class JsdlReader {
 public:
  explicit JsdlReader(const Tree& tree) : tree_(tree) {}

  model::Job read() && {
    const Element* const description = child(tree_.root(), "JobDescription");
    if (!description) throw InputError(tree_.where(tree_.root()), "the JobDescription is missing");
    tree_.note_unknown(tree_.root(), "id JobDescription");
    tree_.note_unknown(*description, "JobIdentification Application Resources DataStaging");
    const Element* const identity = child(*description, "JobIdentification");
    if (identity) tree_.note_unknown(*identity, "JobName Description JobAnnotation");
    Workflow workflow(identity ? child_text(*identity, "JobName") : "", tree_.where(*description).file,
                      tree_.notes());
    if (const Element* const resources = child(*description, "Resources")) read_resources(*resources);
    if (const Element* const application = child(*description, "Application")) read_application(*application);
    if (task_.command.empty())
      tree_.notes().add(tree_.where(*description), "it names no program, so its task runs nothing");
    for (const Element* staging : children(*description, "DataStaging")) read_staging(*staging);
    if (!task_.execution.post.empty())
      task_.execution.post = "status=$BLOMERS_EXIT\n" + task_.execution.post + "exit \"$status\"";
    workflow.add(task_, estimate_ ? estimate_ : task_.execution.time_limit, tree_.where(*description));
    return std::move(workflow).finish();
  }

 private:
  /// A range's exact value, or else its lower bound, or else its upper; or a plain number.
  std::optional<double> amount(const Element& parent, std::string_view name, double most) const {
    const Element* const element = child(parent, name);
    if (!element) return std::nullopt;
    const Element* const range = child(*element, "Range");
    std::string_view text = trim(element->text);
    for (const std::string_view bound :
         {"Exact", "LowerBoundedRange", "LowerBound", "UpperBoundedRange", "UpperBound"}) {
      if (text.empty()) text = child_text(range ? *range : *element, bound);
    }
    if (text.empty()) tree_.notes().ignore(tree_.where(*element), name);
    return tree_.amount(*element, name, text, most);
  }

  void read_resources(const Element& resources) {
    tree_.note_unknown(
        resources,
        "CandidateHosts TotalResourceCount IndividualCPUCount TotalCPUCount IndividualPhysicalMemory "
        "TotalPhysicalMemory IndividualDiskSpace TotalDiskSpace IndividualCPUTime TotalCPUTime");
    const auto cores = amount(resources, "IndividualCPUCount", most_cores);
    const double all_cores = amount(resources, "TotalCPUCount", most_nodes).value_or(1);
    task_.nodes = whole_count(amount(resources, "TotalResourceCount", most_nodes)
                                  .value_or(cores ? all_cores / whole_count(*cores) : 1));
    task_.cores = whole_count(cores.value_or(all_cores / task_.nodes));
    const auto each = [&](const std::string& name, double most, double parts) -> std::optional<double> {
      if (const auto individual = amount(resources, "Individual" + name, most)) return individual;
      const auto total = amount(resources, "Total" + name, most);
      return total ? std::optional(*total / parts) : std::nullopt;
    };
    task_.memory = whole_bytes(each("PhysicalMemory", most_bytes, task_.nodes).value_or(0));
    task_.disk = whole_bytes(each("DiskSpace", most_bytes, task_.nodes).value_or(0));
    estimate_ =
        std::optional<Seconds>(each("CPUTime", most_seconds, static_cast<double>(task_.nodes) * task_.cores));
    const Element* const hosts = child(resources, "CandidateHosts");
    if (!hosts) return;
    model::Requirement need{model::Requirement::Kind::node};
    for (const Element* host : children(*hosts, "HostName"))
      need.names.push_back(parse_at(tree_.where(*host), "HostName", trim(host->text), formats::parse_name));
    if (!need.names.empty()) task_.needs.push_back(std::move(need));
  }

  void read_application(const Element& application) {
    tree_.note_unknown(
        application,
        "ApplicationName ApplicationVersion Description POSIXApplication HPCProfileApplication "
        "SPMDApplication");
    Invocation call;
    for (const std::string_view kind : {"POSIXApplication", "HPCProfileApplication", "SPMDApplication"}) {
      if (const Element* const process = child(application, kind)) call = read_process(*process);
    }
    if (const std::string_view name = child_text(application, "ApplicationName");
        call.program.empty() && !name.empty()) {
      call.program = to_lower(name);
      tree_.notes().add(
          tree_.where(application),
          fmt::format("there is no Executable, so the application {} is run as {}, in any version",
                      in_quotes(name), in_quotes(call.program)));
    }
    if (!call.program.empty()) task_.command = command_text(call);
  }

  Invocation read_process(const Element& process) {
    tree_.note_unknown(
        process,
        "name Executable Argument Input Output Error WorkingDirectory Environment WallTimeLimit MemoryLimit");
    for (const Element& part : process.children) tree_.note_unknown(part, "name");
    const auto text = [&](std::string_view name) { return std::string(child_text(process, name)); };
    Invocation call{text("Executable"), {}, text("Input"), text("Output"), text("Error")};
    for (const Element* argument : children(process, "Argument")) call.arguments.emplace_back(argument->text);
    for (const Element* variable : children(process, "Environment"))
      set_variable(task_, value(*variable, {"name"}), variable->text, tree_.where(*variable), tree_.notes());
    task_.execution.directory = text("WorkingDirectory");
    task_.execution.time_limit = std::optional<Seconds>(amount(process, "WallTimeLimit", most_seconds));
    if (const auto limit = amount(process, "MemoryLimit", most_bytes))
      task_.execution.memory_limit = whole_bytes(*limit);
    return call;
  }

  /// Shell text that copies the file in or out; empty, with a note, if the URI is of a kind that we cannot
  /// reach.
  std::string copy_text(const Element& end, const std::string& file, const std::string& creation) const {
    const std::string_view uri = child_text(end, "URI");
    const bool inward = is_called(end, "Source");
    const std::optional<std::string> path = local_path(uri);
    const bool fetched =
        inward && (uri.starts_with("http://") || uri.starts_with("https://") || uri.starts_with("ftp://"));
    if (uri.empty() || (!path && !fetched)) {
      tree_.notes().ignore(tree_.where(end), fmt::format("DataStaging {} {}", inward ? "from" : "to", uri));
      return {};
    }
    const std::string far = quoted_word(path.value_or(std::string(uri)));
    const std::string& from = inward ? far : file;
    const std::string& to = inward ? file : far;
    const std::string copy = creation == "append"
                                 ? fmt::format("{} -- {} >>{}", fetched ? "curl -fsSL" : "cat", from, to)
                             : fetched ? fmt::format("curl -fsSL -o {} -- {}", to, from)
                                       : fmt::format("cp -RLT -- {} {}", from, to);
    return fmt::format("{}{{ mkdir -p -- \"$(dirname -- {})\" && {}; }} || {}\n",
                       creation == "dontoverwrite" ? fmt::format("[ -e {} ] || ", to) : "", to, copy,
                       inward ? "exit" : "status=1");
  }

  void read_staging(const Element& staging) {
    tree_.note_unknown(staging, "name FileName CreationFlag DeleteOnTermination Source Target");
    const std::string name =
        parse_at(tree_.where(staging), "FileName", child_text(staging, "FileName"), formats::parse_name);
    const std::string file = quoted_word(name);
    const std::string creation = to_lower(child_text(staging, "CreationFlag"));
    model::Execution& execution = task_.execution;
    if (const Element* const source = child(staging, "Source")) {
      execution.pre += copy_text(*source, file, creation);
      execution.reads.push_back({name});
    }
    bool kept = false;
    if (const Element* const target = child(staging, "Target")) {
      const std::string copy = copy_text(*target, file, creation);
      kept = copy.empty();
      execution.post += copy;
      execution.writes.push_back({name});
    }
    // The only copy of a result is never deleted.
    const std::string_view deleted = child_text(staging, "DeleteOnTermination");
    if (!kept && (deleted == "true" || deleted == "1"))
      execution.post += fmt::format("[ \"$status\" != 0 ] || rm -f -- {}\n", file);
  }

  const Tree& tree_;
  model::Task task_{.name = "main"};
  std::optional<Seconds> estimate_;
};

}  // namespace

model::Job read_jsdl(const Tree& tree) {
  return JsdlReader(tree).read();
}

}  // namespace blomers::foreign
