#include "tests/gui/desktop.h"
#include "tests/support/real_mail_server.h"
#include "tests/support/test_daemon.h"

#include <QAbstractItemModelTester>
#include <QTest>
#include <QTranslator>
#include <gmock/gmock.h>

namespace penstock {
namespace {

using testing::HasSubstr;

class Window : public testing::Test, protected Desktop {
protected:
    void SetUp() override {
        m_project.settings(std::string(settings));
        m_project.write("feed.csv", "id,city\n1,sh\n2,<b>nowhere</b>\n");
        m_project.pipeline("morning", R"(tasks:
  build: {sql: "FROM feed WHERE {{ date }} > '2000-01-01'", into: bi.t}
  gate: {needs: build, check: {table: bi.t, rules: [row_count: {min: 1}, values: {column: city, in: [sh, bj]}]}}
  publish: {needs: gate, transfer: {from: bi.t, to: bi.t}})");
    }

    // Every model is held to its contract for as long as the test goes on.
    void attach() {
        m_daemon.emplace(m_project);
        window().openFolder(m_project.path().c_str());
        for (const auto* view : window().workspace()->findChildren<QAbstractItemView*>()) {
            if (dynamic_cast<const RecordList*>(view) != nullptr ||
                dynamic_cast<const StatusGrid*>(view) != nullptr) {
                new QAbstractItemModelTester(
                    view->model(), QAbstractItemModelTester::FailureReportingMode::Fatal, view->model());
            }
        }
        awaitLabel("Connected to");
    }

    QModelIndex awaitCell(const QString& task, int run, Status status) {
        StatusGridModel& grid = find<StatusGrid>("grid").contents();
        const auto index = [&] { return grid.index(grid.rowOf(task), grid.columnOf(QString::number(run))); };
        await((task + " as " + stateText(status)).toStdString(),
              [&] { return index().isValid() && grid.statusAt(index()) == status; });
        return index();
    }

    static constexpr std::string_view settings =
        "listen: 127.0.0.1:0\nsources: {feed: {path: feed.csv}}\nserved: {bi.t: {key: id}}\n";
    TestProject m_project;
    std::optional<TestDaemon> m_daemon;
};

TEST_F(Window, FindsTheFailedGateShowsItsSampleAndRetriesItInThreeClicks) {
    attach();
    awaitLabel("All is well");
    m_project.call({"run", "morning"});
    clickCell("attention", cell("attention", "gate of morning"));
    awaitCell("gate", 1, Status::Failed);
    cell("sample", "<b>nowhere</b>");

    m_project.write("feed.csv", "id,city\n1,sh\n2,bj\n");
    click("Retry…");
    cell("effects", "runs build, gate, publish");
    EXPECT_EQ(at(m_daemon->get("/runs/1"), "/state"), "failed");
    click("Retry");
    awaitCell("gate", 1, Status::Succeeded);
    clickCell("grid", awaitCell("publish", 1, Status::Succeeded));
    awaitLabel("wrote 2 rows");

    click("Transfers");
    EXPECT_EQ(cell("loads", "20").siblingAtColumn(1).data(), "2");
    click("Overview");
    awaitLabel("All is well");
}

TEST_F(Window, AcknowledgesAndSilencesAnAlertAndGoesToItsCause) {
    m_project.call({"run", "morning"});
    attach();
    click("Alerts");
    cell("alerts", "Firing");
    click("Acknowledge…");
    click("Acknowledge");
    cell("alerts", "Acknowledged");
    EXPECT_TRUE(m_daemon->get("/alerts/1").as_object().contains("acknowledged"));

    click("Silence…");
    QTest::keyClicks(&find<QLineEdit>("reason"), "known");
    click("Silence");
    cell("silences", "pipeline=morning");
    click("Go to the cause");
    cell("sample", "nowhere");
}

TEST_F(Window, LosesAndRegainsTheDaemon) {
    attach();
    click("Pipelines");
    button("Trigger…");
    m_daemon.reset();
    find<QWidget>("banner");
    EXPECT_FALSE(button("Trigger…", false).isEnabled());

    m_project.call({"run", "morning"});
    m_daemon.emplace(m_project);
    awaitCell("gate", 1, Status::Failed);
    EXPECT_FALSE(window().findChild<QWidget*>("banner")->isVisible());
    button("Trigger…");
}

TEST_F(Window, DisablesActionsForAViewerOverTls) {
    makeCertificate(m_project.path(), "IP:127.0.0.1");
    m_project.settings(std::string(settings) + "tls: {certificate: cert.pem, key: key.pem}");
    m_project.call({"run", "morning"});
    attach();
    const QString url = m_daemon->url().c_str();
    const QString token = m_project.ok({"token", "add", "guest"}).c_str();
    window().openRemote(url, token);
    find<QWidget>("banner");

    window().openRemote(url, token, (m_project.path() / "cert.pem").c_str());
    awaitLabel("to view only");
    click("Pipelines");
    cell("sample", "nowhere");
    for (const char* action : {"Retry…", "Mark…", "Trigger…", "Pause…", "Backfill…"}) {
        EXPECT_FALSE(button(action, false).isEnabled()) << action;
    }
}

TEST_F(Window, RepairsManyRunsAtOnce) {
    m_project.call({"backfill", "morning", "--from", "2024-01-01", "--to", "2024-01-02", "--wait"});
    attach();
    click("Pipelines");
    clickCell("grid", awaitCell("gate", 1, Status::Failed));
    clickCell("grid", awaitCell("gate", 2, Status::Failed), Qt::ControlModifier);
    click("Retry…");
    await("both plans", [&] {
        return cell("effects", "run 2").siblingAtColumn(1).data() ==
               "For 2024-01-02, runs build, gate, publish";
    });
    cell("effects", "For 2024-01-01, runs build, gate, publish");
    click("Close");
    click("Mark…");
    cell("effects", "Then left to run: publish");
    EXPECT_FALSE(button("Mark", false).isEnabled());
    QTest::keyClicks(&find<QLineEdit>("reason"), "looked at by hand");
    click("Mark");
    awaitCell("gate", 1, Status::Succeeded);
    awaitCell("publish", 2, Status::Succeeded);
}

TEST_F(Window, TriggersSaysWhyATaskWaitsFollowsItsLogAndCancels) {
    m_project.pipeline("live", "params: {word: }\ntasks: {a: {run: 'echo $PENSTOCK_PARAM_WORD; seq 100000; "
                               "tail -F more 2>&-'}, b: {needs: a, run: 'true'}}");
    attach();
    click("Pipelines");
    click("Trigger…");
    cell("effects", "has no default");
    QTest::keyClicks(find<ActionDialog>().findChild<QLineEdit*>(), "needle");
    click("Trigger");
    clickCell("grid", awaitCell("b", 1, Status::Waiting));
    awaitLabel("Waits for a, which it needs");

    clickCell("grid", awaitCell("a", 1, Status::Running));
    const auto& log = find<QPlainTextEdit>("log");
    m_project.write("more", "<i>later</i>\n");
    await("the log's end", [&] { return log.toPlainText().endsWith("100000\n<i>later</i>\n"); });
    EXPECT_FALSE(log.toPlainText().contains("needle"));
    QTest::keyClicks(&find<QLineEdit>("logSearch"), "needle\r");
    await("the match", [&] { return log.textCursor().selectedText() == "needle"; });

    click("Cancel…");
    cell("effects", "stops a, b");
    click("Cancel runs");
    awaitCell("a", 1, Status::Cancelled);
    find<QTabWidget>("views").setCurrentIndex(2);
    cell("timeline", "b");
}

TEST_F(Window, MarksADateOnTheQualityPage) {
    m_project.call({"run", "morning", "--date", "2024-01-01"});
    attach();
    click("Quality");
    cell("sample", "nowhere");
    click("Mark as an incident…");
    QTest::keyClicks(&find<QLineEdit>("reason"), "bad feed");
    click("Mark as an incident");
    awaitLabel("bi.t on 2024-01-01 — an incident: bad feed");
}

TEST_F(Window, GoesToAPipelineByItsName) {
    m_project.pipeline("zebra", "description: Has stripes\ntasks: {a: {run: 'true'}}");
    attach();
    awaitLabel("Never run 2");
    window().workspace()->askWhereToGo();
    QTest::keyClicks(find<QDialog>().findChild<QLineEdit*>(), "ebr\r");
    awaitLabel("Has stripes");
}

TEST_F(Window, GoesFromOnePipelineToAnOldTaskOfAnother) {
    m_project.pipeline("other", "tasks: {a: {run: 'echo $PENSTOCK_DATE'}}");
    m_project.ok({"backfill", "other", "--from", "2024-01-01", "--to", "2024-01-02", "--wait"});
    attach();
    click("Pipelines");
    clickCell("pipelines", cell("pipelines", "morning"));
    window().workspace()->showPlace({"other", 1, "a"});
    await("the first run's log", [&] { return find<QPlainTextEdit>("log").toPlainText() == "2024-01-01\n"; });
}

TEST_F(Window, RetriesEachChosenTaskOfARunAndStaysOnAPipelineThatIsRemoved) {
    m_project.pipeline("pair", "tasks: {a: {run: 'false'}, b: {run: 'false'}, c: {run: 'false'}}");
    m_project.call({"run", "pair"});
    attach();
    click("Pipelines");
    clickCell("grid", awaitCell("a", 1, Status::Failed));
    clickCell("grid", awaitCell("c", 1, Status::Failed), Qt::ControlModifier);
    click("Retry…");
    cell("effects", "runs a, c");
    click("Close");
    std::filesystem::remove(m_project.path() / "pipelines/pair.yaml");
    awaitLabel("It is no longer in the project.");
    awaitCell("b", 1, Status::Failed);
}

TEST_F(Window, StartsADaemonAndAsksAboutItOnQuitting) {
    window().openFolder(m_project.path().c_str());
    awaitLabel("Connected to");
    QTimer::singleShot(0, &window(), [this] { click("Stop it"); });
    EXPECT_TRUE(window().close());
    await("no daemon", [&] { return !hasDaemon(m_project.path().c_str()); });
}

TEST_F(Window, SavesEachPageAsAPictureAndLeavesNoDaemon) {
    m_project.call({"run", "morning"});
    const auto gui = [&](const std::string& page) {
        return runProgram({QApplication::applicationDirPath().toStdString() + "/penstock-gui",
                           m_project.path(), "--page", page, "--screenshot", m_project.path() / "page.png"},
                          {.environment = {{"XDG_CONFIG_HOME", m_project.path()}}});
    };
    std::set<std::string> pictures;
    for (const QString& page : Workspace::pageNames()) {
        const Output output = gui(page.toStdString());
        ASSERT_EQ(output.status, 0) << output;
        pictures.insert(m_project.read("page.png"));
        await("no daemon", [&] { return !hasDaemon(m_project.path().c_str()); });
    }
    EXPECT_EQ(pictures.size(), Workspace::pageNames().size());
    EXPECT_THAT(gui("nowhere").err, HasSubstr("there is no page nowhere"));
}

TEST_F(Window, SpeaksChinese) {
    QTranslator chinese;
    ASSERT_TRUE(chinese.load(":/i18n/penstock_zh_CN.qm"));
    QApplication::installTranslator(&chinese);
    m_daemon.emplace(m_project);
    window().openFolder(m_project.path().c_str());
    awaitLabel("一切正常");
}

} // namespace
} // namespace penstock
