#include "cli/output/plan_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/output/gantt.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/plans/plan_exports.hpp"
#include "planner/formats/plans/plan_json.hpp"

namespace blomers::cli {
namespace {

std::string plan_json_line(const model::PlanRecord& plan) {
  return formats::plan_json_text(plan) + "\n";
}

/// Null if there is no such format.
PlanOutput::Writer plan_writer(std::string_view format) {
  const std::string name = to_lower(format);
  if (name == "csv") return formats::plan_csv;
  if (name == "xml") return formats::plan_xml;
  if (name == "svg") return formats::plan_svg;
  return name == "json" ? plan_json_line : nullptr;
}

PlanOutput::Writer writer_for_file(const std::filesystem::path& file) {
  const std::string extension = file.extension();
  const PlanOutput::Writer writer = extension.empty() ? nullptr : plan_writer(extension.substr(1));
  if (!writer) throw InputError({file}, "a file to export to must end in .csv, .xml, .svg or .json");
  return writer;
}

/// Drawn for a terminal if `writer` is null. Only JSON has the IDs that tell jobs of one name apart.
std::string text_of(const model::PlanRecord& plan, PlanOutput::Writer writer) {
  const auto write = [writer](const model::PlanRecord& shown) {
    return writer ? writer(shown) : draw_plan(shown);
  };
  const bool has_ids =
      std::ranges::any_of(plan.jobs, [](const model::PlannedJob& job) { return job.id != 0; });
  if (writer == plan_json_line || !has_ids) return write(plan);
  model::PlanRecord labelled = plan;
  model::label_namesakes(labelled);
  return write(labelled);
}

}  // namespace

void PlanOutput::declare(const Command& command) {
  command
      .option(
          "--as", "FORMAT",
          [this](const std::string& format) {
            printer_ = plan_writer(format);
            if (!printer_) throw InputError(in_quotes(format) + " is not one of csv, xml, svg and json");
          },
          "Print the plan as csv, xml, svg or json")
      .option("--export", "FILE", files_, "Also write the plan to this .csv, .xml, .svg or .json file");
}

void PlanOutput::check(const Session& session, const std::vector<std::string>& inputs) const {
  if (session.json() && printer_ && printer_ != plan_json_line)
    throw InputError("--json and --as ask for different formats");
  for (const std::filesystem::path file : files_) {
    writer_for_file(file);
    std::error_code ignored;
    if (file.has_parent_path() && !is_directory(file.parent_path(), ignored))
      throw InputError({file}, "its folder does not exist");
    for (const std::string& input : inputs) {
      if (std::filesystem::equivalent(file, input, ignored))
        throw InputError({file}, "the export would overwrite this input file");
    }
  }
}

Json PlanOutput::hints(const Session& session) const {
  const bool only_draws = !printer_ && files_.empty() && !session.json();
  return only_draws ? Json{{"coarse", true}} : Json::object();
}

void PlanOutput::save(const model::PlanRecord& plan) const {
  for (const std::string& file : files_) replace_file(file, text_of(plan, writer_for_file(file)));
}

void PlanOutput::deliver(const model::PlanRecord& plan, const Session& session, const Json* json) const {
  save(plan);
  if (json && session.print_if_json(*json)) return;
  const Writer writer = session.json() ? plan_json_line : printer_;
  fmt::print("{}", text_of(plan, writer));
}

Seconds PlanOutput::likely_time(std::size_t tasks) const {
  constexpr Seconds per_file{0.01};  // it is flushed to the disk
  const auto writing = [&](Writer writer) {
    return Seconds{writer == formats::plan_svg ? 4e-6 : 1e-6} * static_cast<double>(tasks);
  };
  Seconds time = writing(printer_);
  for (const std::string& file : files_) time += writing(writer_for_file(file)) + per_file;
  return time;
}

}  // namespace blomers::cli
