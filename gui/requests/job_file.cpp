#include "gui/requests/job_file.hpp"

#include <QDir>
#include <QFile>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "gui/model/format.hpp"
#include "planner/formats/jobs.hpp"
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

JobFile read_job_form(FormFields fields, Timestamp now) {
  QString& folder = fields["directory"];
  if (folder.startsWith('~')) folder.remove(0, folder.startsWith("~/") ? 2 : 1);
  folder = QDir::cleanPath(QDir::home().absoluteFilePath(folder));
  const std::string text = dump_json(job_from_form(fields, now));
  try {
    const model::Job job = formats::read_jobs(text, "form", now, formats::find_files).front();
    const Json params{{"jobs", Json::array({formats::job_to_json(job)})}, {"allow_namesakes", true}};
    return {std::make_shared<const Json>(params), folder.toStdString(), random_token(),
            QFileInfo(folder).isDir() ? QStringList()
                                      : QStringList{"This machine has no folder " + folder + '.'}};
  } catch (const InputError& error) {
    if (error.where().file != "form") throw;
    throw InputError(error.cause());
  }
}

}  // namespace blomers::gui
