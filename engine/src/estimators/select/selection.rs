//! A finished search: which of its steps is chosen, and what the steps are called.

use super::path::{Action, Path, Step};
use super::scorer::Scorer;
use super::settings::{Method, Select};
use crate::error::Result;
use crate::numeric::stats::argmin;
use crate::resample::{Choice, Score};

pub struct Selection<'a> {
    pub settings: &'a Select,
    pub scorer: &'a Scorer<'a>,
    pub path: Path,
    /// Among the path's steps.
    pub choice: Choice,
}

impl<'a> Selection<'a> {
    pub fn new(scorer: &'a Scorer, path: Path) -> Result<Self> {
        let choice = match scorer.settings.size {
            Some(size) => choose_by_size(scorer, &path.steps, size)?,
            None => choose_by_criterion(scorer, &path.steps)?,
        };
        Ok(Self {
            settings: scorer.settings,
            scorer,
            path,
            choice,
        })
    }

    pub fn chosen_subset(&self) -> &[usize] {
        &self.path.steps[self.choice.chosen()].subset
    }

    pub fn is_least_squares(&self) -> bool {
        self.scorer.model.is_least_squares()
    }

    /// R² or, for other families than least squares', the deviance.
    pub fn goodness(&self, step: &Step) -> f64 {
        match step.fit.likelihood {
            Some(likelihood) => likelihood.deviance,
            None => self.scorer.statistics.r2(step.fit),
        }
    }

    pub fn term_label(&self, term: usize) -> String {
        let formula = self.scorer.model.formula();
        formula.term_label(&formula.terms[term])
    }

    /// "a + b + a:b".
    pub fn subset_label(&self, step: &Step) -> String {
        let labels = step.subset.iter().map(|&term| self.term_label(term));
        labels.collect::<Vec<_>>().join(" + ")
    }

    /// The term that moved, or all those of a best subset.
    pub fn moved_label(&self, step: &Step) -> Option<String> {
        match step.action {
            Action::Start => None,
            Action::Add(term) | Action::Drop(term) => Some(self.term_label(term)),
            Action::Best => Some(self.subset_label(step)),
        }
    }
}

fn choose_by_size(scorer: &Scorer, steps: &[Step], size: usize) -> Result<Choice> {
    let best = (0..steps.len())
        .filter(|&index| steps[index].size() == size)
        .min_by(|&a, &b| steps[a].fit.misfit.total_cmp(&steps[b].fit.misfit));
    let Some(best) = best else {
        let candidates = scorer.model.term_count();
        let largest = steps.iter().map(Step::size).max().unwrap_or(0);
        let cause = match largest < size && size <= candidates {
            true => format!("these rows leave room for {largest}"),
            false => format!("there are {candidates} candidates"),
        };
        refuse!("the search reached no model of {size} terms"; "{cause}");
    };
    Ok(Choice::only(best))
}

fn choose_by_criterion(scorer: &Scorer, steps: &[Step]) -> Result<Choice> {
    let settings = scorer.settings;
    if settings.is_validated() {
        let scores: Vec<Score> = steps.iter().map(|step| step.score).collect();
        let complexity = |index: usize| steps[index].fit.rank as f64;
        return Choice::among(&scores, complexity, settings.validation.rule);
    }
    if settings.method == Method::Best {
        let best = argmin(steps.iter().map(|step| scorer.objective(step)));
        return Ok(Choice::only(best.unwrap_or(0)));
    }
    // The other searches stop at their choice.
    Ok(Choice::only(steps.len() - 1))
}
