#include "gui/views/jobs/job_forms.hpp"

#include <QDir>
#include <QFileDialog>
#include <QFontDatabase>
#include <QPointer>
#include <QTimer>
#include <algorithm>
#include <array>

#include "gui/requests/job_changes.hpp"
#include "gui/requests/job_queries.hpp"
#include "gui/views/form_dialog.hpp"

namespace blomers::gui {
namespace {

struct FieldText {
  const char* name;  ///< in a job file
  const char* label;
  const char* placeholder;
  const char* help;
};

constexpr std::array<FieldText, 16> field_texts{{
    {"name", "Name", "after its program", "Any text"},
    {"directory", "Folder", "", "Where the commands start, on each node"},
    {"sweep", "Sweep", "none; or X=1..100; F=*.png; runs.csv",
     "It runs once for each value, which the command finds in $X: X=1..100, X=a b c, X=*.png, or each row of "
     "a "
     "CSV file. Several, separated by semicolons, give every combination. A number alone gives that many "
     "copies, "
     "each with its $BLOMERS_INDEX."},
    {"estimate", "Estimate", "such as 10m", "How long one task should take"},
    {"time-limit", "Time limit", "none", "A task that runs longer is stopped"},
    {"retries", "Retries", "0", "How often a task that fails is run again"},
    {"cores", "Cores", "1", "For each task: a number, or a range such as 2-16"},
    {"memory", "Memory", "such as 4GiB", "For each task"},
    {"memory-limit", "Memory limit", "none", "A task that uses more is stopped"},
    {"disk", "Disk", "none", "Space for each task"},
    {"gpus", "GPUs", "0", "For each task"},
    {"needs", "Needs", "none; or blender>=3.4; location=lyon",
     "Packages, node=n1,n2, location=lyon or resource=licence:2, separated by semicolons"},
    {"start", "Start", "now", "No task starts before: 22:00, +10m, or 2027-01-31 18:00"},
    {"deadline", "Deadline", "such as 08:00", "When it should have ended: 08:00, +6h, or 2027-01-31 18:00"},
    {"priority", "Priority", "0", "A higher one goes first"},
    {"max-running", "At once", "any number", "The most of its tasks that run at once"},
}};

/// A form whose lines are fields of a job file.
class JobFieldsDialog : public FormDialog {
 public:
  JobFieldsDialog(ViewContext& context, const QString& title, const QString& accept_text)
      : FormDialog(context.window(), title, accept_text) {
    setMinimumWidth(fontMetrics().height() * 40);
    connect(&context.session(), &Session::opened, this, &QDialog::reject);
  }

 protected:
  /// Side by side, in columns that line up from row to row.
  QHBoxLayout* add_fields(const QStringList& names) {
    auto* const row = new QHBoxLayout;
    QLabel* first = nullptr;
    for (const QString& name : names) {
      const FieldText& text =
          *std::ranges::find_if(field_texts, [&](const FieldText& each) { return name == each.name; });
      QLineEdit* const field = fields_[name] = make_field(name, text.placeholder);
      field->setClearButtonEnabled(false);
      field->setToolTip(plain_tooltip(text.help));
      auto* const label = new QLabel(text.label);
      label->setBuddy(field);
      if (first == nullptr) {
        first = label;
      } else {
        label->setFixedWidth(
            fontMetrics().horizontalAdvance(names.size() == 3 ? "Time limit__" : "Memory limit__"));
        label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        row->addWidget(label);
      }
      row->addWidget(field, 1);
    }
    form().addRow(first, row);
    return row;
  }

  void add_task_fields() {
    add_fields({"estimate", "time-limit", "retries"});
    add_fields({"cores", "memory", "gpus"});
    add_fields({"needs"});
  }

  /// `fields` with what has been typed into those that the form has.
  FormFields typed(FormFields fields) const {
    for (auto [name, text] : fields.asKeyValueRange()) {
      if (fields_.contains(name)) text = fields_[name]->text();
    }
    return fields;
  }

  void fill(const FormFields& fields) {
    for (const auto& [name, text] : fields.asKeyValueRange()) {
      if (fields_.contains(name)) fields_[name]->setText(text);
    }
  }

  const QMap<QString, QLineEdit*>& fields() const { return fields_; }

 private:
  QMap<QString, QLineEdit*> fields_;
};

class NewJobDialog : public JobFieldsDialog {
 public:
  explicit NewJobDialog(ViewContext& context)
      : JobFieldsDialog(context, "New job", "&Submit"), context_(context) {
    make_layout();
    pause_.setSingleShot(true);
    pause_.setInterval(500);
    connect(&pause_, &QTimer::timeout, this, &NewJobDialog::preview);
    connect(command_, &QPlainTextEdit::textChanged, this, &NewJobDialog::note_edit);
    for (QLineEdit* field : fields()) connect(field, &QLineEdit::textChanged, this, &NewJobDialog::note_edit);
    on_accept([this](const Callback<QString>& reply) { submit(reply); });
    note_edit();
  }

 private:
  void make_layout() {
    command_->setReadOnly(false);
    command_->setUndoRedoEnabled(true);
    command_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    command_->setPlaceholderText("blender -b film.blend -f \"$X\"");
    command_->setFixedHeight(fontMetrics().height() * 4);
    form().addRow("Command", command_);
    QPushButton* const browse = make_button("Choose…");
    browse->setAutoDefault(false);
    add_fields({"directory"})->addWidget(browse);
    fill({{"directory", QDir::homePath()}});
    connect(browse, &QPushButton::clicked, this, [this] {
      const QString folder =
          QFileDialog::getExistingDirectory(this, "The job's folder", fields()["directory"]->text());
      if (!folder.isEmpty()) fill({{"directory", folder}});
    });
    add_fields({"sweep"});
    add_task_fields();
    add_fields({"start", "deadline", "priority"});
    add_fields({"name"});
    end_->setMinimumHeight(fontMetrics().lineSpacing() * 4 + 10);
    form().addRow(end_);
    command_->setFocus();
  }

  FormFields all_typed() const {
    FormFields all{{"command", command_->toPlainText()}};
    for (const auto& [name, field] : fields().asKeyValueRange()) all[name] = field->text();
    return all;
  }

  void note_edit() {
    ++edits_;
    key_.clear();
    show_state({}, Tone::plain);
    const bool has_command = !command_->toPlainText().trimmed().isEmpty();
    end_->show_text(has_command ? "Planning it…" : "Write a command to see when it would end.", Tone::plain);
    has_command ? pause_.start() : pause_.stop();
  }

  /// One at a time, since the scheduler plans its whole queue for each.
  void preview() {
    if (std::exchange(previewing_, true)) return pause_.start();
    const auto show = [dialog = QPointer(this), edits = edits_](const QString& text, Tone tone) {
      if (dialog == nullptr) return;
      dialog->previewing_ = false;
      if (dialog->edits_ == edits) dialog->end_->show_text(text, tone);
    };
    Session& session = context_.session();
    const FormFields typed = all_typed();
    const bool has_estimate = !typed.value("estimate").trimmed().isEmpty();
    load_job_form(session, typed, [&session, show, has_estimate](Result<JobFile> file) {
      if (!file.value) return show(capitalised(file.error) + '.', Tone::bad);
      if (!has_estimate) file.value->notes << "It has no estimate, so its run time may be only a guess.";
      preview_jobs(
          session, *file.value, Seconds{0.3},
          [&session, show, notes = file.value->notes](const Result<Preview>& made) {
            if (!made.value || made.value->jobs.empty())
              return show("No preview: " + made.error, Tone::warning);
            const QueuedJob& job = made.value->jobs.front();
            show((QStringList{describe_preview(*made.value->plan, job, session.now())} + notes).join('\n'),
                 job.unplaced > 0               ? Tone::bad
                 : job.late || !notes.isEmpty() ? Tone::warning
                                                : Tone::good);
          });
    });
  }

  void submit(const Callback<QString>& reply) {
    load_job_form(context_.session(), all_typed(), [dialog = QPointer(this), reply](Result<JobFile> file) {
      if (!file.value || dialog == nullptr) return reply({.error = file.error});
      // If an answer was lost, a second try must not queue the job twice.
      if (dialog->key_.empty()) dialog->key_ = file.value->key;
      file.value->key = dialog->key_;
      submit_jobs(dialog->context_.session(), *file.value,
                  [&context = dialog->context_, reply](const Result<Submission>& done) {
                    if (!done.value) return reply({.error = done.error});
                    context.show_job(done.value->first_job);
                    reply({done.value->message});
                  });
    });
  }

  ViewContext& context_;
  QTimer pause_;  ///< in the typing, after which the job is previewed
  int edits_ = 0;
  bool previewing_ = false;
  std::string key_;
  QPlainTextEdit* command_ = make_text_view("command");
  Banner* end_ = new Banner("expected end");
};

class ModifyDialog : public JobFieldsDialog {
 public:
  ModifyDialog(ViewContext& context, const QueuedJob& job, SharedDefinition definition, const QString& task)
      : JobFieldsDialog(context, "Modify " + job.name, job.active() ? "&Apply" : "&Retry"),
        definition_(std::move(definition)) {
    if (job.active()) add_fields({"name"});
    add_fields({"start", "deadline"});
    add_fields({"priority", "max-running"});
    fill(fields_of(*definition_));
    form().addRow("Task", task_);
    add_task_fields();
    add_fields({"disk", "memory-limit"});
    list_tasks(task);
    fields()[task.isEmpty() ? "deadline" : "estimate"]->setFocus();
    connect(task_, &QComboBox::currentIndexChanged, this, &ModifyDialog::show_task);
    on_accept([this, &session = context.session(), job](const Callback<QString>& reply) {
      const FormFields of_job = fields_of(*definition_);
      const FormFields of_task = stored_task_fields();
      const JobEdit edit{task_->currentData().toString(), of_job, typed(of_job), of_task, typed(of_task)};
      job.active() ? modify_job(session, job, edit, reply)
                   : correct_job(session, job, *definition_, edit, reply);
    });
  }

 private:
  void list_tasks(const QString& first) {
    constexpr int most_listed = 1000;
    const QString wanted = to_qt(model::base_name(first.toStdString()));
    if (definition_->tasks.size() > 1) task_->addItem("All tasks");
    for (const model::Task& each : definition_->tasks) {
      const QString name = to_qt(each.name);
      if (task_->count() < most_listed || name == wanted) task_->addItem(name, name);
    }
    task_->setCurrentIndex(std::max(0, task_->findData(wanted)));
    show_task();
  }

  void show_task() {
    const FormFields stored = stored_task_fields();
    fill(stored);
    for (const FieldText& text : field_texts) {
      if (stored.contains(text.name))
        fields()[text.name]->setPlaceholderText(task_->currentData().isValid() ? text.placeholder
                                                                               : "unchanged");
    }
  }

  /// All are empty if every task is chosen.
  FormFields stored_task_fields() const {
    const auto task = std::ranges::find(definition_->tasks, task_->currentData().toString().toStdString(),
                                        &model::Task::name);
    if (task != definition_->tasks.end()) return fields_of(*task);
    FormFields empty = fields_of(model::Task());
    for (QString& text : empty) text.clear();
    return empty;
  }

  SharedDefinition definition_;
  QComboBox* task_ = make_combo("task");
};

}  // namespace

void open_new_job_form(ViewContext& context) {
  context.open(new NewJobDialog(context));
}

void open_modify_form(ViewContext& context, const QueuedJob& job, const QString& task) {
  fetch_definition(context.session(), job.id, [&context, job, task](Result<SharedDefinition> definition) {
    if (!definition.value)
      return context.report("Could not modify " + job.name + ": " + definition.error, Tone::bad);
    context.open(new ModifyDialog(context, job, std::move(*definition.value), task));
  });
}

}  // namespace blomers::gui
