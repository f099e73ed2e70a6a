//! A response that counts the successes among each row's trials.

use crate::error::{Error, Located, Result};
use crate::expr::numeric;
use crate::formula::Variable;
use crate::table::Rows;
use crate::words::exact;

/// Missing where the variable is.
pub(super) fn counts_of(trials: &Variable, rows: &Rows) -> Result<Vec<f64>> {
    let values = trials.node().per_row(rows).at(&trials.span)?;
    let counts = numeric(&values).at(&trials.span)?;
    if let Some(position) = counts.iter().position(|&count| is_no_count(count)) {
        let error = error!("trials= needs counts, and {} is {} in {}",
            trials.typed, exact(counts[position]), rows.place(position);
            "give the number of trials in each row, successes and failures together");
        return Err(error.at(&trials.span));
    }
    Ok(counts.to_vec())
}

fn is_no_count(value: f64) -> bool {
    value < 0.0 || value.is_infinite() || value.fract() > 0.0
}

/// The share of each row's trials that succeeded; missing where it has none.
pub(super) fn shares(response: &Variable, trials: &Variable, rows: &Rows) -> Result<Vec<f64>> {
    let values = response.node().per_row(rows)?;
    let name = &response.typed;
    if values.is_text() {
        let error = error!("with trials=, the response counts successes, and {name} is text";
            "if each row stands for several of one outcome, write freq={}", trials.typed);
        return Err(error.at(&response.span));
    }
    let pairs = numeric(&values)?.iter().zip(counts_of(trials, rows)?);
    let share = |(position, (&successes, count)): (usize, (&f64, f64))| {
        if is_no_count(successes) {
            refuse!("with trials=, the response counts successes, and {name} is {} in {}",
                exact(successes), rows.place(position);
                "for a proportion, write I(round({name} * {})) ~ …", trials.typed);
        }
        if successes > count {
            refuse!("{} has more successes than trials: {name} is {}, and {} is {}",
                rows.place(position), exact(successes), trials.typed, exact(count);
                "trials= counts successes and failures together");
        }
        Ok(successes / count)
    };
    let shares: Result<Vec<f64>> = pairs.enumerate().map(share).collect();
    shares.at(&response.span)
}

/// The rows that have a trial. The others must have no success.
pub(super) fn tried_rows(response: &Variable, trials: &Variable, rows: &Rows) -> Result<Rows> {
    let shares = shares(response, trials, rows)?;
    let tried = rows.filter(|position| !shares[position].is_nan());
    if tried.is_empty() {
        return Err(none_is_tried(trials));
    }
    Ok(tried)
}

pub(super) fn none_is_tried(trials: &Variable) -> Error {
    let error = error!("{} is zero in every row", trials.typed; "give at least one row a trial");
    error.at(&trials.span)
}
