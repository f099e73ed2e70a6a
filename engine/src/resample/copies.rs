//! Folds within a bootstrap draw. The original observations are dealt out, and their copies follow
//! them, so that none is predicted from itself.

use super::deal::Portion;
use super::folds::{Folds, Scheme};
use super::structure::Structure;
use crate::error::Result;
use crate::table::groups::Groups;
use crate::table::{Rows, Vector};

pub fn folds_of_draw(
    rows: &Rows,
    structure: &Structure,
    split: impl FnOnce(&Rows) -> Result<Folds>,
) -> Result<Folds> {
    let origins = Vector::counts((0..rows.len()).map(|position| rows.origin(position)));
    let copies = Groups::new(&[origins], rows.len())?;
    let distinct = rows.at(copies.first_rows.iter().map(|&first| first as usize));
    let originals = distinct.with_frequencies(original_frequencies(&distinct, structure)?);
    let dealt = split(&originals)?;

    let mut portions = Vec::with_capacity(rows.len());
    for (part, &fold) in dealt.groups.iter().enumerate() {
        let original = dealt.origins().map_or(part, |all| all[part] as usize);
        let share = dealt.rows.frequency(part) / originals.frequency(original);
        for &position in copies.rows_of(original) {
            portions.push(Portion {
                position,
                fold,
                frequency: share * rows.frequency(position as usize),
            });
        }
    }
    let scheme = match dealt.scheme {
        Scheme::Rolling => Scheme::Rolling,
        Scheme::Partition | Scheme::OneCopyOut => Scheme::Partition,
    };
    let mut folds = Folds::of_portions(rows, portions, scheme, dealt.description);
    folds.names = dealt.names;
    Ok(folds)
}

fn original_frequencies(rows: &Rows, structure: &Structure) -> Result<Option<Vec<f64>>> {
    let Some(freq) = structure.frequencies.first() else {
        return Ok(None);
    };
    let frequencies = freq.node().per_row(&rows.originals())?;
    Ok(Some(frequencies.values().to_vec()))
}

#[cfg(test)]
mod tests {
    use crate::resample::{FoldPlan, Structure};
    use crate::table::{Rows, Table};

    const PLANS: [FoldPlan; 2] = [
        FoldPlan::Shuffled { count: 3, seed: 1 },
        FoldPlan::LeaveOneOut,
    ];

    fn assert_copies_stay_together(draw: &Rows) {
        for plan in PLANS {
            let folds = plan.split(draw, &Structure::default()).unwrap();
            assert_eq!(folds.rows.observations(), draw.observations());
            for fold in folds.held_out() {
                let train = folds.train(fold);
                let trained: Vec<usize> = (0..train.len()).map(|at| train.origin(at)).collect();
                let mut held_out = folds.positions(fold).map(|at| folds.rows.origin(at));
                assert!(!held_out.any(|origin| trained.contains(&origin)));
            }
        }
    }

    #[test]
    fn copies_that_frequencies_count_stay_in_one_fold() {
        let rows = Rows::all(&Table::empty(5));
        let counted = rows.with_frequencies(Some(vec![4.0, 1.0, 3.0, 2.0, 5.0]));
        assert_copies_stay_together(&counted.drawn_from(rows));
    }

    #[test]
    fn copies_that_are_rows_stay_in_one_fold_after_a_verb() {
        let draw = Table::empty(8).drawn_from(&Table::empty(8), &[0, 0, 0, 2, 3, 3, 7, 7]);
        let filtered = draw.take(vec![7, 6, 5, 4, 3, 2, 1]).unwrap();
        assert_copies_stay_together(&Rows::all(&filtered));
    }
}
