//! A column that has one type in one file, and another in another.

use super::part::Part;
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use crate::table::dates::{DateOrder, read_date};
use crate::table::numbers::{is_missing_mark, read_number};
use crate::table::read::Options;
use crate::table::types::Type;
use crate::table::vector::Vector;

pub struct Clash<'a> {
    name: &'a str,
    sides: [&'a Part<'a>; 2],
    columns: [Vector; 2],
    options: &'a Options,
}

/// Whether the column is text in some files only. It is refused if text would be wrong.
pub fn is_partly_text(name: &str, parts: &[Part], options: &Options) -> Result<bool> {
    let mut labelled = Vec::new();
    let mut unlabelled = Vec::new();
    let mut texts = Vec::new();
    let mut values = Vec::new();
    let mut may_have_marks = false;
    for part in parts {
        let column = part.table.require(name)?;
        if !column.is_text() && column.is_all_missing() {
            // Among text, `?` and the like are values.
            may_have_marks |= !part.format.stores_column_types();
            continue;
        }
        if part.format.takes("labels") && options.labels != Some(false) {
            match column.column_type() {
                Type::Category => labelled.push(part),
                _ => unlabelled.push(part),
            }
        }
        if column.is_text() {
            texts.push(part);
        } else {
            values.push(part);
        }
    }
    if let (Some(one), Some(other)) = (labelled.first(), unlabelled.first()) {
        return Err(Clash::new(name, [one, other], options)?.about_labels());
    }
    let Some(with_values) = values.first() else {
        return Ok(may_have_marks && !texts.is_empty());
    };
    for with_text in &texts {
        Clash::new(name, [with_text, with_values], options)?.require_nothing_open()?;
    }
    Ok(!texts.is_empty())
}

impl<'a> Clash<'a> {
    pub fn new(name: &'a str, sides: [&'a Part<'a>; 2], options: &'a Options) -> Result<Self> {
        Ok(Self {
            name,
            sides,
            columns: [sides[0].table.require(name)?, sides[1].table.require(name)?],
            options,
        })
    }

    /// The refusal, with these choices and that of text.
    pub fn refusal(&self, mut choices: Vec<String>) -> Error {
        choices.push(self.options.text_choice("to keep both as text", self.name));
        self.error().hint(choices.join("\n"))
    }

    fn error(&self) -> Error {
        let [one, other] = [0, 1].map(|side| {
            let kind = self.columns[side].column_type().name();
            format!("{kind} in {}", self.sides[side].file.display())
        });
        error!("{} is {one}, but {other}", name_as_typed(self.name))
    }

    fn choice(&self, condition: &str, option: &str, value: &str) -> String {
        let settings = [(option, value.to_owned())];
        self.options.typed.choice(condition, &settings)
    }

    fn about_labels(&self) -> Error {
        let mut choices = vec![self.choice("for the codes of all files", "labels", "false")];
        if self.options.labels.is_none() {
            choices.push(self.choice("for their labels", "labels", "true"));
        }
        self.error().hint(choices.join("\n"))
    }

    /// The first side is text, perhaps only for want of a decimal mark or an order of day and month.
    fn require_nothing_open(&self) -> Result<()> {
        if self.sides[0].format.stores_column_types() {
            return Ok(());
        }
        let choices = match self.columns[1].column_type() {
            Type::Date | Type::DateTime if self.options.dates.is_none() => self.date_orders(),
            Type::Number | Type::Whole if self.options.decimal.is_none() => self.decimal_marks(),
            _ => Vec::new(),
        };
        if choices.is_empty() {
            return Ok(());
        }
        Err(self.refusal(choices))
    }

    fn texts(&self) -> impl Iterator<Item = &String> {
        let levels = self.columns[0].levels().unwrap_or_default();
        levels.iter().filter(|text| !is_missing_mark(text))
    }

    fn date_orders(&self) -> Vec<String> {
        let mut choices = Vec::new();
        for order in DateOrder::ALL {
            let fits = |text: &String| read_date(text).is_some_and(|date| date.allows(order));
            if self.texts().all(fits) {
                let condition = format!("if the {} comes first", order.first_part());
                choices.push(self.choice(&condition, "dates", order.word()));
            }
        }
        choices
    }

    fn decimal_marks(&self) -> Vec<String> {
        let readings: Option<Vec<_>> = self.texts().map(|text| read_number(text)).collect();
        if !readings.iter().flatten().any(|it| it.is_ambiguous()) {
            return Vec::new();
        }
        vec![
            self.choice("if the decimal mark is a point", "decimal", "\".\""),
            self.choice("if it is a comma", "decimal", "\",\""),
        ]
    }
}
