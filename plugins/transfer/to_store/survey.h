#pragma once

#include "plugins/transfer/to_store/rejects.h"

namespace penstock {

/// What a load is about to do.
struct Survey {
    SourcePass pass;
    KeyList keys{};     ///< Those of the accepted rows.
    KeyList leftOver{}; ///< Those of the holdings that are not among them, which a sync deletes.
    KeySplits splits{};
    /// All the rows to write, if they are few. Otherwise the source must be read again.
    std::optional<std::vector<RowBlock>> changedRows{};
};

/// Reads the source, writes nothing, and applies every guard that depends on the rows. The result's splits
/// include the `earlier` ones.
Result<Survey> surveySource(const Load& load, const Holdings& holdings, const KeySplits& earlier,
                            Rejects& rejects);

} // namespace penstock
