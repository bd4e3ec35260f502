#include "gui/connection/local_daemon.h"

#include "core/model/text.h"

#include <QCoreApplication>
#include <QProcess>

#include <csignal>
#include <sys/syscall.h>
#include <unistd.h>

namespace penstock {

QString penstockProgram() {
    return QCoreApplication::applicationDirPath() + "/penstock";
}

LocalDaemon::LocalDaemon(QString folder) : m_folder(std::move(folder)) {}

void LocalDaemon::start() {
    if (isRunning()) {
        return;
    }
    std::ignore = createPrivateFolder(Path(logFile().toStdString()).parent_path());
    QProcess daemon;
    daemon.setProgram(penstockProgram());
    daemon.setArguments({"-C", m_folder, "daemon"});
    daemon.setStandardInputFile(QProcess::nullDevice());
    daemon.setStandardOutputFile(QProcess::nullDevice());
    daemon.setStandardErrorFile(logFile());
    qint64 id = 0;
    if (!daemon.startDetached(&id)) {
        Q_EMIT ended(tr("%1 could not be started").arg(penstockProgram()));
        return;
    }

    const auto report = [this] {
        m_watch.reset();
        m_process = {};
        Q_EMIT ended(
            QString::fromStdString(lastLines(readFile(logFile().toStdString()).value_or(""), 3, 1000)));
    };
    m_process = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, id, 0)));
    if (!m_process) {
        report();
        return;
    }
    m_watch = std::make_unique<QSocketNotifier>(m_process.get(), QSocketNotifier::Read);
    connect(m_watch.get(), &QSocketNotifier::activated, this, report);
}

bool LocalDaemon::isRunning() const {
    return static_cast<bool>(m_process);
}

void LocalDaemon::stop() const {
    ::syscall(SYS_pidfd_send_signal, m_process.get(), SIGTERM, nullptr, 0);
}

} // namespace penstock
