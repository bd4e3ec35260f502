#pragma once

#include "core/model/json.h"
#include "core/net/http_server.h"
#include "tests/support/loopback_port.h"

#include <mutex>
#include <thread>

namespace penstock {

/// An HTTP server on loopback that keeps what it is sent.
class Receiver {
public:
    using Answer = std::function<HttpResponse(const HttpRequest&)>;

    /// By default it answers 200 `ok`.
    explicit Receiver(Answer answer = {}) : m_answer(std::move(answer)) { start(); }
    Receiver(Receiver&&) = delete;
    ~Receiver() { stop(); }

    void start();
    /// Connections are then refused.
    void stop();

    std::string url(std::string_view path = "/hook") const {
        return "http://" + m_port.address() + std::string(path);
    }
    std::vector<HttpRequest> requests() const;
    /// Waits for the request of this number, from 1.
    HttpRequest await(std::size_t number) const;
    Json awaitJson(std::size_t number) const { return parseJson(await(number).body).value(); }

private:
    LoopbackPort m_port;
    Answer m_answer;
    mutable std::mutex m_mutex;
    std::vector<HttpRequest> m_requests;
    std::unique_ptr<EventLoop> m_loop;
    std::unique_ptr<HttpServer> m_server;
    std::jthread m_thread;
};

} // namespace penstock
