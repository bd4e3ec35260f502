#include "gui/pages/counters/recent_windows.h"
#include "gui/widgets/choice_box.h"
#include "tests/gui/desktop.h"
#include "tests/support/counting_project.h"
#include "tests/support/loopback_port.h"
#include "tests/support/test_daemon.h"

#include <QJsonArray>
#include <QLineEdit>
#include <QTest>
#include <gmock/gmock.h>

namespace penstock {
namespace {

class CountersOnTheDashboard : public testing::Test, protected Desktop {
protected:
    void showPage() {
        m_daemon.emplace(m_project);
        window().openFolder(m_project.path().c_str());
        click("Counters");
    }

    void choose(const QString& name, const QString& value) {
        auto& box = find<ChoiceBox>(name);
        await("it is offered", [&] { return box.findData(value) >= 0; });
        box.setCurrentIndex(box.findData(value));
        Q_EMIT box.activated(box.currentIndex());
    }

    CountingProject m_project;
    std::optional<TestDaemon> m_daemon;
};

TEST_F(CountersOnTheDashboard, FollowsTheCountsAndNarrowsToADomainOrAClickedKey) {
    const char* const odd = "https://a.com/<b>上海</b>?x=1&y=%20+";
    m_project.log(odd, "view", 4);
    m_project.log(odd, "buy");
    m_project.log("https://b.com/", "view", 6);
    showPage();
    choose("metric", "view");
    awaitLabel("view 10  ·  amount 25");
    EXPECT_EQ(cell("top", "https://b.com/").row(), 0);
    m_project.log("https://b.com/", "view");
    awaitLabel("view 11");
    cell("tailers", "12");

    clickCell("top", cell("top", odd));
    awaitLabel("view 4");
    awaitLabel(odd);
    cell("funnel", "25.0%");

    auto& key = find<QLineEdit>("key");
    key.selectAll();
    QTest::keyClick(&key, Qt::Key_Backspace);
    auto& domain = find<QLineEdit>("domain");
    QTest::keyClicks(&domain, "b.com");
    QTest::keyClick(&domain, Qt::Key_Return);
    choose("window", "day");
    awaitLabel("view 7");
    await("only the domain's keys are listed", [&] { return find<RecordList>("top").records().size() == 1; });

    m_project.append("not JSON\n");
    awaitLabel("shop has bad lines");
}

TEST_F(CountersOnTheDashboard, SaysHowToBeginAndWhenAStoreIsDown) {
    m_project.settings("listen: 127.0.0.1:0");
    showPage();
    awaitLabel("Nothing is counted yet");
    const LoopbackPort closed;
    m_project.describe("store: s",
                       fmt::format("connections: {{s: {{type: redis, servers: ['{}']}}}}", closed.address()));
    awaitLabel("The store does not answer");
}

TEST_F(CountersOnTheDashboard, ShowsAViewerOnlyTheTailers) {
    m_project.log("k", "view", 1234);
    m_daemon.emplace(m_project);
    window().openRemote(m_daemon->url().c_str(), m_project.ok({"token", "add", "guest"}).c_str());
    click("Counters");
    cell("tailers", "1,234");
    awaitLabel("A viewer cannot read counts");
    EXPECT_FALSE(window().findChild<RecordList*>("top")->isVisible());
}

QJsonObject windowAt(const char* start, int views) {
    return {{"start", start}, {"totals", QJsonObject{{"view", views}}}};
}

TEST(RecentWindows, FillInZerosInTheProjectsZone) {
    const RecentWindows hours("hour",
                              QDateTime::fromString("2027-01-05T06:10:30.500+05:30", Qt::ISODateWithMs));
    EXPECT_EQ(hours.from().toStdString(), "2027-01-03T07:00:00+05:30");
    const QJsonArray series{windowAt("2027-01-05T04:00:00+05:30", 3),
                            windowAt("2027-01-05T06:00:00+05:30", 5),
                            windowAt("2027-01-05T07:00:00+05:30", 9)};
    const ChartData chart = hours.chartOf(series, "view");
    EXPECT_THAT(chart.series.at(0).values.last(4), testing::ElementsAre(0, 3, 0, 5));
    EXPECT_EQ(chart.labels.back().toStdString(), "2027-01-05 06:00");
    EXPECT_TRUE(hours.chartOf(series, "buy").labels.isEmpty());
}

TEST(RecentWindows, KeepDaysInPlaceOverAChangeOfTheClocks) {
    const RecentWindows days("day", QDateTime::fromString("2027-03-29T00:30:00+02:00", Qt::ISODate));
    const ChartData chart = days.chartOf(
        QJsonArray{windowAt("2027-03-27T00:00:00+01:00", 3), windowAt("2027-03-29T00:00:00+02:00", 5)},
        "view");
    EXPECT_THAT(chart.series.at(0).values.last(3), testing::ElementsAre(3, 0, 5));
}

} // namespace
} // namespace penstock
