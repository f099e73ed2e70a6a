//! Best subsets by branch and bound. Dropping terms never lowers the residual sum, so a branch whose largest model is
//! already worse than the best of every size within it need not be opened.

use super::arena::{Arena, Fit, Split};
use super::hierarchy::Lineage;
use super::sweep::sweep;
use super::{Criterion, Path, Step, Subset};
use crate::context::{Progress, checkpoint};
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::columns::in_parallel;
use crate::resample::Score;

const MOST_CANDIDATES: usize = 60;

/// The models that hold the `fixed` terms and any of the `free` ones.
struct Branch {
    fixed: Subset,
    free: Vec<usize>,
    /// The free terms' slots, swept in, and last the response. `None` where every subset must be fitted from its rows.
    matrix: Option<Matrix>,
}

struct Bounds<'a> {
    split: &'a Split,
    lineage: &'a Lineage,
    response_scale: f64,
    /// The least residual sum found, by number of terms and by number of columns. They differ with factors.
    by_size: Vec<Option<(f64, Subset)>>,
    by_width: Vec<Option<(f64, Subset)>>,
}

impl Bounds<'_> {
    fn width(&self, terms: &[usize]) -> usize {
        terms
            .iter()
            .map(|&term| self.split.recipe.term_slots[term].len())
            .sum()
    }

    fn offer(&mut self, rss: f64, fixed: &[usize], free: &[usize]) {
        let (size, width) = (
            fixed.len() + free.len(),
            self.width(fixed) + self.width(free),
        );
        for record in [&mut self.by_size[size], &mut self.by_width[width]] {
            if record
                .as_ref()
                .is_none_or(|(best, _)| rss < *best * (1.0 - 1e-12))
            {
                let mut subset = [fixed, free].concat();
                subset.sort_unstable();
                if self.lineage.allows(&subset) {
                    *record = Some((rss, subset));
                }
            }
        }
    }

    fn could_improve(&self, rss: f64, fixed: &[usize], free: usize) -> bool {
        let beats = |record: &Option<(f64, Subset)>| {
            record
                .as_ref()
                .is_none_or(|(best, _)| rss < *best * (1.0 - 1e-12))
        };
        self.by_size[fixed.len()..fixed.len() + free]
            .iter()
            .any(beats)
            || self.by_width[..=self.width(fixed)].iter().all(beats)
    }

    /// The places of these free terms' slots in a branch's matrix.
    fn places(&self, free: &[usize], wanted: impl Iterator<Item = usize>) -> Vec<usize> {
        wanted
            .flat_map(|index| (self.width(&free[..index])..).take(self.width(&free[index..=index])))
            .collect()
    }

    /// The branch's matrix after dropping one free term, for the terms `kept` only.
    fn dropped(&self, branch: &Branch, index: usize, kept: &[usize]) -> Option<Matrix> {
        let matrix = branch.matrix.as_ref()?;
        let places = [
            self.places(
                &branch.free,
                [index].into_iter().chain(kept.iter().copied()),
            ),
            vec![matrix.nrows() - 1],
        ]
        .concat();
        let (mut part, leaving) = (
            Matrix::from_fn(places.len(), places.len(), |a, b| {
                matrix[(places[a], places[b])]
            }),
            self.width(&branch.free[index..=index]),
        );
        (0..leaving).for_each(|pivot| sweep(&mut part, pivot));
        Some(part.view_range(leaving.., leaving..).into_owned())
    }

    fn explore(&mut self, branch: &Branch, progress: Option<&Progress>) -> Result<()> {
        checkpoint()?;
        let without = |index: usize| [&branch.free[..index], &branch.free[index + 1..]].concat();
        let (mut costs, mut place) = (Vec::new(), 0);
        for index in 0..branch.free.len() {
            let width = self.width(&branch.free[index..=index]);
            let share = match &branch.matrix {
                Some(matrix) if width == 1 => Some(matrix.nrows() - 1).map(|last| {
                    matrix[(last, last)] - matrix[(place, last)].powi(2) / matrix[(place, place)]
                }),
                _ => self.dropped(branch, index, &[]).map(|left| left[(0, 0)]),
            };
            let from_rows = || {
                let mut subset = [branch.fixed.clone(), without(index)].concat();
                subset.sort_unstable();
                self.split.evaluate(&subset).map(|(fit, _)| fit.rss)
            };
            let rss = share.map_or_else(from_rows, |share| Ok(share * self.response_scale))?;
            self.offer(rss, &branch.fixed, &without(index));
            costs.push((rss, index));
            place += width;
        }
        // The largest branches lack the most important terms, and so have the best chance of being cut.
        costs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let order: Vec<usize> = costs.iter().map(|(_, index)| *index).collect();
        let terms = |indices: &[usize]| {
            indices
                .iter()
                .map(|&index| branch.free[index])
                .collect::<Vec<usize>>()
        };
        for (rank, &(rss, index)) in costs.iter().enumerate().rev().skip(1) {
            let (fixed, rest) = (
                [branch.fixed.clone(), terms(&order[..rank])].concat(),
                &order[rank + 1..],
            );
            if self.could_improve(rss, &fixed, rest.len()) {
                self.explore(
                    &Branch {
                        fixed,
                        free: terms(rest),
                        matrix: self.dropped(branch, index, rest),
                    },
                    None,
                )?;
            }
            progress.map_or(Ok(()), Progress::step)?;
        }
        Ok(())
    }
}

fn best_of<'a>(split: &'a Split, lineage: &'a Lineage) -> Result<Bounds<'a>> {
    let all: Subset = (0..split.recipe.term_slots.len()).collect();
    let (slots, response) = (split.recipe.slots_of(&all), split.recipe.layout.slots);
    let is_separable = all
        .iter()
        .all(|&term| split.recipe.codes_alike(&lineage.with_ancestors(term)));
    let swept = split.swept.clone().and_then(|mut swept| {
        (is_separable && swept.regress(&slots, false).is_some() && swept.move_to(&slots))
            .then_some(swept)
    });
    let response_scale = swept
        .as_ref()
        .map_or(0.0, |swept| swept.scales[response].powi(2));
    let mut bounds = Bounds {
        split,
        lineage,
        response_scale,
        by_size: vec![None; all.len() + 1],
        by_width: vec![None; response],
    };
    bounds.offer(split.evaluate(&all)?.0.rss, &[], &all);
    bounds.offer(split.evaluate(&[])?.0.rss, &[], &[]);
    let matrix = swept.map(|swept| swept.matrix.view_range(1.., 1..).into_owned());
    bounds.explore(
        &Branch {
            fixed: Vec::new(),
            matrix,
            free: all.clone(),
        },
        Some(&Progress::start("searching subsets", all.len())),
    )?;
    Ok(bounds)
}

pub fn search(arena: &mut Arena, lineage: &Lineage) -> Result<Path> {
    let (count, criterion) = (arena.term_count(), arena.settings.criterion);
    if count > MOST_CANDIDATES
        || arena.training.recipe.layout.slots as f64 >= 2.0 * arena.baseline.n && count > 20
    {
        refuse!("{count} candidates are too many for best subsets, which takes up to {MOST_CANDIDATES} and needs more rows than columns";
            "use method=forward, or lasso");
    }
    if let Criterion::P(_) = criterion {
        refuse!("p-values cannot rank subsets that are not nested"; "use by=bic or by=cv with method=best");
    }
    // Each fold finds its own best subsets; those of all the rows have seen the held-out ones.
    let splits: Vec<&Split> = [&arena.whole].into_iter().chain(&arena.held_out).collect();
    let found = in_parallel(&splits, |split| best_of(split, lineage))?;
    let step = |subset: &Subset| {
        let fit: Fit = arena.whole.evaluate(subset)?.0;
        let loss = |own: &Bounds| {
            own.by_size[subset.len()]
                .as_ref()
                .map(|(_, subset)| own.split.evaluate(subset).map(|(_, loss)| loss))
                .transpose()
        };
        let losses = found[1..].iter().map(loss).collect::<Result<Vec<_>>>()?;
        let score = if losses.is_empty() {
            Score::exact(arena.baseline.value(criterion, fit))
        } else {
            Score::pooled(losses.into_iter().flatten())
        };
        Ok(Step {
            action: if subset.is_empty() { "start" } else { "best" },
            term: None,
            subset: subset.clone(),
            fit,
            score,
        })
    };
    let steps_of = |records: &[Option<(f64, Subset)>]| {
        let steps = records
            .iter()
            .flatten()
            .map(|(_, subset)| step(subset))
            .collect::<Result<Vec<Step>>>()?;
        Ok::<Vec<Step>, crate::error::Error>(
            steps
                .into_iter()
                .filter(|step| step.subset.is_empty() || (step.fit.rank as f64) < arena.baseline.n)
                .collect(),
        )
    };
    let mut steps = steps_of(&found[0].by_size)?;
    if criterion != Criterion::CrossValidation {
        // With factors, the subset of least RSS for its size may lose to one with fewer columns.
        let badness = |step: &Step| criterion.badness(step.score.mean);
        let narrowest = steps_of(&found[0].by_width)?
            .into_iter()
            .min_by(|a, b| badness(a).total_cmp(&badness(b)));
        if let Some(rival) =
            narrowest.filter(|rival| steps.iter().all(|step| badness(rival) < badness(step)))
        {
            steps.insert(
                steps.partition_point(|step| step.subset.len() <= rival.subset.len()),
                rival,
            );
        }
    }
    Ok(Path {
        steps,
        tried: Vec::new(),
        ending: "Each row is the subset of its size with the least residual sum of squares.".into(),
    })
}
