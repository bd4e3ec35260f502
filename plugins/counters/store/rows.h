#pragma once

#include "plugins/counters/model/tally.h"

namespace penstock::counters {

/// A tailer numbers its flushes, and stamps each row with the last that changed it.
using FlushNumber = std::int64_t;

/// The one row that every flush of a subject writes. Recent tallies wait in it until there are enough of them
/// to be worth moving to the pages.
struct Head {
    FlushNumber stamp = 0;
    Minute first = INT32_MAX; ///< The earliest and the latest start of any tally that it has had.
    Minute last = 0;
    Figures totals{}; ///< Of all time, those that wait included.
    std::vector<Tally> waiting{};
};

/// A run of a subject's windows of one kind. It is written before the head, so one with a later stamp than
/// its head already holds what waits there.
struct Page {
    struct Cell {
        Figures figures{};
        Sketch users{};
        bool hasMoreUsers = false; ///< In a row of their own.
    };

    FlushNumber stamp = 0;
    std::map<Minute, Cell> cells{};
};

/// Which page holds a window: an hour of minutes, a day of hours, or 32 days.
int pageNumber(Window window, Minute start);
std::string pageKey(std::string_view headKey, int number);
/// Of the users of one window, or without it of all time.
std::string usersKey(std::string_view headKey, std::optional<Minute> start = {});

using StoredRow = std::optional<std::string>;

// A missing row reads as an empty one.
Result<Head> parseHead(const StoredRow& row);
Result<Page> parsePage(const StoredRow& row);
Result<Sketch> parseUsers(const StoredRow& row);

std::string toRow(const Head& head);
std::string toRow(const Page& page);
std::string toRow(const Sketch& users);

/// For a row that cannot be read.
Failure damagedRow();

} // namespace penstock::counters
