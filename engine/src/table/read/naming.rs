//! What every format does about columns whose names are missing or repeated.

use crate::syntax::name_as_typed;
use crate::table::frame::unique_names;
use crate::table::types::Kind;
use crate::table::vector::Vector;

/// Row numbers keep their gaps after a filter, but in fewer rows they cannot be told from doses.
const ROWS_TO_ALLOW_GAPS: usize = 20;
/// The first row that a filter keeps comes this soon, as a rule.
const HIGHEST_FIRST_ROW_NUMBER: f64 = 12.0;
/// Sparser numbers may as well be measurements.
const MAX_ROW_NUMBERS_PER_ROW: f64 = 5.0;

/// `V3` for a third column with no name.
pub fn or_position(name: &str, index: usize) -> String {
    if name.is_empty() {
        return format!("V{}", index + 1);
    }
    name.to_owned()
}

/// Each column gets a name, and a repeated one gets `_2`.
pub fn unique(given: &[String], notes: &mut Vec<String>) -> Vec<String> {
    let numbered = given.iter().enumerate();
    let given: Vec<String> = numbered
        .map(|(index, name)| or_position(name, index))
        .collect();
    let names = unique_names(&given);
    for (given, name) in given.iter().zip(&names) {
        if given != name {
            let [given, name] = [given, name].map(|it| name_as_typed(it));
            notes.push(format!("a repeated {given} is called {name}"));
        }
    }
    names
}

/// They count from 0 or 1, in any order; or they are what a filter has left of such numbers.
pub fn is_row_numbers(column: &Vector) -> bool {
    let mut numbers = column.values().to_vec();
    if column.kind != Kind::Number || !numbers.iter().all(|number| number.fract() == 0.0) {
        return false;
    }
    numbers.sort_by(f64::total_cmp);
    let steps = || numbers.windows(2).map(|pair| pair[1] - pair[0]);
    let (Some(&lowest), Some(&highest)) = (numbers.first(), numbers.last()) else {
        return false;
    };
    if steps().all(|step| step == 1.0) {
        // 0 and 1 alone are more often two groups.
        return lowest == 1.0 || (lowest == 0.0 && highest != 1.0);
    }
    numbers.len() >= ROWS_TO_ALLOW_GAPS
        && (0.0..=HIGHEST_FIRST_ROW_NUMBER).contains(&lowest)
        && highest <= MAX_ROW_NUMBERS_PER_ROW * numbers.len() as f64
        && steps().all(|step| step > 0.0)
        && steps().any(|step| step == 1.0)
}
