#pragma once

#include "core/model/result.h"
#include "core/model/setting.h"

// The formats of channels, routes and probes. No error repeats a URL, which may be a secret.
namespace penstock {

/// Just the keys that its `type` takes.
Result<void> checkChannel(const Setting& channel);
Result<void> checkHttpUrl(const Setting& value);
Result<void> checkSmtpUrl(const Setting& value);
/// `a@example.com` or `Name <a@example.com>`.
Result<void> checkMailbox(const Setting& value);
/// That each pattern for `alertname` and `severity` could match something.
Result<void> checkMatchers(const Setting& map);
Result<void> checkOwnLabel(const Setting& name);
/// One kind of probe, with just the keys that it takes.
Result<void> checkProbe(const Setting& probe);

} // namespace penstock
