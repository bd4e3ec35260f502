#pragma once

#include "core/io/file.h"
#include "core/model/time.h"
#include "scheduler/process/command.h"

#include <map>

namespace penstock {

/// Short jobs that may hang or crash, such as a probe or a delivery, each in a process of its own. Its caller
/// never waits, and calls `collect` when the descriptor can be read and at `nextWake`.
class Errands {
public:
    struct Order {
        Command command;
        std::string input{};
        Duration timeout{};
        /// Takes its standard output. Such an errand goes on when its starter ends.
        int output = -1;
        off_t largestOutput = 1 << 20;
    };
    struct Ending {
        std::string failure; ///< How it ended, unless with status 0.
        std::string output;  ///< Both of its streams, unless its order took them.
        Duration took;
    };

    explicit Errands(Path folder);
    Errands(Errands&&) = delete;
    ~Errands();

    int descriptor() const { return m_watches.get(); }
    /// `name` must not be that of a running one.
    Result<void> start(const std::string& name, const Order& order, Instant now);
    bool isRunning(const std::string& name) const { return m_running.contains(name); }
    /// Asks one to end, by SIGTERM, if it is running. At `overdue` it is killed.
    void interrupt(const std::string& name, Instant overdue);
    /// Those that have ended, by name. It kills those that are overdue.
    std::map<std::string, Ending> collect(Instant now);
    Instant nextWake() const;

private:
    struct Running {
        pid_t id = 0;
        Descriptor process;
        Descriptor output;
        Instant started;
        Duration timeout;
        bool isKilled = false;
    };

    Path m_folder;
    Descriptor m_watches;
    std::map<std::string, Running> m_running;
};

} // namespace penstock
