//! The difference between each pair of adjusted means.

use super::adjustment::{Adjustment, Family};
use super::average::differences;
use super::held::withhold;
use super::means::Means;
use super::results::{Results, leading_columns, require_few_enough};
use crate::error::Result;
use crate::model::Value;
use crate::table::{Table, Vector};
use crate::words::counted;

/// Each row of `at=` has a family of its own.
pub fn contrasts(means: &Means, adjustment: Adjustment) -> Result<Value> {
    let Means { fit, request, .. } = *means;
    let at = &request.at.table;
    let cells = means.cells.height();
    let pair_count = cells as f64 * (cells as f64 - 1.0) / 2.0;
    require_few_enough(pair_count * at.height() as f64, "pair")?;
    let pairs = pairs_among(cells);
    let mut quantities = Vec::new();
    let mut intervals = Vec::new();
    let mut p = Vec::new();
    let mut largest_family = 0;
    for row in 0..at.height() {
        let mut differences = differences(fit, &means.averages(row)?, &pairs)?;
        for (difference, &pair) in differences.iter_mut().zip(&pairs) {
            if means.is_difference_unknown(pair) {
                withhold(difference);
            }
        }
        let family = Family {
            pairs: &pairs,
            differences: &differences,
        };
        let adjusted = family.adjust(adjustment, request.level, means.context)?;
        intervals.extend(adjusted.intervals);
        let tested = adjusted.p.iter().filter(|p| !p.is_nan()).count();
        largest_family = largest_family.max(tested);
        p.extend(adjusted.p);
        quantities.extend(differences);
    }
    let results = Results {
        labels: labels(at, &means.cells, &pairs),
        quantities,
        intervals,
        p: Some(p),
        are_simultaneous: largest_family > 1 && adjustment != Adjustment::None,
    };
    let mut notes = vec![means.legend()?];
    if largest_family > 1 {
        notes.push(adjustment_note(adjustment, largest_family, at.height()));
    }
    let title = format!("Differences in {}", means.subject());
    results.into_value(
        [title, "difference".into()],
        notes,
        fit,
        request,
        means.context,
    )
}

/// The first with each later one, then the second, and so on.
fn pairs_among(count: usize) -> Vec<[usize; 2]> {
    let with_later = |earlier| (earlier + 1..count).map(move |later| [earlier, later]);
    (0..count).flat_map(with_later).collect()
}

fn labels(at: &Table, cells: &Table, pairs: &[[usize; 2]]) -> Vec<(String, Vector)> {
    let names: Vec<String> = (0..cells.height()).map(|it| cell_name(cells, it)).collect();
    let rows = || 0..at.height() * pairs.len();
    let at_rows: Vec<u32> = rows().map(|row| (row / pairs.len()) as u32).collect();
    let contrast = |row: usize| {
        let [earlier, later] = pairs[row % pairs.len()];
        format!("{} - {}", names[later], names[earlier])
    };
    let mut labels = leading_columns(at, &at_rows);
    labels.push(("contrast".into(), Vector::texts(rows().map(contrast))));
    labels
}

/// "A:low".
fn cell_name(cells: &Table, row: usize) -> String {
    let levels = cells.columns().filter_map(|(_, levels)| levels.label(row));
    levels.collect::<Vec<_>>().join(":")
}

fn adjustment_note(adjustment: Adjustment, pairs: usize, families: usize) -> String {
    let mut family = counted(pairs, "comparison");
    if families > 1 {
        family += " at each row of at=";
    }
    match adjustment {
        Adjustment::Tukey => {
            format!("The p-values and intervals are adjusted for {family}, by Tukey's method.")
        }
        Adjustment::Bonferroni => {
            format!("The p-values and intervals are adjusted for {family}, by Bonferroni's method.")
        }
        Adjustment::Holm => format!(
            "The p-values are adjusted for {family}, by Holm's method. It has no intervals, so \
             these are Bonferroni's."
        ),
        Adjustment::None => format!(
            "Nothing is adjusted for making {family}, so a small p-value may well be chance."
        ),
    }
}
