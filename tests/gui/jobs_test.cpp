// Writing, following and changing jobs in the real window, against real services.
#include <QDir>
#include <QScrollBar>
#include <QTextBlock>
#include <csignal>

#include "core/json.hpp"
#include "tests/gui/desktop.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::gui {
namespace {

class JobDesktop : public Desktop {
 public:
  JobDesktop() {
    EXPECT_TRUE(scheduler_.node_becomes("n1", "ok"));
    qputenv("PATH", QByteArray::fromStdString(test::program_path("")) + ':' + path_);
    qputenv("XDG_STATE_HOME", home().path().c_str());
    qputenv("BLOMERS_DISPATCH_OPTIONS", "--engine local");
  }

  /// A dispatcher that the window has started outlives it, and names its process in its log.
  ~JobDesktop() override {
    qputenv("PATH", path_);
    for (const QString& log : QDir(to_qt(home() / "blomers/dispatchers")).entryList(QDir::Files)) {
      const QString text = to_qt(home().read("blomers/dispatchers/" + log.toStdString()));
      if (const int pid = text.section("as process ", -1).section('\n', 0, 0).toInt(); pid > 0)
        ::kill(pid, SIGTERM);
    }
  }

 protected:
  void submit(const std::string& job) const {
    scheduler_.call("jobs.submit", {{"text", job}, {"directory", home().path()}});
  }

  void connect_as(const std::string& user) {
    connect_to(scheduler_.address(),
               scheduler_.call("tokens.create", {{"user", user}, {"role", "submitter"}}).at("token"));
    ASSERT_TRUE(shows("identity", to_qt(user)));
  }

  void connect_as_administrator() {
    connect_to(scheduler_.socket());
    ASSERT_TRUE(shows("identity", "admin"));
  }

  Json job(const std::string& name) const { return scheduler_.call("jobs.get", {{"job", name}}); }

  /// Chooses an entry of the menu of the row that has `part`.
  void act_on(const QString& table, const QString& part, const QString& entry) {
    open_menu(table, row_of(table, part));
    choose(entry);
  }

  [[nodiscard]] bool form_opens() {
    return wait_until([] { return QApplication::activeModalWidget() != nullptr; });
  }

  /// The middle of the block that has this task, once it is in the chart.
  QPoint block_with(const QString& job, std::string_view task) {
    const auto& gantt = find<GanttChart>("Gantt chart");
    const auto bar = [&] { return gantt.blocks() != nullptr ? gantt.blocks()->find(job, task) : nullptr; };
    if (!wait_until([&] { return bar() != nullptr; }))
      throw std::runtime_error("the task is not in the chart");
    const GanttChart::Block& block = gantt.blocks()->block_of(*bar());
    return gantt.area_of(block, block.steps.front()).center().toPoint();
  }

  test::RunningAgent agent_{"n1"};
  test::RunningScheduler scheduler_{{"--agent", agent_.address()}};

 private:
  QByteArray path_ = qgetenv("PATH");
};

constexpr const char* later_film = R"(<job name="&lt;b>film" user="ann" start="+1h">
  <task name="render" count="8" estimate="10m"/><task name="encode" after="render" estimate="20m" cores="2"/></job>)";

TEST_F(JobDesktop, AJobWrittenInTheFormIsPreviewedAndReallyRuns) {
  connect_as("ann");
  press(Qt::Key_N);
  ASSERT_TRUE(form_opens());
  click("accept");
  EXPECT_TRUE(shows("form fault", "Write the command"));
  QTest::keyClicks(&find<QPlainTextEdit>("command"), R"(echo "frame $X" | tee "frame-$X")");
  type("directory", to_qt(home().path().string()));
  type("sweep", "X=1..3");
  type("cores", "64");
  EXPECT_TRUE(shows("expected end", "3 of its 3 tasks cannot start:\n• needs 64 cores"));
  type("cores", "2");
  type("needs", "node=n1");
  EXPECT_TRUE(shows("expected end", "It has no estimate"));
  type("estimate", "10m");
  type("deadline", "+5m");
  EXPECT_TRUE(shows("expected end", "With its 3 tasks, it should end in"));
  EXPECT_TRUE(shows("expected end", "after its deadline"));
  EXPECT_FALSE(text_of("expected end").contains("no estimate"));
  EXPECT_EQ(scheduler_.job_state("echo"), "");
  type("deadline", "+1h");
  click("accept");

  EXPECT_TRUE(shows("outcome", "Submitted echo. A dispatcher on this machine"));
  ASSERT_TRUE(shows("job summary", "3 of 3 tasks done. It ended at"));
  EXPECT_EQ(home().read("frame-2"), "frame 2\n");
  EXPECT_TRUE(shows("output", "frame "));
  EXPECT_TRUE(shows("job summary", "it was promised for"));
  find<QTabWidget>("job tabs").setCurrentIndex(1);
  EXPECT_TRUE(shows("use", "task|3|"));
  EXPECT_TRUE(shows("use", " of 10m|"));
}

TEST_F(JobDesktop, AFailedTaskOpensOnItsErrorsAndIsRetriedWhileAnotherIsFollowed) {
  submit(R"(<job name="trial">
    <task name="slow" estimate="1m"><command>seq 300; until test -e more; do sleep 0.1; done
      echo line 77 again; while test -e more; do sleep 0.1; done</command></task>
    <task name="frail" estimate="1m"><command>test -e go || { echo '&lt;b>no go' >&amp;2; exit 3; }</command></task>
  </job>)");
  connect_as_administrator();
  window().show_view("jobs");
  act_on("jobs", "trial|▲ no dispatcher", "Run it from this machine");
  act_on("jobs", "1 failed", "Open");
  EXPECT_TRUE(shows("job trouble", "frail on n1 exited with status 3."));
  EXPECT_TRUE(shows("output", "<b>no go"));

  click_row("tasks", row_of("tasks", "slow|● running"));
  ASSERT_TRUE(shows("output", "299\n300"));
  home().write("more", "");
  ASSERT_TRUE(shows("output", "300\nline 77 again"));
  const auto& output = find<QPlainTextEdit>("output");
  EXPECT_EQ(output.verticalScrollBar()->value(), output.verticalScrollBar()->maximum());
  type("output search", "77");
  EXPECT_TRUE(shows("matches", "4 matches"));
  click("Previous match");
  EXPECT_EQ(output.textCursor().block().text(), "277");
  EXPECT_FALSE(find<QAbstractButton>("follow").isChecked());

  home().write("go", "");
  act_on("tasks", "frail|✕", "Retry the task");
  EXPECT_TRUE(shows("tasks", "frail|✓ done (attempt 2)"));
  act_on("tasks", "slow|● running", "Restart the task");
  click("confirm");
  act_on("tasks", "slow|● running (attempt 2)", "Cancel the task");
  click("confirm");
  EXPECT_TRUE(shows("job title", "trial   cancelled"));
}

TEST_F(JobDesktop, OutputIsFollowedWhileItIsStillOnItsNode) {
  const test::ScratchFolder node;
  const test::Process sshd({test::source_path("tests/support/engines/sshd"), node.path(), "n1",
                            std::to_string(test::free_port())});
  ASSERT_TRUE(test::eventually([&] { return sshd.errors().find("listening") != std::string::npos; }));
  // In place of the user's own ssh configuration.
  const std::string ssh =
      node.write("bin/ssh", "#!/bin/sh\nexec /usr/bin/ssh -F " + node / "ssh_config" + " \"$@\"\n");
  std::filesystem::permissions(ssh, std::filesystem::perms::owner_all);
  qputenv("PATH", QByteArray::fromStdString(node / "bin:") + qgetenv("PATH"));
  qputenv("BLOMERS_DISPATCH_OPTIONS", "--engine ssh");
  submit(R"(<job name="far"><task name="t" estimate="1m">
    <command>echo begun; until test -e go; do sleep 0.1; done; echo ended</command></task></job>)");
  connect_as_administrator();
  window().show_job("far");
  ASSERT_TRUE(shows("job trouble", "It has no dispatcher"));
  click("Run it");
  ASSERT_TRUE(shows("output", "begun"));
  EXPECT_EQ(job("far")["attempts"][0]["remote"], true);
  home().write("go", "");
  EXPECT_TRUE(shows("output", "begun\nended"));
}

TEST_F(JobDesktop, AFailedJobIsModifiedAndRetriedAndShowsThatItWasLate) {
  submit(
      R"(<job name="fit" deadline="+1s"><task name="t" estimate="1m" time-limit="0.2s" command="sleep 1"/></job>)");
  connect_as_administrator();
  window().show_job("fit");
  ASSERT_TRUE(shows("job trouble", "It has no dispatcher"));
  click("Run it");
  ASSERT_TRUE(shows("job title", "fit   ✕ failed"));
  EXPECT_TRUE(shows("job trouble", "t on n1 ran out of time"));
  click("Modify");
  ASSERT_TRUE(form_opens());
  type("time-limit", "");
  click("accept");
  ASSERT_TRUE(shows("job title", "fit   ▲ done, "));
  click("All jobs");
  EXPECT_TRUE(shows("jobs", " late|1 of 1"));
}

TEST_F(JobDesktop, ItsOwnerModifiesHoldsAndCancelsAJobAndItsTasks) {
  submit(later_film);
  connect_as("ann");
  window().show_view("jobs");
  act_on("jobs", "<b>film|queued", "Hold the job");
  act_on("jobs", "<b>film|▲ held", "Release the job");
  act_on("jobs", "<b>film|queued", "Modify the job");
  ASSERT_TRUE(form_opens());
  type("priority", "high");
  click("accept");
  EXPECT_TRUE(shows("form fault", "high"));
  type("priority", "7");
  find<QComboBox>("task").setCurrentText("encode");
  EXPECT_EQ(find<QLineEdit>("cores").text(), "2");
  type("cores", "3");
  click("accept");
  ASSERT_TRUE(shows("outcome", "Modified <b>film."));
  EXPECT_EQ(job("<b>film")["priority"], 7);
  EXPECT_EQ(job("<b>film")["definition"]["tasks"][1]["cores"], 3);

  window().show_view("schedule");
  auto& gantt = find<GanttChart>("Gantt chart");
  QTest::mouseClick(&gantt, Qt::LeftButton, {}, block_with("<b>film", "render[0]"));
  act_on("selected tasks", "render[5]", "Hold the task");
  find<QTabWidget>("plan lists").setCurrentIndex(0);
  ASSERT_TRUE(shows("planned jobs", "▲ tasks on hold"));
  EXPECT_TRUE(wait_until([&] { return gantt.blocks()->find("<b>film", "encode") == nullptr; }));
  window().show_job("<b>film");
  act_on("tasks", "render[5]|▲ held", "Release the task");
  ASSERT_TRUE(shows("tasks", "render[5]|waiting"));

  window().show_view("schedule");
  open_menu(gantt, block_with("<b>film", "encode"));
  choose("Cancel the task");
  click("confirm");
  ASSERT_TRUE(shows("outcome", "Cancelled encode of <b>film."));
  open_menu(gantt, block_with("<b>film", "render[0]"));
  choose("Cancel the job");
  click("decline");
  EXPECT_EQ(scheduler_.job_state("<b>film"), "queued");
  window().show_job("<b>film");
  ASSERT_TRUE(shows("tasks", "encode|cancelled"));
  click("Cancel");
  click("confirm");
  ASSERT_TRUE(shows("job title", "cancelled"));
  click("Retry");
  EXPECT_TRUE(shows("job title", "queued"));
  for (const QLabel* label : window().findChildren<QLabel*>())
    EXPECT_TRUE(!label->text().contains("<b>") || label->textFormat() == Qt::PlainText);
}

TEST_F(JobDesktop, NeitherAReaderNorAnotherUserMayChangeAJob) {
  submit(later_film);
  const auto expect_refusals = [this](const QString& reason) {
    window().show_view("jobs");
    for (const char* entry : {"Hold the job", "Modify the job", "Cancel the job"}) {
      open_menu("jobs", row_of("jobs", "film"));
      EXPECT_TRUE(refusal_of(entry).contains(reason)) << entry;
    }
    for (const Qt::Key key : {Qt::Key_H, Qt::Key_R}) {
      click("Dismiss");
      press(key);
      EXPECT_TRUE(shows("outcome", reason));
    }
    act_on("jobs", "film", "Open");
    for (const char* entry : {"Hold the task", "Modify the task", "Cancel the task"}) {
      open_menu("tasks", row_of("tasks", "encode|waiting"));
      EXPECT_TRUE(refusal_of(entry).contains(reason)) << entry;
    }
    window().show_view("schedule");
    open_menu(find<GanttChart>("Gantt chart"), block_with("<b>film", "render[0]"));
    EXPECT_TRUE(refusal_of("Cancel these 8 tasks").contains(reason));
  };
  connect_to(scheduler_.address());
  expect_refusals("you need the role submitter");
  press(Qt::Key_N);
  EXPECT_TRUE(shows("outcome", "submit jobs"));
  EXPECT_EQ(QApplication::activeModalWidget(), nullptr);
  connect_as("bob");
  expect_refusals("belongs to ann");
  EXPECT_EQ(scheduler_.job_state("<b>film"), "queued");
}

TEST_F(JobDesktop, APreviewOpensOnItsOwnJobsAndIsSubmitted) {
  submit(later_film);
  connect_to(scheduler_.address());
  window().show_view("schedule");
  auto& gantt = find<GanttChart>("Gantt chart");
  QTest::mouseClick(&gantt, Qt::LeftButton, {}, block_with("<b>film", "encode"));
  EXPECT_TRUE(shows("explanation", "It comes after render["));
  EXPECT_TRUE(shows("explanation", "• "));
  window().schedule().open_job_file(to_qt(home().write("bad.xml", "<jobs>\n<jbo/></jobs>")));
  EXPECT_TRUE(shows("preview", "bad.xml:2"));

  window().schedule().open_job_file(to_qt(
      home().write("bake.xml", R"(<job name="cake"><task name="bake" cores="99" estimate="1m"/></job>)")));
  ASSERT_TRUE(shows("preview", "you need the role submitter"));
  connect_as_administrator();
  ASSERT_TRUE(shows("preview", "Nothing is submitted yet"));
  EXPECT_TRUE(shows("planned jobs", "cake|✕ cannot start"));
  EXPECT_TRUE(text_of("explanation").startsWith("cake\n1 of its 1 task cannot start:\n• needs 99 cores"));
  EXPECT_EQ(scheduler_.job_state("cake"), "");
  click("Submit");
  EXPECT_TRUE(shows("outcome", "Submitted cake."));
  find<QTabWidget>("plan lists").setCurrentIndex(2);
  EXPECT_TRUE(shows("unplaced", "cake|bake|needs 99 cores"));
}

TEST_F(JobDesktop, WhyCountsDownThoughThePlanStaysTheSame) {
  submit(R"(<job name="soon" start="+50s"><task name="t" estimate="1h"/></job>)");
  connect_to(scheduler_.address());
  window().show_view("schedule");
  click_row("planned jobs", row_of("planned jobs", "soon"));
  ASSERT_TRUE(shows("explanation", "starts in "));
  const auto seconds_left = [this] {
    return text_of("explanation").section("starts in ", 1).section('s', 0, 0).toDouble();
  };
  const double first = seconds_left();
  EXPECT_TRUE(wait_until([&] { return seconds_left() < first - 2; })) << first;
}

TEST_F(JobDesktop, ALongQueueIsListedAPageAtATimeAndSearchedWhole) {
  std::string jobs = R"(<job name="wide" hold="true"><task name="t" count="5000" estimate="1m"/></job>)";
  for (int n = 0; n < 600; ++n)
    jobs += "<job name='j" + std::to_string(n) + "' hold='true'><task name='t' estimate='1m'/></job>";
  submit("<jobs>" + jobs +
         "<job name='last' user='ann' hold='true'><task name='t' estimate='1m'/></job></jobs>");
  connect_as_administrator();
  window().show_view("jobs");
  ASSERT_TRUE(shows("job count", "Page 1: 500 of 602 unfinished jobs"));
  click("Next page");
  EXPECT_TRUE(shows("job count", "Page 2: 102 of 602"));
  click("Previous page");
  type("job search", "j599");
  EXPECT_TRUE(shows("jobs", "j599|"));
  type("job search", "ann");
  EXPECT_TRUE(shows("jobs", "last|"));
  window().show_job("wide");
  ASSERT_TRUE(shows("tasks", "t|all its copies"));
  type("task search", "t[4321]");
  act_on("tasks", "t[4321]|waiting", "Cancel the task");
  click("confirm");
  EXPECT_TRUE(shows("job summary", "1 skipped or cancelled"));
}

}  // namespace
}  // namespace blomers::gui
