#include "tests/support/receiver.h"

#include "tests/support/process.h"
#include "tests/support/results.h"

namespace penstock {

void Receiver::start() {
    m_loop = std::make_unique<EventLoop>();
    m_server = must(HttpServer::listen(
        *m_loop, {.address = m_port.address(), .largestBody = 8 << 20}, [this](const HttpRequest& request) {
            const std::scoped_lock lock(m_mutex);
            m_requests.push_back(request);
            return m_answer ? m_answer(request) : HttpResponse{200, "ok", "text/plain"};
        }));
    m_thread = std::jthread([this] { m_loop->run(); });
}

void Receiver::stop() {
    if (m_loop) {
        m_loop->stop();
        m_thread.join();
        m_server.reset();
        m_loop.reset();
    }
}

std::vector<HttpRequest> Receiver::requests() const {
    const std::scoped_lock lock(m_mutex);
    return m_requests;
}

HttpRequest Receiver::await(std::size_t number) const {
    waitUntil(fmt::format("request {} has come", number), [&] { return requests().size() >= number; });
    return requests().at(number - 1);
}

} // namespace penstock
