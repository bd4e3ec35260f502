#include "plugins/counters/counter_engine.h"

#include "plugins/counters/queries/answers.h"
#include "plugins/counters/repair/rebuild.h"
#include "plugins/counters/repair/reconcile.h"
#include "plugins/counters/tailing/tailer.h"

namespace penstock::counters {
namespace {

class CounterEngine final : public Counter {
public:
    CounterEngine(CounterSettings settings, const std::shared_ptr<const ServiceSetup>& setup)
        : m_setup(setup), m_queried(std::move(settings), setup, std::chrono::seconds(5)) {}

    Result<void> tail(const Tailing& tailing, const std::stop_token& stop) override {
        return counters::tail(m_queried.settings(), m_setup, tailing, stop);
    }
    Result<std::string> ask(std::string_view question, Parameters parameters) override {
        return answer(m_queried, question, parameters);
    }
    Result<std::int64_t> rebuild(const Rebuilding& rebuilding, const std::stop_token& stop) override {
        return counters::rebuild(m_queried.settings(), m_setup, rebuilding, stop);
    }
    Result<void> retire(const std::string& tailer) override {
        return counters::retire(m_queried.settings(), m_setup, tailer);
    }
    Result<Comparison> reconcile(Date day, const std::stop_token& stop) override {
        return counters::reconcile(m_queried.settings(), m_setup, day, stop);
    }

private:
    std::shared_ptr<const ServiceSetup> m_setup;
    CounterStore
        m_queried; ///< Writers have their own, since a store may show a writer what it has not settled.
};

} // namespace

Result<std::unique_ptr<Counter>> openCounter(const std::string& name,
                                             const std::shared_ptr<const ServiceSetup>& setup) {
    return std::make_unique<CounterEngine>(TRY(CounterSettings::of(name, *setup)), setup);
}

} // namespace penstock::counters
