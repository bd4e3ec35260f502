#include "gui/look/theme.h"
#include "gui/shell/main_window.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QFile>
#include <QLibraryInfo>
#include <QSettings>
#include <QTranslator>

#include <print>

namespace penstock {
namespace {

constexpr int failedStatus = 1;
constexpr int mistakeStatus = 2;
constexpr int unreachableStatus = 3;

int refuse(const QString& message, int status = mistakeStatus) {
    std::println(stderr, "{}", message.toStdString());
    return status;
}

void translateInto(const QString& language) {
    if (!language.isEmpty()) {
        QLocale::setDefault(QLocale(language));
    }
    for (const auto& [name, folder] : {std::pair<QString, QString>{"penstock", ":/i18n"},
                                       {"qtbase", QLibraryInfo::path(QLibraryInfo::TranslationsPath)}}) {
        if (auto* translator = new QTranslator(qApp); translator->load(QLocale(), name, "_", folder)) {
            QApplication::installTranslator(translator);
        }
    }
}

/// Runs until the window has had nothing more to ask of the daemon for a moment.
int takeScreenshot(MainWindow& window, const QString& file, bool expectsDaemon) {
    QElapsedTimer waited;
    waited.start();
    QTimer clock;
    QObject::connect(&clock, &QTimer::timeout, [&, quietTicks = 0]() mutable {
        const Session* session = window.workspace() != nullptr ? &window.workspace()->session() : nullptr;
        const bool isOnline = session != nullptr ? session->isOnline() : !expectsDaemon;
        quietTicks = isOnline && (session == nullptr || !session->isBusy()) ? quietTicks + 1 : 0;
        // A busy project is never quiet.
        if (const bool isLate = waited.hasExpired(10'000); quietTicks > 30 || (isLate && isOnline)) {
            QApplication::exit(
                window.grab().save(file, "PNG") ? 0 : refuse("cannot write " + file, failedStatus));
        } else if (isLate) {
            QApplication::exit(refuse(session != nullptr ? session->trouble() : "--connect needs a token",
                                      unreachableStatus));
        }
    });
    clock.start(10);
    if (LocalDaemon* daemon = window.workspace() != nullptr ? window.workspace()->daemon() : nullptr) {
        QObject::connect(daemon, &LocalDaemon::ended, &clock, [](const QString& reason) {
            QApplication::exit(refuse(reason, unreachableStatus));
        });
    }
    const int status = QApplication::exec();
    if (window.workspace() != nullptr && window.workspace()->daemon() != nullptr) {
        window.workspace()->daemon()->stop();
    }
    return status;
}

int run() {
    QCommandLineParser parser;
    parser.setApplicationDescription(
        "Penstock's dashboard. It attaches to the project's daemon, or starts one.");
    parser.addPositionalArgument(
        "DIR", "The project's folder; by default the current one, if it is a project", "[DIR]");
    parser.addOptions(
        {{"connect", "Use the daemon at this URL, with the token in PENSTOCK_TOKEN or the keychain", "URL"},
         {"token-file", "For --connect: read the token from a file", "FILE"},
         {"ca-file", "For --connect: trust these certificates", "FILE"},
         {"page", Workspace::pageNames().join(", "), "NAME", "overview"},
         {"screenshot", "Save the page as a PNG once it has loaded, and exit", "FILE"},
         {"theme", "light or dark", "NAME", QSettings().value("theme").toString()},
         {"language", "en or zh_CN", "NAME", QSettings().value("language").toString()}});
    parser.addHelpOption();
    parser.addVersionOption();
    if (!parser.parse(QApplication::arguments())) {
        return refuse(parser.errorText());
    }
    parser.process(QApplication::arguments());
    const QString page = parser.value("page");
    if (!Workspace::pageNames().contains(page)) {
        return refuse(
            QString("there is no page %1; there are %2").arg(page, Workspace::pageNames().join(", ")));
    }
    const QString folder = parser.positionalArguments().value(0, QFile::exists("penstock.yaml") ? "." : "");
    if (!folder.isEmpty() && !QFile::exists(folder + "/penstock.yaml")) {
        return refuse("there is no penstock.yaml in " + folder);
    }
    const auto token = parser.isSet("token-file") ? readFile(parser.value("token-file").toStdString())
                                                  : qgetenv("PENSTOCK_TOKEN").toStdString();
    if (!token) {
        return refuse(QString::fromStdString(token.error().message));
    }

    translateInto(parser.value("language"));
    applyTheme(parser.value("theme"));
    MainWindow window;
    if (parser.isSet("connect")) {
        window.openRemote(parser.value("connect"), QString::fromStdString(*token), parser.value("ca-file"));
    } else if (!folder.isEmpty()) {
        window.openFolder(folder);
    }
    if (window.workspace() != nullptr) {
        window.workspace()->showPage(page);
    }
    window.show();
    return parser.isSet("screenshot")
               ? takeScreenshot(window, parser.value("screenshot"), parser.isSet("connect"))
               : QApplication::exec();
}

} // namespace
} // namespace penstock

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("penstock");
    QApplication::setApplicationName("penstock-gui");
    QApplication::setApplicationVersion(PENSTOCK_VERSION);
    return penstock::run();
}
