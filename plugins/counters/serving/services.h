#pragma once

#include "core/net/event_loop.h"
#include "plugins/counters/counter_settings.h"

namespace penstock::counters {

/// `GET /v1/counters/NAME`, and below it `top`, `funnel` and `status`.
std::shared_ptr<Service> createQueryService(EventLoop& loop);
/// `POST /v1/events/NAME`.
std::shared_ptr<Service> createIntakeService(EventLoop& loop);

enum class Right { Read, Write };

/// The refusal that a request to a counter has earned, if any. Tokens know a counter as `counters.NAME`.
std::optional<HttpResponse> refusalOf(const HttpRequest& request, const Caller* caller, Right right,
                                      const ServiceSetup& setup);

} // namespace penstock::counters
