#include "planner/formats/plans/plan_exports.hpp"

#include <fmt/format.h>

#include <iterator>

#include "core/encoding.hpp"
#include "core/text.hpp"
#include "planner/formats/fields.hpp"

namespace blomers::formats {
namespace {

/// Writes one element a line, indented.
class XmlLines {
 public:
  XmlLines& open(std::string_view name) {
    if (childless_) text_ += ">\n";
    text_.append(2 * open_.size(), ' ').append("<").append(name);
    open_.push_back(name);
    childless_ = true;
    return *this;
  }

  /// Left out if it is empty.
  XmlLines& set(std::string_view name, std::string_view value) {
    if (!value.empty()) text_.append(" ").append(name).append("=\"").append(xml_escaped(value)).append("\"");
    return *this;
  }

  XmlLines& set(std::string_view name, std::optional<double> value) {
    if (value) fmt::format_to(std::back_inserter(text_), " {}=\"{}\"", name, *value);
    return *this;
  }

  void close() {
    const std::string_view name = open_.back();
    open_.pop_back();
    if (childless_) {
      text_ += "/>\n";
    } else {
      text_.append(2 * open_.size(), ' ').append("</").append(name).append(">\n");
    }
    childless_ = false;
  }

  void names(std::string_view element, const std::vector<std::string>& values) {
    for (const std::string& value : values) open(element).set("name", value).close();
  }

  std::string text() && { return std::move(text_); }

 private:
  std::string text_ = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  std::vector<std::string_view> open_;
  bool childless_ = false;  ///< the last tag still waits for its ">"
};

void write_xml(XmlLines& out, const model::PlannedJob& job) {
  out.open("job").set("name", job.name).set("user", job.user).set("priority", job.priority);
  out.set("start", job.start).set("end", job.end).set("deadline", job.deadline);
  out.set("lateness", job.lateness).set("unplaced", job.unplaced);
  for (const model::Precedence& precedence : job.precedence) {
    out.open("precedence").set("task", precedence.task).names("after", precedence.after);
    out.close();
  }
  out.close();
}

void write_xml(XmlLines& out, const model::PlacedTask& placed) {
  out.open("placement").set("job", placed.job).set("task", placed.task).set("node", placed.node);
  out.set("start", placed.start).set("end", placed.end).set("cores", placed.cores);
  out.set("running", placed.running ? "true" : "").names("other-node", placed.other_nodes);
  out.close();
}

void write_xml(XmlLines& out, const model::UnplacedTask& unplaced) {
  out.open("unplaced").set("job", unplaced.job).set("task", unplaced.task);
  for (const model::Reason& reason : unplaced.reasons) {
    out.open("reason").set("kind", model::kind_name(reason.kind)).set("text", model::describe(reason));
    out.set("remedy", model::remedy(reason)).set("subject", reason.subject);
    out.set("wanted", reason.wanted).set("found", reason.found);
    if (reason.needed > 0) out.set("needed", reason.needed).set("available", reason.available);
    if (reason.total > 0) out.set("total", reason.total);
    if (reason.node_count > 0) out.set("node-count", reason.node_count);
    out.names("node", reason.nodes);
    out.close();
  }
  out.close();
}

}  // namespace

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::optional<CodePoint> point = first_code_point(text);
    const char32_t code = point ? point->code : 0;
    const std::size_t length = point ? point->length : 1;
    if (code == '&' || code == '<' || code == '>' || code == '"' || code == '\t' || code == '\n' ||
        code == '\r') {
      escaped += fmt::format("&#{};", static_cast<int>(code));
    } else {
      escaped += code < ' ' || code == 0xfffe || code == 0xffff ? "\xef\xbf\xbd" : text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return escaped;
}

std::string plan_csv(const model::PlanRecord& plan) {
  std::string text = "job,task,node,start,end,cores,state,other_nodes,reasons\r\n";
  for (const model::PlacedTask& placed : plan.placements) {
    fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{},{},{},\r\n", csv_field(placed.job),
                   csv_field(placed.task), csv_field(placed.node), placed.start, placed.end, placed.cores,
                   placed.running ? "running" : "planned",
                   csv_field(fmt::to_string(fmt::join(placed.other_nodes, " "))));
  }
  for (const model::UnplacedTask& unplaced : plan.unplaced) {
    std::string reasons;
    for (const model::Reason& reason : unplaced.reasons)
      reasons.append(reasons.empty() ? "" : "; ").append(model::describe(reason));
    fmt::format_to(std::back_inserter(text), "{},{},,,,,unplaced,,{}\r\n", csv_field(unplaced.job),
                   csv_field(unplaced.task), csv_field(reasons));
  }
  return text;
}

std::string plan_xml(const model::PlanRecord& plan) {
  XmlLines out;
  out.open("plan")
      .set("version", format_version)
      .set("makespan", plan.makespan)
      .set("lower-bound", plan.lower_bound);
  out.set("origin", format_timestamp(plan.origin))
      .set("policy", model::policy_name(plan.policy))
      .set("algorithm", plan.algorithm);
  for (const model::PlannedNode& node : plan.nodes) {
    out.open("node")
        .set("name", node.name)
        .set("site", node.site)
        .set("cores", node.cores)
        .set("unavailable", node.unavailable)
        .close();
  }
  for (const model::PlannedJob& job : plan.jobs) write_xml(out, job);
  for (const model::PlacedTask& placed : plan.placements) write_xml(out, placed);
  for (const model::UnplacedTask& unplaced : plan.unplaced) write_xml(out, unplaced);
  out.close();
  return std::move(out).text();
}

}  // namespace blomers::formats
