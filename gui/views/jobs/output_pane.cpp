#include "gui/views/jobs/output_pane.hpp"

#include <QFontDatabase>
#include <QGuiApplication>
#include <QScrollBar>
#include <QToolButton>
#include <utility>

namespace blomers::gui {

OutputPane::OutputPane(Session& session) : session_(session) {
  const auto make_arrow = [this](const QString& name, Qt::ArrowType arrow) {
    auto* const button = new QToolButton;
    button->setObjectName(name);
    button->setToolTip(name);
    button->setArrowType(arrow);
    connect(button, &QToolButton::clicked, this, [this, arrow] { go_to_match(arrow == Qt::UpArrow); });
    return button;
  };
  text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  matches_->setObjectName("matches");
  matches_->setWordWrap(false);
  follow_->setObjectName("follow");
  QWidget* const tools = make_row({stream_, search_, matches_, make_arrow("Previous match", Qt::UpArrow),
                                   make_arrow("Next match", Qt::DownArrow), follow_},
                                  search_);
  fill_with(*this, make_column({tools, notice_, text_}, text_));

  QScrollBar* const place = text_->verticalScrollBar();
  connect(place, &QScrollBar::actionTriggered, this,
          [this, place] { follow_->setChecked(place->sliderPosition() == place->maximum()); });
  const auto keep_to_the_end = [this, place] {
    if (follow_->isChecked()) place->setValue(place->maximum());
  };
  connect(place, &QScrollBar::rangeChanged, this, keep_to_the_end);
  connect(follow_, &QCheckBox::toggled, this, keep_to_the_end);
  connect(stream_, &QComboBox::currentIndexChanged, this, &OutputPane::start_over);
  connect(stream_, &QComboBox::activated, this, [this] { prefers_errors_ = false; });
  connect(search_, &QLineEdit::textChanged, this, [this] {
    mark_matches();
    text_->moveCursor(QTextCursor::End);
    go_to_match(true);
  });
  connect(search_, &QLineEdit::returnPressed, this,
          [this] { go_to_match(QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier)); });
  connect(&session, &Session::ticked, this, &OutputPane::fetch);
  connect(&session, &Session::opened, this, [this] { awaiting_ = false; });
  start_over();
}

void OutputPane::follow(const std::optional<TaskRun>& run, const QString& file) {
  const bool is_same = run && run_ && run->task == run_->task && run->files == run_->files;
  const bool has_news = !is_same || run->state != run_->state;
  run_ = run;
  file_ = file;
  if (!has_news) return;
  is_final_ = false;
  prefers_errors_ = run && run->state == "failed";
  if (is_same && !prefers_errors_) return fetch();
  const QSignalBlocker quiet(stream_);
  stream_->setCurrentIndex(prefers_errors_ ? 1 : 0);
  start_over();
}

void OutputPane::start_over() {
  ++readings_;
  has_read_ = is_final_ = false;
  due_ = {};
  shown_ = {};
  text_->clear();
  text_->setPlaceholderText(run_ ? "Reading…" : "Select a task to see its output.");
  notice_->show_text({});
  follow_->setChecked(true);
  mark_matches();
  fetch();
}

void OutputPane::fetch() {
  using namespace std::chrono_literals;
  if (!run_ || is_final_ || !isVisible() || !due_.hasExpired() || std::exchange(awaiting_, true)) return;
  fetch_output(session_, *run_, stream(), shown_,
               [this, reading = readings_, run = *run_](const Result<TaskOutput>& result) {
                 awaiting_ = false;
                 if (reading != readings_) return fetch();
                 if (run.files.remote) due_.setRemainingTime(5s);
                 is_final_ = run.state != "running" && run.state == run_->state;
                 TaskOutput output = result.value.value_or(TaskOutput{.notice = result.error});
                 if (std::exchange(prefers_errors_, false) && output.text.isEmpty())
                   return stream_->setCurrentIndex(0);
                 receive(std::move(output));
               });
}

void OutputPane::receive(TaskOutput output) {
  has_read_ = true;
  if (output.text.startsWith(shown_.text)) {
    QTextCursor end(text_->document());
    end.movePosition(QTextCursor::End);
    end.insertText(output.text.mid(shown_.text.size()));
  } else {
    set_text(*text_, output.text);
  }
  const bool has_changed = output.text != shown_.text;
  shown_ = std::move(output);
  if (has_changed) mark_matches();
  if (follow_->isChecked()) text_->verticalScrollBar()->setValue(text_->verticalScrollBar()->maximum());
  const QString nothing = !file_.isEmpty()             ? "Its output goes to " + file_ + '.'
                          : stream() == Stream::output ? "It has written no output."
                                                       : "It has written no errors.";
  text_->setPlaceholderText(shown_.notice.isEmpty() ? nothing : shown_.notice);
  notice_->show_text(shown_.text.isEmpty() ? QString() : shown_.notice, Tone::plain);
}

void OutputPane::mark_matches() {
  constexpr qsizetype most_marked = 1000;
  const QString wanted = search_->text();
  QList<QTextEdit::ExtraSelection> marks;
  QTextCharFormat marked;
  marked.setBackground(QColor(0xf0d860));
  marked.setForeground(Qt::black);
  for (QTextCursor found(text_->document()); !wanted.isEmpty() && marks.size() < most_marked;) {
    if (marks.isEmpty()) found.movePosition(QTextCursor::End);
    found = text_->document()->find(wanted, found, QTextDocument::FindBackward);
    if (found.isNull()) break;
    marks.push_back({found, marked});
  }
  text_->setExtraSelections(marks);
  const qsizetype count = wanted.isEmpty() ? 0 : shown_.text.count(wanted, Qt::CaseInsensitive);
  matches_->setText(wanted.isEmpty() ? QString()
                    : count == 1     ? "1 match"
                                     : QString::number(count) + " matches");
}

void OutputPane::go_to_match(bool backward) {
  if (text_->extraSelections().isEmpty()) return;
  const QTextDocument::FindFlags direction =
      backward ? QTextDocument::FindBackward : QTextDocument::FindFlags();
  follow_->setChecked(false);
  if (text_->find(search_->text(), direction)) return;
  text_->moveCursor(backward ? QTextCursor::End : QTextCursor::Start);
  text_->find(search_->text(), direction);
}

}  // namespace blomers::gui
