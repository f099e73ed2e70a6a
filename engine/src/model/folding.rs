//! Factors of very many levels, which a summary shows on one line each.

use super::fit::Fit;
use super::wald::Wald;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::places_among;
use crate::report::{Block, Cell, Grid, Report};
use crate::words::{counted, num, p_clause};

/// A factor with more coefficients than a screen has lines would push all else off it.
const MOST_UNFOLDED: usize = 30;

pub struct FoldedTerm {
    pub term: usize,
    /// "300 levels", or for an interaction "299 coefficients".
    pub size: String,
    /// That its coefficients are all zero; `None` for a model with no covariance.
    pub test: Option<Wald>,
}

impl FoldedTerm {
    pub fn of(fit: &Fit, term: usize, context: &Context) -> Result<Self> {
        let recipe = fit.recipe();
        let levels = match fit.formula().terms[term][..] {
            [variable] => recipe.levels(variable),
            _ => None,
        };
        let size = match levels {
            Some(levels) => counted(levels.names.len(), "level"),
            None => counted(fit.listed_count(term), "coefficient"),
        };
        let test = fit.test_terms(&[term], context)?;
        Ok(Self {
            term,
            size,
            test: test.filter(|test| test.df > 0.0),
        })
    }

    /// Missing where there is no test.
    pub fn p(&self) -> f64 {
        self.test.map_or(f64::NAN, |test| test.p)
    }

    fn label(&self, fit: &Fit) -> String {
        let formula = fit.formula();
        formula.term_label(&formula.terms[self.term])
    }

    fn line(&self, fit: &Fit, headers: &[String]) -> Vec<Cell> {
        let mut line = vec![Cell::Blank; headers.len()];
        line[0] = Cell::Text(format!("{} ({})", self.label(fit), self.size));
        if let Some(column) = headers.iter().position(|header| header == "p") {
            line[column] = Cell::P(self.p()).or_blank();
        }
        line
    }

    fn note(&self, fit: &Fit) -> String {
        let label = self.label(fit);
        let test = self.test.map(describe_test).unwrap_or_default();
        format!("{label} is folded to one line; the field coef lists its coefficients.{test}")
    }
}

fn describe_test(test: Wald) -> String {
    if let Some(obstacle) = test.obstacle {
        return format!(" There is no joint test: {}.", obstacle.reason());
    }
    let df = num(test.df);
    let statistic = if test.df_denominator.is_finite() {
        let denominator = num(test.df_denominator);
        format!("F = {} on {df} and {denominator} df", num(test.f))
    } else {
        format!("χ² = {} on {df} df", num(test.f * test.df))
    };
    let p = p_clause(test.p);
    format!(" Wald test that they are all zero: {statistic}, {p}.")
}

impl Fit {
    pub fn has_factor_in(&self, term: usize) -> bool {
        let mut variables = self.formula().terms[term].iter();
        variables.any(|&variable| self.recipe().levels(variable).is_some())
    }

    pub fn is_too_long_to_list(&self, term: usize) -> bool {
        let is_long = self.recipe().term_slots[term].len() > MOST_UNFOLDED;
        is_long && self.has_factor_in(term) && self.listed_count(term) > MOST_UNFOLDED
    }

    fn listed_count(&self, term: usize) -> usize {
        let listed = self.recipe().listed_slots().into_iter();
        listed
            .filter(|slot| self.recipe().term_slots[term].contains(slot))
            .count()
    }

    fn slots_in_summary(&self) -> Vec<usize> {
        let (mut slots, parametric) = (
            self.recipe().listed_slots(),
            self.recipe().parametric_slots(),
        );
        slots.retain(|slot| parametric.binary_search(slot).is_ok());
        slots
    }

    /// Folds the long factors in the report's grid of coefficients, and gives a note on each.
    pub(super) fn fold_long_factors(
        &self,
        report: &mut Report,
        context: &Context,
    ) -> Result<Vec<String>> {
        let Some((grid, slots)) = self.coefficient_grid_in(report) else {
            return Ok(Vec::new());
        };
        let mut notes = Vec::new();
        // From the last, so that the earlier terms' rows stay where they are.
        for (term, own_slots) in self.recipe().term_slots.iter().enumerate().rev() {
            let rows = places_among(&slots, own_slots);
            if rows.len() <= MOST_UNFOLDED
                || !self.has_factor_in(term)
                || self.formula().has_smooth_in(term)
            {
                continue;
            }
            let folded = FoldedTerm::of(self, term, context)?;
            let line = folded.line(self, &grid.headers);
            grid.rows.splice(rows, [line]);
            notes.insert(0, folded.note(self));
        }
        Ok(notes)
    }

    /// With the slot of each row. An estimator may have added columns to it or left rows out, and a
    /// model file holds it whole.
    fn coefficient_grid_in<'a>(
        &self,
        report: &'a mut Report,
    ) -> Option<(&'a mut Grid, Vec<usize>)> {
        let (labels, slots) = (&self.recipe().labels, self.slots_in_summary());
        let slots_in = |grid: &Grid| -> Option<Vec<usize>> {
            let mut later = slots.iter().copied();
            let slot_of = |row: &Vec<Cell>| {
                later.find(|&slot| row.first() == Some(&Cell::text(&labels[slot])))
            };
            grid.rows.iter().map(slot_of).collect()
        };
        report.blocks.iter_mut().find_map(|block| match block {
            Block::Grid(grid) => slots_in(grid).map(|slots| (grid, slots)),
            _ => None,
        })
    }
}
