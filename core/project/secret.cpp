#include "core/project/secret.h"

#include "core/model/text.h"

namespace penstock {

Result<Secret> Secret::from(const Setting& setting) {
    if (setting.isMap() && setting.children.size() == 1) {
        const Setting& reference = setting.children.front();
        if (!reference.text.empty() && (reference.key == "env" || reference.key == "file")) {
            return Secret{reference.key == "env" ? Place::Environment : Place::File, reference.text};
        }
    }
    return invalid(
        "a secret is written {{env: NAME}} or {{file: PATH}}, so that its value stays out of the project");
}

Setting Secret::toSetting(const std::set<Secret>& secrets) {
    Setting list{.kind = Setting::Kind::List};
    for (const Secret& secret : secrets) {
        list.children.emplace_back().set(secret.place == Place::Environment ? "env" : "file",
                                         Setting::scalar(secret.name));
    }
    return list;
}

Result<std::set<Secret>> Secret::allFrom(const Setting& list) {
    std::set<Secret> secrets;
    for (const Setting& reference : list.children) {
        secrets.insert(TRY(from(reference)));
    }
    return secrets;
}

Result<std::string> Secret::read(const Path& projectFolder) const {
    if (place == Place::Environment) {
        const char* value =
            std::getenv(name.c_str()); // NOLINT(concurrency-mt-unsafe): nothing sets variables
        if (value == nullptr) {
            return invalid("the secret's environment variable {} is not set", name);
        }
        return value;
    }
    constexpr std::size_t largest = 64 << 10;
    std::string value(withoutByteOrderMark(TRY(readFile(projectFolder / name, largest).within("secret"))));
    value.erase(value.find_last_not_of("\r\n") + 1);
    return value;
}

} // namespace penstock
