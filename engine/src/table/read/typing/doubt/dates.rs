//! Text that looks like dates or times.

use super::{Suspect, as_missing_marks};
use crate::error::Error;
use crate::table::dates::{
    DateOrder, Duration, Survey, is_span_of_years, read_date, read_duration,
};
use crate::words::{alternatives, quoted};

impl Suspect<'_> {
    pub(super) fn as_dates(&self) -> Option<Error> {
        let name = self.name;
        let odd = self.exceptions(|text| read_date(text).is_some())?;
        if self.exceptions(is_span_of_years).is_some() {
            return None;
        }
        if !odd.is_empty() {
            return Some(
                error!("{name} is mostly dates, but is text because of {}", self.describe(&odd);
                    "load with na={} or write date({name}) to make them missing, or C({name}) for \
                     categories", as_missing_marks(&odd)),
            );
        }
        let example = quoted(self.levels[0].text);
        Some(match Survey::of(self.texts().map(read_date)) {
            None => error!("{name} stays text: no one order of day, month and year fits its dates";
                "write date({name}, order=dmy) or date({name}, order=mdy), which make the others \
                 missing"),
            Some(survey) if survey.order(None).is_none() => self.about_order(&survey),
            Some(_) => error!("{name} is text that looks like dates, as in {example}";
                "write date({name}) for dates, or C({name}) for categories"),
        })
    }

    fn about_order(&self, survey: &Survey) -> Error {
        let name = self.name;
        let orders = DateOrder::ALL.into_iter();
        let orders: Vec<DateOrder> = orders.filter(|&order| survey.allows(order)).collect();
        let settings = alternatives(orders.iter().map(|it| format!("dates={}", it.word())));
        let is_slip =
            |text: &&str| read_date(text).is_some_and(|it| !it.allows(DateOrder::DayFirst));
        if let [only] = orders[..]
            && let Some(slip) = self.texts().find(is_slip).map(quoted)
        {
            let part = only.first_part();
            return error!("{name} stays text: {slip} is a date only if the {part} comes first";
                "load with {settings}, or with na={slip} if it is a slip");
        }
        let parts = alternatives(orders.iter().map(|it| format!("the {}", it.first_part())));
        error!("{name} stays text: its dates, such as {}, do not settle whether {parts} comes \
                first", quoted(self.levels[0].text); "load with {settings}")
    }

    /// Times with a stray word among them, such as `DNF`.
    pub(super) fn as_times(&self) -> Option<Error> {
        let name = self.name;
        let odd = self.exceptions(|text| read_duration(text).is_some())?;
        self.exceptions(|text| matches!(read_duration(text), Some(Duration::Certain(_))))?;
        if odd.is_empty() {
            return None;
        }
        let marks = as_missing_marks(&odd);
        Some(
            error!("{name} is mostly times, but is text because of {}", self.describe(&odd);
            "load with na={marks} to make them missing, or write C({name}) for categories"),
        )
    }
}
