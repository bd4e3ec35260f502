#include "scheduler/shim/protocol.h"

#include <algorithm>
#include <array>
#include <sys/socket.h>

namespace penstock::shim {
namespace {

// What precedes an order's texts, each of which ends with a NUL byte.
struct Head {
    std::int64_t timeoutMs;
    std::int64_t logLimitBytes;
    std::int64_t owner;
    std::size_t argumentCount;
    std::size_t variableCount;
    std::size_t textBytes;
};

bool receiveAll(int socket, void* bytes, std::size_t size) {
    return ::recv(socket, bytes, size, MSG_WAITALL) == static_cast<ssize_t>(size);
}

} // namespace

bool sendOrder(int socket, const Order& order) {
    std::string message(sizeof(Head), '\0');
    const auto add = [&](const std::string& text) {
        message.append(text, 0, text.find('\0')).push_back('\0');
    };
    add(order.status.file);
    add(order.status.key);
    add(order.logFile);
    for (const auto* texts : {&order.arguments, &order.environment, &order.secrets}) {
        std::ranges::for_each(*texts, add);
    }
    const Head head{order.timeoutMs,        order.logLimitBytes,      order.owner,
                    order.arguments.size(), order.environment.size(), message.size() - sizeof(Head)};
    message.replace(0, sizeof head, reinterpret_cast<const char*>(&head), sizeof head);
    return ::send(socket, message.data(), message.size(), MSG_NOSIGNAL) == std::ssize(message);
}

std::optional<Order> receiveOrder(int socket) {
    Head head{};
    std::string text;
    if (!receiveAll(socket, &head, sizeof head) ||
        !receiveAll(socket, text.assign(head.textBytes, '\0').data(), head.textBytes)) {
        return std::nullopt;
    }
    std::size_t offset = 0;
    const auto take = [&] {
        std::string next = text.c_str() + offset;
        offset += next.size() + 1;
        return next;
    };
    Order order{{take(), take()}, take(), head.timeoutMs, head.logLimitBytes, head.owner};
    std::generate_n(std::back_inserter(order.arguments), head.argumentCount, take);
    std::generate_n(std::back_inserter(order.environment), head.variableCount, take);
    while (offset < text.size()) {
        order.secrets.push_back(take());
    }
    return order;
}

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

} // namespace penstock::shim
