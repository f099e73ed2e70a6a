//! What the receipt says about columns.

use crate::syntax::name_as_typed;
use crate::words::{listed, quoted};
use std::collections::BTreeSet;

pub type Remarks = BTreeSet<Remark>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    LeftOut,
    Renamed,
    Index,
    Zone(String),
    UnknownZone(String),
    CutToMicroseconds,
    CutToMilliseconds,
    PastCalendar,
    Periods,
    TimesAsDays,
    LongWholesAsText,
    CategoryOfValues,
    OrderNotStored,
}

impl Remark {
    pub fn about(&self, columns: &[&str]) -> String {
        let names = listed(columns.iter().map(|name| name_as_typed(name)));
        let hold = if columns.len() == 1 { "holds" } else { "hold" };
        match self {
            Self::LeftOut => {
                format!(
                    "left out {names}, which {hold} neither numbers, text, true/false nor dates"
                )
            }
            Self::Renamed => format!("an empty or repeated name became {names}"),
            Self::Index => format!("kept pandas' index as {names}"),
            Self::Zone(zone) => format!("times in {names} are those of {zone}"),
            Self::UnknownZone(zone) => {
                format!(
                    "times in {names} are those of UTC, as the zone {} is unknown",
                    quoted(zone)
                )
            }
            Self::CutToMicroseconds => format!("times in {names} are cut to the microsecond"),
            Self::CutToMilliseconds => format!("far times in {names} are cut to the millisecond"),
            Self::PastCalendar => format!("dates past any calendar are missing in {names}"),
            Self::Periods => format!("periods as their first days in {names}"),
            Self::TimesAsDays => format!("times as days (06:00:00 is 0.25) in {names}"),
            Self::LongWholesAsText => format!("whole numbers past 64 bits as text in {names}"),
            Self::CategoryOfValues => format!("read {names} as categories, as the file has them"),
            Self::OrderNotStored => {
                format!("levels sorted in {names}, as the file does not hold their order")
            }
        }
    }
}
