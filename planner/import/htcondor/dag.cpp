#include "planner/import/htcondor/dag.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <climits>

#include "core/text.hpp"
#include "planner/formats/execution_reader.hpp"
#include "planner/import/htcondor/htcondor.hpp"

namespace blomers::foreign {
namespace {

constexpr std::array<std::string_view, 8> declaring_keywords{
    "env", "job", "node", "final", "splice", "subdag", "include", "submit-description"};
constexpr std::array<std::string_view, 8> node_keywords{"script",   "vars",     "retry",        "priority",
                                                        "category", "pre_skip", "abort-dag-on", "done"};
constexpr std::array<std::string_view, 4> graph_keywords{"parent", "weak", "maxjobs", "reject"};
constexpr std::array<std::string_view, 8> ignored_keywords{
    "config",          "dot",          "jobstate_log", "node_status_file",
    "save_point_file", "set_job_attr", "service",      "provisioner"};
constexpr std::array<std::string_view, 4> refused_keywords{"connect", "pin_in", "pin_out", "data"};

bool is_among(std::span<const std::string_view> keywords, std::string_view word) {
  return std::ranges::find(keywords, word) != keywords.end();
}

/// The nodes that a name stands for: itself, or those at the two ends of a splice.
struct Ends {
  std::vector<int> first;
  std::vector<int> last;
  bool nested = false;
};

/// Takes a description that stands in the DAG off the lines that follow, if `opening` starts one.
std::optional<std::span<const Line>> take_inline(std::string_view opening, std::span<const Line>& lines,
                                                 const Location& where) {
  if (opening != "{" && !opening.starts_with("@=")) return std::nullopt;
  const std::string closing = opening == "{" ? "}" : "@" + std::string(opening.substr(2));
  const auto end = std::ranges::find_if(lines, [&](const Line& line) {
    std::string_view text = line.text;
    return take_word(text) == closing;
  });
  if (end == lines.end())
    throw InputError(where, "the submit description has no closing " + in_quotes(closing));
  const std::span<const Line> inside(lines.begin(), end);
  lines = lines.subspan(inside.size() + 1);
  return inside;
}

/// One DAG file and those that it includes, which share their names.
class DagScope {
 public:
  DagScope(Dag& dag, CondorFiles& files, std::string prefix, std::filesystem::path folder, int depth)
      : dag_(dag),
        files_(files),
        prefix_(std::move(prefix)),
        folder_(std::move(folder)),
        depth_(depth),
        begin_(node_count()) {}

  /// A command may come before the node that it names, so nodes are declared first, and linked last.
  Ends read(std::span<const Line> lines, const Location& named) && {
    declare_all(lines, named, depth_);
    for (const bool linking : {false, true}) {
      for (const Line* line : deferred_) {
        std::string_view rest = line->text;
        const std::string keyword = to_lower(take_word(rest));
        if (linking && keyword == "parent") link(rest, line->where);
        if (!linking && keyword != "parent") apply(keyword, rest, line->where);
      }
    }
    for (const int node : own_) {
      DagNode& own = dag_.nodes[node];
      if (const auto found = descriptions_.find(own.submit_file);
          found != descriptions_.end() && !own.is_sub_dag) {
        own.submission.lines = found->second;
        own.submission.is_inline = true;
      }
    }
    return ends();
  }

 private:
  int node_count() const { return static_cast<int>(dag_.nodes.size()); }

  void declare_all(std::span<const Line> lines, const Location& named, int depth) {
    if (depth > CondorFiles::max_depth) throw InputError(named, "files include one another without end");
    while (!lines.empty()) {
      const Line& line = lines.front();
      lines = lines.subspan(1);
      files_.spend(line.text.size() + prefix_.size(), line.where);
      std::string_view rest = line.text;
      const std::string_view written = take_word(rest);
      const std::string keyword = to_lower(written);
      if (keyword == "include") {
        declare_all(files_.open(folder_ / rest, line.where), line.where, depth + 1);
      } else if (keyword == "env") {
        set_environment(rest, line.where);
      } else if (is_among(declaring_keywords, keyword)) {
        declare(keyword, rest, lines, line.where, depth);
      } else if (keyword == "reject") {
        throw InputError(line.where, "REJECT says that this DAG must not run");
      } else if (keyword == "service" || keyword == "provisioner") {
        files_.notes().add(line.where, in_quotes(written) + " nodes are not supported, and do not run");
        name(take_word(rest), {}, line.where);
        take_inline(take_word(rest), lines, line.where);
      } else if (is_among(ignored_keywords, keyword)) {
        files_.notes().ignore(line.where, written);
      } else if (is_among(node_keywords, keyword) || keyword == "parent" || keyword == "maxjobs") {
        deferred_.push_back(&line);
      } else {
        throw InputError(line.where,
                         in_quotes(written) +
                             (is_dag_command(written) ? " is not supported" : " is not a command of DAGMan"));
      }
    }
  }

  /// "GET names" or "SET name=value;name=value".
  void set_environment(std::string_view rest, const Location& where) {
    const std::string action = to_lower(take_word(rest));
    if ((action != "get" && action != "set") || rest.empty())
      throw InputError(where, "write it as ENV GET names, or ENV SET name=value;name=value");
    if (action == "get") return files_.export_variables(std::string(rest));
    for (const std::string_view entry : split(rest, ";")) {
      const std::size_t sign = entry.find('=');
      if (sign == std::string_view::npos) throw InputError(where, in_quotes(entry) + " is not name=value");
      if (trim(entry).starts_with("BLOMERS_"))
        throw InputError(where, "names that start with BLOMERS_ are reserved");
      files_.set_variable(parse_at(where, "ENV", trim(entry.substr(0, sign)), formats::parse_variable_name),
                          parse_at(where, "ENV", entry.substr(sign + 1), formats::parse_shell_text));
    }
  }

  void declare(const std::string& keyword, std::string_view rest, std::span<const Line>& following,
               const Location& where, int depth) {
    if (keyword == "subdag" && !equals_ignoring_case(take_word(rest), "external"))
      throw InputError(where, "SUBDAG must be followed by EXTERNAL");
    const std::string_view own_name = take_word(rest);
    DagNode node{
        prefix_ + std::string(own_name), {.where = where, .folder = folder_}, std::string(take_word(rest))};
    if (node.submit_file.empty())
      throw InputError(where, "a name and a file must follow " + in_quotes(keyword));
    if (const auto inside = take_inline(node.submit_file, following, where)) {
      node.submission.lines = *inside;
      node.submission.is_inline = true;
      std::string_view closing = inside->data()[inside->size()].text;
      take_word(closing);
      read_options(node, closing, where);
    }
    read_options(node, rest, where);
    if (keyword == "submit-description") {
      descriptions_[std::string(own_name)] = node.submission.lines;
    } else if (keyword == "splice") {
      const std::filesystem::path& folder = node.submission.folder;
      name(own_name,
           DagScope(dag_, files_, node.name + "+", folder, depth + 1)
               .read(files_.open(folder / node.submit_file, where), where),
           where);
    } else {
      node.is_sub_dag = keyword == "subdag";
      if (keyword == "final" && final_) throw InputError(where, "a DAG has only one FINAL node");
      if (keyword == "final") final_ = node_count();
      own_.push_back(node_count());
      name(own_name, {{node_count()}, {node_count()}}, where);
      add(std::move(node));
    }
  }

  static void read_options(DagNode& node, std::string_view rest, const Location& where) {
    while (!rest.empty() && !rest.starts_with('#')) {
      const std::string_view option = take_word(rest);
      if (equals_ignoring_case(option, "dir") && !rest.empty()) {
        node.submission.folder /= take_word(rest);
      } else if (equals_ignoring_case(option, "noop")) {
        node.noop = true;
      } else if (equals_ignoring_case(option, "done")) {
        node.done = true;
      } else {
        expect_end(option, where);
      }
    }
  }

  int add(DagNode node) {
    if (node_count() == model::max_tasks)
      throw InputError(node.submission.where,
                       fmt::format("the file passes the limit of {} tasks", model::max_tasks));
    dag_.nodes.push_back(std::move(node));
    return node_count() - 1;
  }

  void name(std::string_view own_name, Ends nodes, const Location& where) {
    if (!names_.emplace(own_name, std::move(nodes)).second)
      throw InputError(where, "the name " + in_quotes(own_name) + " is repeated");
  }

  Ends& find(std::string_view own_name, const Location& where) {
    if (const auto found = names_.find(own_name); found != names_.end()) return found->second;
    std::vector<std::string_view> known;
    known.reserve(names_.size());
    for (const auto& entry : names_) known.emplace_back(entry.first);
    throw InputError(where, "there is no node " + in_quotes(own_name) + did_you_mean(own_name, known));
  }

  /// The nodes that a command is for. A splice's script gets a node of its own, before or after it.
  std::vector<int> targets(std::string_view own_name, const std::string& what, const Location& where) {
    const bool is_script = what == "pre" || what == "post";
    const auto cannot_take = [&](int node) {
      return dag_.nodes[node].is_sub_dag && !is_script && what != "priority" && what != "pre_skip" &&
             what != "done";
    };
    if (equals_ignoring_case(own_name, "all_nodes")) {
      std::vector<int> all = own_;
      std::erase_if(all, [&](int node) { return node == final_ || cannot_take(node); });
      return all;
    }
    Ends& named = find(own_name, where);
    if (named.nested ? !is_script : std::ranges::any_of(named.first, cannot_take)) {
      files_.notes().ignore(where, what + " for a whole sub-DAG");
      return {};
    }
    if (!named.nested) return named.first;
    const int node = add({.name = fmt::format("{}{}+{}", prefix_, own_name, what),
                          .submission = {.where = where, .folder = folder_},
                          .noop = true});
    const std::vector<int> alone{node};
    what == "pre" ? join(alone, named.first, where) : join(named.last, alone, where);
    if (what == "post")
      files_.notes().add(where, "the POST script of a splice runs only if all of it succeeded");
    return (what == "pre" ? named.first : named.last) = alone;
  }

  void apply(const std::string& keyword, std::string_view rest, const Location& where) {
    const auto category = [&](std::string_view own_name) {
      return (own_name.starts_with('+') ? "" : prefix_) + std::string(own_name);
    };
    if (keyword == "script") return add_script(rest, where);
    const std::string_view subject = take_word(rest);
    if (keyword == "maxjobs") {
      dag_.max_jobs[category(subject)] = take_number(rest, "MAXJOBS", 0, INT_MAX, where);
      return expect_end(rest, where);
    }
    for (const int node : targets(subject, keyword, where)) {
      files_.spend(rest.size(), where);
      if (keyword == "category") {
        dag_.nodes[node].category = category(rest);
      } else {
        apply_node_command(dag_.nodes[node], keyword, rest, where, files_.notes());
      }
    }
  }

  void add_script(std::string_view rest, const Location& where) {
    DagScript script = take_script_options(rest, where);
    const std::string kind = to_lower(take_word(rest));
    if (kind == "hold") return files_.notes().ignore(where, "SCRIPT HOLD");
    const std::string_view subject = take_word(rest);
    if ((kind != "pre" && kind != "post") || rest.empty())
      throw InputError(where, "write it as SCRIPT PRE|POST node program [arguments]");
    for (const std::string_view word : split(rest)) script.words.emplace_back(word);
    for (const int node : targets(subject, kind, where)) {
      files_.spend(rest.size(), where);
      (kind == "pre" ? dag_.nodes[node].pre : dag_.nodes[node].post) = script;
    }
  }

  void link(std::string_view rest, const Location& where) {
    const std::vector<std::string_view> words = split(rest);
    const auto middle = std::ranges::find_if(
        words, [](std::string_view word) { return equals_ignoring_case(word, "child"); });
    if (middle == words.begin() || words.end() - middle < 2)
      throw InputError(where, "write it as PARENT nodes CHILD nodes");
    for (auto parent = words.begin(); parent != middle; ++parent) {
      for (auto waiting = middle + 1; waiting != words.end(); ++waiting)
        join(find(*parent, where).last, find(*waiting, where).first, where);
    }
  }

  void join(const std::vector<int>& parents, const std::vector<int>& waiting, const Location& where) {
    for (const int node : waiting) {
      files_.spend(16 * parents.size(), where);
      dag_.nodes[node].parents.insert(dag_.nodes[node].parents.end(), parents.begin(), parents.end());
    }
  }

  Ends ends() {
    std::vector<bool> has_child(node_count() - begin_);
    for (int node = begin_; node < node_count(); ++node) {
      for (const int parent : dag_.nodes[node].parents) has_child[parent - begin_] = true;
      if (final_ && node != final_) dag_.nodes[*final_].after_end_of.push_back(node);
    }
    Ends result{.nested = true};
    for (int node = begin_; node < node_count(); ++node) {
      if (dag_.nodes[node].parents.empty()) result.first.push_back(node);
      if (!has_child[node - begin_]) result.last.push_back(node);
    }
    return result;
  }

  Dag& dag_;
  CondorFiles& files_;
  std::string prefix_;
  std::filesystem::path folder_;
  int depth_;
  int begin_;
  std::map<std::string, Ends, std::less<>> names_;
  std::map<std::string, std::span<const Line>> descriptions_;
  std::vector<int> own_;
  std::optional<int> final_;
  std::vector<const Line*> deferred_;
};

}  // namespace

bool is_dag_command(std::string_view line) {
  const std::string keyword = to_lower(take_word(line));
  return !line.starts_with('=') && !line.starts_with(':') &&
         (is_among(declaring_keywords, keyword) || is_among(node_keywords, keyword) ||
          is_among(graph_keywords, keyword) || is_among(ignored_keywords, keyword) ||
          is_among(refused_keywords, keyword));
}

Dag parse_dag(const Lines& lines, CondorFiles& files, const DagNode* outer) {
  Dag dag;
  DagScope scope(dag, files, outer != nullptr ? outer->name + "+" : "",
                 outer != nullptr ? outer->submission.folder : "", 0);
  Ends ends = std::move(scope).read(lines, {});
  dag.first = std::move(ends.first);
  dag.last = std::move(ends.last);
  // A sub-DAG may be read later, on its own, so its numbers must not depend on those of any other.
  constexpr std::uint64_t spread = 1'000'000'000;
  int cluster = outer != nullptr ? static_cast<int>(hash_of(outer->name) % spread) : 0;
  for (DagNode& node : dag.nodes) {
    node.cluster = ++cluster;
    std::string& names = node.parent_names.emplace();
    for (const int parent : node.parents)
      names.append(names.empty() ? "" : ",").append(dag.nodes[parent].name);
    files.spend(names.size(), node.submission.where);
  }
  return dag;
}

}  // namespace blomers::foreign
