//! Best subsets by branch and bound. Dropping terms never lowers the misfit, so a branch
//! whose largest model is already worse than the best of every size within it need not be opened.

use super::criterion::Criterion;
use super::hierarchy::Marginality;
use super::path::{Action, Path, Step, Subset};
use super::scorer::Scorer;
use super::split::Split;
use super::sweep::{SweepMatrix, sweep};
use crate::context::Task;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::resample::Score;

/// The time grows exponentially, and past this not even good bounds save it.
const MOST_CANDIDATES: usize = 60;

/// Where the large models all fit exactly they bound nothing, so nearly every subset is fitted.
const MOST_CANDIDATES_WITHOUT_BOUNDS: usize = 20;

/// By maximum likelihood every subset that is not cut off is fitted from its rows.
const MOST_CANDIDATES_BY_LIKELIHOOD: usize = 15;

/// Misfits within this share of each other differ only by rounding; the first found stays.
const TIE_TOLERANCE: f64 = 1e-12;

pub fn search(scorer: &Scorer, marginality: &Marginality) -> Result<Path> {
    require_feasible(scorer)?;
    // Each fold finds its own best subsets; those of all the rows have seen the held-out ones.
    let mut splits = vec![&scorer.all_rows];
    splits.extend(&scorer.validation.splits);
    let searches = scorer
        .model
        .each(&splits, |split| BranchAndBound::run(split, marginality))?;
    let on_all_rows = &searches[0];
    let on_folds = &searches[1..];
    let mut steps = steps_of(scorer, &on_all_rows.best_by_size, on_folds)?;
    if scorer.settings.criterion != Criterion::CrossValidation {
        let rivals = steps_of(scorer, &on_all_rows.best_by_width, on_folds)?;
        insert_if_best(scorer, &mut steps, rivals);
    }
    let best = match scorer.model.is_least_squares() {
        true => "smallest residual sum of squares",
        false => "greatest likelihood",
    };
    Ok(Path {
        steps,
        tried: Vec::new(),
        stopping_note: format!("Each row is the subset of its size with the {best}."),
    })
}

fn require_feasible(scorer: &Scorer) -> Result<()> {
    let count = scorer.model.term_count();
    if !scorer.model.is_least_squares() && count > MOST_CANDIDATES_BY_LIKELIHOOD {
        refuse!("{count} candidates are too many for best subsets, which by maximum likelihood \
                 takes up to {MOST_CANDIDATES_BY_LIKELIHOOD}";
            "use method=both, or lasso");
    }
    let most = if scorer.is_too_wide_to_fit() {
        MOST_CANDIDATES_WITHOUT_BOUNDS
    } else {
        MOST_CANDIDATES
    };
    if count > most {
        refuse!("{count} candidates are too many for best subsets, which takes up to \
                 {MOST_CANDIDATES} and needs more rows than columns";
            "use method=forward, or lasso");
    }
    if let Criterion::P(_) = scorer.settings.criterion {
        refuse!("p-values cannot rank subsets that are not nested";
            "use by=bic or by=cv with method=best");
    }
    Ok(())
}

/// Scores the subsets, and leaves out those with no degree of freedom.
fn steps_of(
    scorer: &Scorer,
    incumbents: &[Option<Incumbent>],
    on_folds: &[BranchAndBound],
) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for Incumbent { subset, .. } in incumbents.iter().flatten() {
        let fit = scorer.all_rows.fit(subset)?;
        let score = if on_folds.is_empty() {
            scorer.in_sample_score(fit)
        } else {
            validated_score(scorer, subset.len(), on_folds)?
        };
        let action = if subset.is_empty() {
            Action::Start
        } else {
            Action::Best
        };
        if action == Action::Start || scorer.statistics.df_resid(fit) > 0.0 {
            steps.push(Step {
                action,
                subset: subset.clone(),
                fit,
                score,
            });
        }
    }
    Ok(steps)
}

/// The held-out error of each fold's own best subset of this size.
fn validated_score(scorer: &Scorer, size: usize, on_folds: &[BranchAndBound]) -> Result<Score> {
    let mut losses = Vec::new();
    for fold in on_folds {
        if let Some(best) = &fold.best_by_size[size] {
            losses.push(fold.split.evaluate(&best.subset)?.test_loss);
        }
    }
    Ok(scorer.validation.pooled(losses))
}

/// With factors, the subset of least misfit for its size may lose to one with fewer columns.
fn insert_if_best(scorer: &Scorer, steps: &mut Vec<Step>, rivals: Vec<Step>) {
    let objective = |step: &Step| scorer.objective(step);
    let best_rival = rivals
        .into_iter()
        .min_by(|a, b| objective(a).total_cmp(&objective(b)));
    if let Some(rival) = best_rival
        && steps.iter().all(|step| objective(&rival) < objective(step))
    {
        let position = steps.partition_point(|step| step.size() <= rival.size());
        steps.insert(position, rival);
    }
}

/// The best subset so far of some size or width.
#[derive(Clone)]
struct Incumbent {
    misfit: f64,
    subset: Subset,
}

fn beats(misfit: f64, incumbent: &Option<Incumbent>) -> bool {
    incumbent
        .as_ref()
        .is_none_or(|best| misfit < best.misfit * (1.0 - TIE_TOLERANCE))
}

/// The models that hold the `fixed` terms and any of the `free` ones.
struct Branch {
    fixed: Vec<usize>,
    free: Vec<usize>,
    /// The free terms' slots, swept in, and last the response. `None` where every subset must be
    /// fitted from its rows.
    matrix: Option<Matrix>,
}

impl Branch {
    fn free_without(&self, index: usize) -> Vec<usize> {
        [&self.free[..index], &self.free[index + 1..]].concat()
    }
}

/// A branch's largest model without one of its free terms.
struct Removal {
    /// Among the free terms.
    index: usize,
    misfit: f64,
}

/// The search on one split's training rows. A subset's size counts its terms and its width their
/// columns; the two differ with factors.
struct BranchAndBound<'a> {
    split: &'a Split<'a>,
    marginality: &'a Marginality,
    /// What turns the response's element of a branch's matrix into a residual sum of squares.
    rss_scale: f64,
    best_by_size: Vec<Option<Incumbent>>,
    best_by_width: Vec<Option<Incumbent>>,
}

impl<'a> BranchAndBound<'a> {
    fn run(split: &'a Split, marginality: &'a Marginality) -> Result<Self> {
        let all_terms = split.model.all_terms();
        let swept = swept_to_full_model(split, marginality, &all_terms);
        let mut search = Self {
            split,
            marginality,
            rss_scale: swept.as_ref().map_or(0.0, SweepMatrix::rss_scale),
            best_by_size: vec![None; all_terms.len() + 1],
            best_by_width: vec![None; split.recipe.layout.slots],
        };
        search.offer(split.fit(&all_terms)?.misfit, &[], &all_terms);
        search.offer(split.fit(&[])?.misfit, &[], &[]);
        let context = split.model.context;
        let progress = context.start("searching subsets", all_terms.len());
        let root = Branch {
            fixed: Vec::new(),
            free: all_terms,
            // The first slot is the intercept's, which never moves.
            matrix: swept.map(|swept| swept.matrix.view_range(1.., 1..).into_owned()),
        };
        search.explore(&root, Some(&progress))?;
        Ok(search)
    }

    fn explore(&mut self, branch: &Branch, progress: Option<&Task>) -> Result<()> {
        self.split.model.context.checkpoint()?;
        let mut removals = self.offer_removals(branch)?;
        // The largest branches lack the most important terms, and so have the best chance of being
        // cut.
        removals.sort_by(|a, b| b.misfit.total_cmp(&a.misfit));
        let order: Vec<usize> = removals.iter().map(|removal| removal.index).collect();
        let terms: Vec<usize> = order.iter().map(|&index| branch.free[index]).collect();
        // Each child lacks one term, fixes those before it and leaves those after it free. The last
        // would have none free, and its one model has been offered.
        for (position, removal) in removals.iter().enumerate().rev().skip(1) {
            let fixed = [&branch.fixed, &terms[..position]].concat();
            let free = &terms[position + 1..];
            if self.could_improve(removal.misfit, &fixed, free.len()) {
                let child = Branch {
                    fixed,
                    free: free.to_vec(),
                    matrix: self.matrix_without(branch, removal.index, &order[position + 1..]),
                };
                self.explore(&child, None)?;
            }
            if let Some(progress) = progress {
                progress.step()?;
            }
        }
        Ok(())
    }

    /// Fits and offers the branch's largest model without each free term in turn.
    fn offer_removals(&mut self, branch: &Branch) -> Result<Vec<Removal>> {
        let mut removals = Vec::with_capacity(branch.free.len());
        let mut first_row = 0;
        for (index, &term) in branch.free.iter().enumerate() {
            let others = branch.free_without(index);
            let misfit = match self.swept_rss_without(branch, index, first_row) {
                Some(misfit) => misfit,
                None => self.split.fit(&union(&branch.fixed, &others))?.misfit,
            };
            self.offer(misfit, &branch.fixed, &others);
            removals.push(Removal { index, misfit });
            first_row += self.width(&[term]);
        }
        Ok(removals)
    }

    /// From the branch's matrix, in which the free term at `index` starts at `first_row`.
    fn swept_rss_without(&self, branch: &Branch, index: usize, first_row: usize) -> Option<f64> {
        let matrix = branch.matrix.as_ref()?;
        let unexplained = if self.width(&[branch.free[index]]) == 1 {
            // The one element of a sweep that is needed.
            let response = matrix.nrows() - 1;
            matrix[(response, response)]
                - matrix[(first_row, response)].powi(2) / matrix[(first_row, first_row)]
        } else {
            self.matrix_without(branch, index, &[])?[(0, 0)]
        };
        Some(unexplained * self.rss_scale)
    }

    /// The branch's matrix after sweeping out the free term at `index`, for those at `kept` only.
    fn matrix_without(&self, branch: &Branch, index: usize, kept: &[usize]) -> Option<Matrix> {
        let matrix = branch.matrix.as_ref()?;
        let mut rows = Vec::with_capacity(matrix.nrows());
        for &index in [index].iter().chain(kept) {
            let first_row = self.width(&branch.free[..index]);
            rows.extend(first_row..first_row + self.width(&[branch.free[index]]));
        }
        rows.push(matrix.nrows() - 1);
        let mut part = Matrix::from_fn(rows.len(), rows.len(), |a, b| matrix[(rows[a], rows[b])]);
        let leaving = self.width(&[branch.free[index]]);
        for pivot in 0..leaving {
            sweep(&mut part, pivot);
        }
        Some(part.view_range(leaving.., leaving..).into_owned())
    }

    /// Keeps the subset of these terms if it is allowed, and the best of its size or width.
    fn offer(&mut self, misfit: f64, fixed: &[usize], free: &[usize]) {
        let size = fixed.len() + free.len();
        let width = self.width(fixed) + self.width(free);
        for incumbent in [&mut self.best_by_size[size], &mut self.best_by_width[width]] {
            if beats(misfit, incumbent) {
                let subset = union(fixed, free);
                if self.marginality.allows(&subset) {
                    *incumbent = Some(Incumbent { misfit, subset });
                }
            }
        }
    }

    /// Whether a branch is worth opening, given that no model in it does better than
    /// `least_misfit`.
    fn could_improve(&self, least_misfit: f64, fixed: &[usize], free_count: usize) -> bool {
        let is_beaten = |incumbent| beats(least_misfit, incumbent);
        let of_its_sizes = &self.best_by_size[fixed.len()..fixed.len() + free_count];
        if of_its_sizes.iter().any(is_beaten) {
            return true;
        }
        // By any criterion, a model loses to one that fits as well with no more columns.
        let no_wider = &self.best_by_width[..=self.width(fixed)];
        no_wider.iter().all(is_beaten)
    }

    fn width(&self, terms: &[usize]) -> usize {
        let term_slots = &self.split.recipe.term_slots;
        terms.iter().map(|&term| term_slots[term].len()).sum()
    }
}

/// The matrix with every term swept in, if sweeping terms out of it gives every allowed subset:
/// each term must keep its coding whatever else is there, and the columns must be independent.
fn swept_to_full_model(
    split: &Split,
    marginality: &Marginality,
    all_terms: &[usize],
) -> Option<SweepMatrix> {
    let (recipe, context) = (&split.recipe, split.model.context);
    let keeps_coding = |&term: &usize| recipe.codes_alike(&marginality.with_ancestors(term));
    let slots = recipe.slots_of(all_terms);
    let mut swept = split.fitting_sweep()?.clone();
    if !all_terms.iter().all(keeps_coding) || swept.rss(&slots, context).is_none() {
        return None;
    }
    let has_arrived = swept.sweep_to(&slots, context);
    has_arrived.then_some(swept)
}

fn union(fixed: &[usize], free: &[usize]) -> Subset {
    let mut subset = [fixed, free].concat();
    subset.sort_unstable();
    subset
}
