//! Text read as dates, under an order and a century that a formula keeps.
//!
//! What is kept is the order's word and the century's last year, each only if some cell depended
//! on it. Each new cell is then read by itself, so that no row's prediction depends on the others.

use super::declaration::{Function, Inputs, Role, function};
use super::reading::first_cell;
use crate::error::Result;
use crate::expr::operators::{as_clear_dates, unclear_date};
use crate::expr::spellings::Spelt;
use crate::table::dates::{
    Century, DateOrder, MAX_DAYS, ShortYears, Survey, Verdict, read_as_date, read_dates,
};
use crate::table::{Kind, Vector};
use crate::words::{exact, quoted};

pub(super) const DATE: Role = Role::Reading {
    spelt: Spelt::Dates,
    learn: |inputs| Ok(Kept::learn(&inputs.values[0], given_order(inputs)?).to_vector()),
    read: date,
};

/// Text that is compared with a date.
pub static COMPARED_DATE: Function = function(
    "[date]",
    "",
    "",
    &[],
    Role::Reading {
        spelt: Spelt::Dates,
        learn: |inputs| Ok(Kept::learn(&inputs.values[0], None).to_vector()),
        read: compared_date,
    },
);

#[derive(Clone, Copy)]
struct Kept {
    order: Option<DateOrder>,
    /// It reaches well past the model's own years, so that later rows follow on from them.
    century: Option<Century>,
}

impl Kept {
    fn learn(source: &Vector, given: Option<DateOrder>) -> Self {
        let order = match survey(source).map(|survey| survey.verdict()) {
            Some(Verdict::Needs(order)) => Some(order),
            _ => None,
        };
        let years = short_years(source, given.or(order).unwrap_or(DateOrder::DayFirst));
        Self {
            order,
            century: years.range().as_ref().map(Century::around),
        }
    }

    fn to_vector(self) -> Vector {
        let order = self.order.map(|order| order.word().to_owned());
        let last_year = self.century.map(|century| century.last_year.to_string());
        Vector::texts(order.into_iter().chain(last_year))
    }

    fn of_vector(learnt: &Vector) -> Self {
        let words = || (0..learnt.len()).filter_map(|index| learnt.label(index));
        let last_year = words().find_map(|word| word.parse::<u16>().ok());
        Self {
            order: words().find_map(|word| DateOrder::named(&word)),
            century: last_year.map(|year| Century {
                last_year: year.into(),
            }),
        }
    }

    fn century(self) -> Century {
        self.century.unwrap_or_else(Century::past)
    }

    fn read(self, text: &Vector) -> Result<Vector> {
        let Some(order) = self.order else {
            return each_date_alone(text, self.century());
        };
        check_order(text, order)?;
        Ok(as_dates(text, order, self.century()))
    }
}

fn given_order(inputs: &Inputs) -> Result<Option<DateOrder>> {
    Ok(DateOrder::named(&inputs.values[1].label_of_scalar()?))
}

/// What the cells that are dates allow.
fn survey(text: &Vector) -> Option<Survey> {
    let readings = text.levels()?.iter().map(|cell| read_as_date(cell));
    Survey::of(readings.filter(Option::is_some))
}

fn short_years(text: &Vector, order: DateOrder) -> ShortYears {
    let cells = text.levels().unwrap_or_default().iter();
    let readings = cells.filter_map(|cell| read_as_date(cell));
    let survey = Survey::of(readings.filter(|reading| reading.allows(order)).map(Some));
    survey.unwrap_or_default().short_years(order)
}

fn date(inputs: &Inputs, learnt: Option<&Vector>) -> Result<Vector> {
    let source = &inputs.values[0];
    if !source.is_text() {
        return days_as_dates(source);
    }
    let given = given_order(inputs)?;
    if let Some(kept) = learnt.map(Kept::of_vector) {
        return match given {
            Some(order) => Ok(as_dates(source, order, kept.century())),
            None => kept.read(source),
        };
    }
    let Some(order) = given.or_else(|| survey(source)?.order(None)) else {
        refuse!("these dates do not settle whether the day, the month or the year comes first";
            "add order=dmy, order=mdy or order=ymd");
    };
    let century = short_years(source, order).century();
    Ok(as_dates(source, order, century))
}

fn days_as_dates(days: &Vector) -> Result<Vector> {
    let is_too_far = |days: &f64| days.is_finite() && days.abs() > MAX_DAYS;
    if let Some(far) = days.values().iter().copied().find(is_too_far) {
        refuse!("{} days since 1970 is past any calendar", exact(far);
            "if these are seconds, divide them by 86400, and if milliseconds, by 86400000");
    }
    Ok(days.with_kind(Kind::Date))
}

/// Unlike `date`, it refuses text that is no date, as a comparison does.
fn compared_date(inputs: &Inputs, learnt: Option<&Vector>) -> Result<Vector> {
    let source = &inputs.values[0];
    if !source.is_text() {
        return Ok(source.clone());
    }
    let Some(learnt) = learnt else {
        return as_clear_dates(source);
    };
    if first_cell(source, |cell| read_as_date(cell).is_none()).is_some() {
        return Err(unclear_date());
    }
    Kept::of_vector(learnt).read(source)
}

/// For a model whose own text needed no order.
fn each_date_alone(text: &Vector, century: Century) -> Result<Vector> {
    let order_of = |cell: &str| Survey::of([read_as_date(cell)])?.order(None);
    let is_ambiguous = |cell: &str| read_as_date(cell).is_some() && order_of(cell).is_none();
    if let Some(cell) = first_cell(text, is_ambiguous) {
        refuse!("{} does not show which part is the day, and neither does the model's own text",
            quoted(cell);
            "write it as \"2024-01-31\", or fit the model with order=dmy, order=mdy or order=ymd \
             in date()");
    }
    let days = |cell: &String| read_as_date(cell)?.under(order_of(cell)?, century);
    let cells = text.levels().unwrap_or_default().iter();
    let days: Vec<f64> = cells.map(|cell| days(cell).unwrap_or(f64::NAN)).collect();
    Ok(text.look_up(&Vector::new(Kind::Date, days)))
}

fn as_dates(text: &Vector, order: DateOrder, century: Century) -> Vector {
    let days = read_dates(text.levels().unwrap_or_default(), order, century);
    text.look_up(&Vector::new(Kind::Date, days))
}

fn check_order(text: &Vector, order: DateOrder) -> Result<()> {
    let contradicts = |cell: &str| read_as_date(cell).is_some_and(|it| !it.allows(order));
    if let Some(cell) = first_cell(text, contradicts) {
        let cell = quoted(cell);
        let first = order.first_part();
        refuse!("{cell} is no date with the {first} first, as the model's own text has it";
            "write it with the {first} first, or as \"2024-01-31\"");
    }
    Ok(())
}
