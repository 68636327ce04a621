// What a right click or a double click does in the Schedule view.
#include <algorithm>

#include "gui/views/jobs/job_actions.hpp"
#include "gui/views/jobs/schedule_view.hpp"

namespace blomers::gui {
namespace {

qint64 job_in(const QString& key) {
  return key.section('\n', 0, 0).toLongLong();
}

QString task_in(const QString& key) {
  return key.section('\n', 1);
}

QString run_state_of(const GanttLayout::Bar& bar) {
  return bar.state == GanttLayout::State::planned ? "waiting" : state_of(bar);
}

}  // namespace

void ScheduleView::connect_menus() {
  connect(gantt_, &Chart::menu_wanted, this, [this](QMenu* menu, QPoint point) {
    const GanttLayout::Row* const row = gantt_->row_under(point);
    const QString node = row != nullptr ? row->node : QString();
    if (const GanttChart::Block* const block = gantt_->block_under(point)) {
      add_block_menu(*menu, *block);
      gantt_->choose(block);
      Q_EMIT gantt_->chosen();
    }
    if (!node.isEmpty()) menu->addAction("Open the &node", this, [this, node] { context().show_node(node); });
  });
  connect(gantt_, &GanttChart::activated, this, [this] {
    const GanttLayout::Bar& first = gantt_->chosen_block()->first();
    if (const qint64 job = gantt_->blocks()->jobs()[first.job].id; job != 0)
      context().show_job(job, to_qt(first.name));
  });
  connect(job_table_, &Table::menu_wanted, this, [this](QMenu* menu, const QString& key) {
    if (!preview_) add_menu(*menu, job_in(key), {}, {});
  });
  connect(task_table_, &Table::menu_wanted, this, [this](QMenu* menu, const QString& key) {
    if (const GanttChart::Block* const block = gantt_->chosen_block())
      add_menu(*menu, job_in(key), {task_in(key)}, run_state_of(block->first()));
  });
  connect(unplaced_table_, &Table::menu_wanted, this, [this](QMenu* menu, const QString& key) {
    add_menu(*menu, job_in(key), {task_in(key)}, "waiting");
  });
  for (Table* table : {job_table_, task_table_, unplaced_table_}) {
    connect(table, &Table::opened, this, [this, table](const QString& key) {
      if (job_in(key) != 0 && (!preview_ || table != job_table_))
        context().show_job(job_in(key), task_in(key));
    });
  }
}

std::optional<QueuedJob> ScheduleView::job_with(qint64 id) const {
  if (const QueuedJob* const listed = session().find_job(id)) return *listed;
  // The session lists only the first jobs of a long queue.
  const SharedPlan& plan = session().plan();
  if (id == 0 || !plan) return std::nullopt;
  const auto planned = std::ranges::find(plan->jobs, id, &model::PlannedJob::id);
  if (planned == plan->jobs.end()) return std::nullopt;
  return QueuedJob{id, to_qt(planned->name), to_qt(planned->user), "queued"};
}

void ScheduleView::add_block_menu(QMenu& menu, const GanttChart::Block& block) {
  if (!block.one_job) {
    menu.addAction("&List its tasks", this, [this] { lists_->setCurrentWidget(task_table_); });
    return;
  }
  QStringList tasks;
  for (const GanttLayout::Bar& bar : block.bars) {
    if (bar.task != nullptr && bar.tasks > 0) tasks << to_qt(bar.name);
  }
  add_menu(menu, gantt_->blocks()->job_of(block).id, tasks, run_state_of(block.first()));
}

void ScheduleView::add_menu(QMenu& menu, qint64 job, const QStringList& tasks, const QString& state) {
  if (job == 0) return;
  menu.addAction("&Open the job", this,
                 [this, job, task = tasks.value(0)] { context().show_job(job, task); });
  const std::optional<QueuedJob> known = job_with(job);
  if (!known) return;
  menu.addSeparator();
  if (!tasks.isEmpty()) add_task_actions(context(), menu, *known, tasks, state);
  menu.addSeparator();
  add_job_actions(context(), menu, *known);
  menu.addSeparator();
}

}  // namespace blomers::gui
