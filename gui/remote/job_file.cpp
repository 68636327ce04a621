#include "gui/remote/job_file.hpp"

#include <QFile>

#include "core/file.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "gui/model/format.hpp"
#include "planner/import/import.hpp"

namespace blomers::gui {

JobFile read_job_file(const QString& path, Timestamp now) {
  constexpr Bytes largest = mebibytes(24);  // once it is escaped, it must fit one message
  const std::filesystem::path file = std::filesystem::absolute(QFile::encodeName(path).toStdString());
  const std::string text = read_text_file(file, largest);
  // A window's own current folder means nothing to its user.
  foreign::ImportContext context = foreign::process_context(file.parent_path());
  context.will_run = true;
  const foreign::Import read = foreign::read_job_file(text, file.filename(), now, context);
  Json params{{"file", file.filename()}};
  if (read.self_contained) {
    params["text"] = text;
  } else {
    for (const model::Job& job : read.jobs) params["jobs"].push_back(formats::job_to_json(job));
  }
  return {std::make_shared<const Json>(std::move(params)), file.parent_path(), random_token(),
          to_qt_list(read.notes)};
}

}  // namespace blomers::gui
