#include "plugins/counters/serving/services.h"

#include "core/model/text.h"

namespace penstock::counters {

std::optional<HttpResponse> refusalOf(const HttpRequest& request, const Caller* caller, Right right,
                                      const ServiceSetup& setup) {
    if (caller == nullptr) {
        return unknownTokenResponse();
    }
    const bool reads = right == Right::Read;
    const bool isRoute = request.path.size() == 3 || (reads && request.path.size() == 4);
    if (!isRoute ||
        (reads ? request.method != "GET" && request.method != "HEAD" : request.method != "POST")) {
        return errorResponse(
            {Error::Kind::NotFound, fmt::format("the API has no {} {}", printable(request.method),
                                                shortened(request.target(), 200))},
            isRoute ? 405 : 404);
    }
    const std::string scope = "counters." + request.path[2];
    if (!(reads ? caller->mayRead(scope) : caller->mayWrite(scope))) {
        return errorResponse({Error::Kind::Invalid, fmt::format("the token {} may not {} {}", caller->name,
                                                                reads ? "read" : "write", excerpt(scope))},
                             403);
    }
    if (setup.file()["counters"].find(request.path[2]) == nullptr) {
        return errorResponse({Error::Kind::NotFound, "there is no counter " + excerpt(request.path[2])});
    }
    return std::nullopt;
}

} // namespace penstock::counters
