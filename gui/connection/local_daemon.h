#pragma once

#include "core/io/file.h"

#include <QObject>
#include <QSocketNotifier>
#include <QString>

#include <memory>

namespace penstock {

/// The `penstock` program beside this one.
QString penstockProgram();

/// A daemon that the dashboard starts for a project without one. It goes on after the dashboard unless it is
/// stopped.
class LocalDaemon : public QObject {
    Q_OBJECT

public:
    explicit LocalDaemon(QString folder);

    void start();
    /// Whether the one that this started is still there.
    bool isRunning() const;
    /// Its tasks go on.
    void stop() const;

Q_SIGNALS:
    /// With the end of its log.
    void ended(const QString& reason);

private:
    QString logFile() const { return m_folder + "/.penstock/daemon.log"; }

    QString m_folder;
    Descriptor m_process;
    std::unique_ptr<QSocketNotifier> m_watch;
};

} // namespace penstock
