//! Text that looks like numbers.

use super::{Level, Suspect, as_missing_marks};
use crate::error::Error;
use crate::table::numbers::{
    DecimalMark, Survey, is_code, is_code_or_power, is_comma_list, is_long_identifier,
    is_missing_mark, is_number, read_number, without_footnote,
};
use crate::words::quoted;

/// Whether the texts are labels, though they be spelt like numbers.
pub fn are_codes<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> bool {
    let mut present = texts.filter(|text| !is_missing_mark(text));
    let has_zeros = present.clone().any(|text| is_code(text) && is_number(text));
    has_zeros || present.all(is_code_or_power)
}

impl Suspect<'_> {
    pub(super) fn as_numbers(&self) -> Option<Error> {
        let name = self.name;
        let odd = self.exceptions(|text| is_number(text) || without_footnote(text).is_some())?;
        if are_codes(self.texts()) || self.are_lists() || self.are_grades() {
            return None;
        }
        let is_marked = |level: &&Level| without_footnote(level.text).is_some();
        let marked: Vec<Level> = self.levels.iter().filter(is_marked).copied().collect();
        Some(if !marked.is_empty() {
            self.about_footnotes(&marked, &odd)
        } else if !odd.is_empty() {
            error!("{name} is mostly numbers, but is text because of {}", self.describe(&odd);
                "load with na={} or write number({name}) to make them missing, or C({name}) for \
                 categories", as_missing_marks(&odd))
        } else {
            self.about_spelling()
        })
    }

    /// `1,2,4` can be no number, so `1,3` beside it is none.
    fn are_lists(&self) -> bool {
        let is_long_list = |text: &str| !is_number(text) && text.split(',').count() > 2;
        let is_short = |text: &str| text.split(',').all(|answer| answer.trim().len() <= 2);
        self.texts()
            .all(|text| is_comma_list(text) && is_short(text))
            && self.texts().any(is_long_list)
    }

    /// Where all are like `4*` or `5 b`, the marks are more likely part of a label.
    fn are_grades(&self) -> bool {
        let is_grade = |text| without_footnote(text).is_some_and(|number| number.len() <= 2);
        self.texts().all(is_grade)
    }

    fn number_survey(&self) -> Survey {
        let mut survey = Survey::default();
        for text in self.texts() {
            let text = without_footnote(text).unwrap_or(text);
            if let Some(reading) = read_number(text) {
                survey.add(text, &reading);
            }
        }
        survey
    }

    fn about_footnotes(&self, marked: &[Level], odd: &[Level]) -> Error {
        let name = self.name;
        let survey = self.number_survey();
        let is_open = survey.ambiguous_comma || survey.ambiguous_point;
        let call = if is_open && survey.evidence().is_none() {
            format!("number({name}, decimal=\".\") or number({name}, decimal=\",\")")
        } else {
            format!("number({name})")
        };
        let mut hint = format!("write {call} to read the numbers and pass over the marks");
        if !odd.is_empty() {
            hint += &format!(", which makes {} missing", self.describe(odd));
        }
        error!("{name} is text because of footnote marks or flags, as in {}", self.describe(marked);
            "{hint}")
    }

    /// Of a column in which every cell by itself is a number.
    fn about_spelling(&self) -> Error {
        let name = self.name;
        let survey = self.number_survey();
        let is_ambiguous = |text: &&str| read_number(text).is_some_and(|it| it.is_ambiguous());
        let needs_comma = |text: &&str| read_number(text).is_some_and(|it| it.point.is_none());
        let cause = if let Some(long) = self.texts().find(|text| is_long_identifier(text)) {
            format!(
                "stays text: as a number, {} could lose digits",
                quoted(long)
            )
        } else if survey.mixes_units() {
            return error!("{name} stays text: it mixes currencies, or percentages with plain \
                           numbers";
                "put them on one scale in the file; number({name}) would drop the signs, and read \
                 10% as 10");
        } else if !survey.is_consistent() {
            "stays text: it mixes decimal points and decimal commas".into()
        } else if survey.evidence().is_none()
            && let Some(example) = self.texts().find(is_ambiguous)
        {
            return error!("{name} stays text: {} could have a thousands mark or a decimal mark",
                quoted(example); "load with decimal=\".\" or decimal=\",\"");
        } else if survey.evidence() == Some(DecimalMark::Comma)
            && self.texts().all(is_comma_list)
            && let Some(example) = self.texts().find(needs_comma)
        {
            let example = quoted(example);
            format!("stays text: {example} could be a list of answers or have a decimal comma")
        } else {
            let example = quoted(self.levels[0].text);
            format!("is text that looks like numbers, as in {example}")
        };
        error!("{name} {cause}"; "write number({name}) for numbers, or C({name}) for categories")
    }
}
