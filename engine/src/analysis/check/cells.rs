//! Combinations of levels that an interaction needs and the rows lack.

use super::axes::{Levels, Scale};
use super::residuals::Residuals;
use crate::words::listed;

pub struct EmptyCell {
    /// The interaction's place in the formula.
    pub term: usize,
    /// "Class = Crew and Age = Child".
    pub levels: String,
}

/// The first, in the first interaction that has one.
pub fn empty_cell(model: &Residuals) -> Option<EmptyCell> {
    let mut terms = model.fit.formula().terms.iter().enumerate();
    terms.find_map(|(term, variables)| {
        let levels = absent_combination(&factors(model, variables), model.rows())?;
        Some(EmptyCell { term, levels })
    })
}

fn factors<'a>(model: &'a Residuals, variables: &[usize]) -> Vec<(&'a str, &'a Levels)> {
    let mut factors = Vec::new();
    for axis in &model.predictors {
        let mut own = axis.source.variables().iter();
        if let Scale::Levels(levels) = &axis.scale
            && own.any(|index| variables.contains(index))
        {
            factors.push((axis.source.label(), levels));
        }
    }
    factors
}

fn absent_combination(factors: &[(&str, &Levels)], rows: usize) -> Option<String> {
    if factors.len() < 2 {
        return None;
    }
    let mut members: Vec<usize> = (0..rows).collect();
    let codes = absent_among(factors, &mut members)?;
    let named = factors.iter().zip(codes.into_iter().rev());
    Some(listed(named.map(|((label, levels), code)| {
        format!("{label} = {}", levels.names[code])
    })))
}

/// The codes of a combination that these rows lack, the last factor's first.
fn absent_among(factors: &[(&str, &Levels)], rows: &mut [usize]) -> Option<Vec<usize>> {
    let Some(((_, first), others)) = factors.split_first() else {
        return rows.is_empty().then(Vec::new);
    };
    rows.sort_by_key(|&row| first.codes[row]);
    (0..first.names.len()).find_map(|code| {
        let start_of = |code| rows.partition_point(|&row| (first.codes[row] as usize) < code);
        let range = start_of(code)..start_of(code + 1);
        let mut codes = absent_among(others, &mut rows[range])?;
        codes.push(code);
        Some(codes)
    })
}
