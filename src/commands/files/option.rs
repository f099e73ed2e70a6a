//! The options that `load` and `scan` share.

use crate::expr::signature::{Param, Takes, named};

pub const SEP: Param = named(
    "sep",
    Takes::Value,
    "the separator: one character, tab or blank",
);

pub const QUOTES: Param = named(
    "quotes",
    Takes::Value,
    "false if quotes are part of the cells' text",
);

pub const DECIMAL: Param = named("decimal", Takes::Value, "the decimal mark: \".\" or \",\"");

pub const SKIP: Param = named("skip", Takes::Value, "the number of lines above the header");

pub const HEADER: Param = named("header", Takes::Value, "false if the first row is data");

pub const UNITS: Param = named(
    "units",
    Takes::Value,
    "the number of lines under the header that are not data; true is 1",
);

pub const ROWS: Param = named(
    "rows",
    Takes::Value,
    "the number of the table's rows, or all to read on past a second header, working \
                     or a total",
);

pub const NA: Param = named(
    "na",
    Takes::Value,
    "more marks for a missing value: one, or a list; [] leaves only the empty cell",
);

pub const TEXT: Param = named(
    "text",
    Takes::Unevaluated,
    "columns to read as text: one, or a list",
);

pub const ENCODING: Param = named(
    "encoding",
    Takes::Value,
    "such as \"utf-16le\" or \"windows-1250\"",
);

pub const DATES: Param = named(
    "dates",
    Takes::Word(&["dmy", "mdy", "ymd"]),
    "day, month or year first, where the file leaves it open",
);

pub const TIMES: Param = named(
    "times",
    Takes::Word(&["hm", "ms"]),
    "whether 3:45 is hours and minutes, or minutes and seconds",
);
