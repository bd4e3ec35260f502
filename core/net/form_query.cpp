#include "core/net/form_query.h"

#include "core/model/text.h"

namespace penstock {

void readQueryAsForm(HttpRequest& request) {
    if (const auto mark = request.rawTarget.find('?');
        request.rawTarget.find('+', mark) != std::string::npos) {
        HttpRequest form;
        form.setTarget(replaceAll(request.rawTarget.substr(mark), "+", "%20"));
        request.query = std::move(form.query);
    }
}

} // namespace penstock
