//! Forward, backward and both ways: one term at a time.

use super::arena::Arena;
use super::hierarchy::Lineage;
use super::{Criterion, Method, Path, Step, Subset};
use crate::context::Progress;
use crate::error::Result;
use crate::numeric::distributions::f_tail;
use crate::resample::Score;
use crate::words::counted;

const ADD: &str = "add";
const DROP: &str = "drop";

/// Every allowed move of one kind, the best first.
fn ranked_moves(
    arena: &Arena,
    lineage: &Lineage,
    current: &Step,
    action: &'static str,
) -> Result<Vec<Step>> {
    let moved = |term: usize| {
        let mut subset = current.subset.clone();
        match (subset.binary_search(&term), action) {
            (Err(place), ADD) => subset.insert(place, term),
            (Ok(place), DROP) => drop(subset.remove(place)),
            _ => return None,
        }
        lineage
            .allows(&subset)
            .then_some((action, Some(term), subset))
    };
    let mut steps = arena.try_moves((0..arena.term_count()).filter_map(moved).collect())?;
    // A term must add something, and leave a degree of freedom.
    steps.retain(|step| {
        action == DROP
            || (step.fit.rank > current.fit.rank && (step.fit.rank as f64) < arena.baseline.n)
    });
    let criterion = arena.settings.criterion;
    let mut keyed: Vec<((f64, f64), Step)> = Vec::new();
    for mut step in steps {
        let mut key = (criterion.badness(step.score.mean), 0.0);
        if let Criterion::P(_) = criterion {
            let (small, large) = if action == ADD {
                (current.fit, step.fit)
            } else {
                (step.fit, current.fit)
            };
            let (df, df_left) = (
                large.rank.saturating_sub(small.rank) as f64,
                arena.baseline.n - large.rank as f64,
            );
            let f = (small.rss - large.rss) / df / (large.rss / df_left);
            step.score = Score::exact(
                Some(f_tail(f, df, df_left))
                    .filter(|p| !p.is_nan())
                    .unwrap_or(1.0),
            );
            // F settles p-values too small to tell apart.
            key = if action == ADD {
                (step.score.mean, -f)
            } else {
                (-step.score.mean, f)
            };
        }
        // Rounding must not decide between terms that are equally good: the earlier enters, and the later leaves.
        let rounded = |value: f64| {
            if value.is_nan() {
                f64::INFINITY
            } else {
                f64::from_bits((value + 0.0).to_bits() & !0xFFF)
            }
        };
        keyed.push(((rounded(key.0), key.1), step));
    }
    if action == DROP {
        keyed.reverse();
    }
    keyed.sort_by(|a, b| a.0.0.total_cmp(&b.0.0).then(a.0.1.total_cmp(&b.0.1)));
    Ok(keyed.into_iter().map(|(_, step)| step).collect())
}

fn improves(criterion: Criterion, step: &Step, current: &Step) -> bool {
    let (new, old) = (
        criterion.badness(step.score.mean),
        criterion.badness(current.score.mean),
    );
    match criterion {
        Criterion::P(alpha) => (step.score.mean < alpha) == (step.action == ADD),
        _ if step.action == DROP && (step.fit.rank == current.fit.rank || step.fit.rss == 0.0) => {
            true
        }
        _ => new < old,
    }
}

pub fn search(arena: &mut Arena, lineage: &Lineage) -> Result<Path> {
    let (method, criterion) = (arena.settings.method, arena.settings.criterion);
    let walks_on = criterion == Criterion::CrossValidation || arena.settings.size.is_some();
    let start: Subset = (0..if method == Method::Backward {
        arena.term_count()
    } else {
        0
    })
        .collect();
    let mut path = Path {
        steps: vec![arena.start_at(start)?],
        ..Path::default()
    };
    if method == Method::Backward && path.steps[0].fit.rank as f64 >= arena.baseline.n {
        refuse!("going backward starts with every term, which {} cannot support", counted(arena.training.rows.len(), "row");
            "use method=forward, or lasso");
    }
    let progress = Progress::start("selecting", arena.term_count());
    loop {
        let current = &path.steps[path.steps.len() - 1];
        let list = |action, is_wanted: bool| {
            if is_wanted {
                ranked_moves(arena, lineage, current, action)
            } else {
                Ok(Vec::new())
            }
        };
        let (additions, mut removals) = (
            list(ADD, method != Method::Backward)?,
            list(DROP, method != Method::Forward)?,
        );
        removals.retain(|step| {
            !path
                .steps
                .iter()
                .any(|earlier| earlier.subset == step.subset)
        });
        let (addition, removal) = (additions.first(), removals.first());
        let value = |step: &Step| criterion.badness(step.score.mean);
        let gains = |step: &&Step| improves(criterion, step, current);
        // On a walk to the end, a step back must beat every model of its size so far, or it could go on for ever.
        let sets_record = |step: &&Step| {
            path.steps.iter().all(|earlier| {
                earlier.subset.len() != step.subset.len() || step.fit.rss < earlier.fit.rss
            })
        };
        let next = match (method, criterion) {
            (Method::Both, _) if walks_on => removal.filter(gains).filter(sets_record).or(addition),
            _ if walks_on => addition.or(removal),
            (_, Criterion::P(_)) => removal.filter(gains).or(addition.filter(gains)),
            _ => [removal, addition]
                .into_iter()
                .flatten()
                .filter(gains)
                .min_by(|a, b| value(a).total_cmp(&value(b))),
        }
        .cloned();
        let tried = [additions, removals].concat();
        let Some(next) = next else {
            path.ending = match (tried.is_empty() || walks_on, criterion) {
                (true, _) if method == Method::Backward => "Went on until no term was left.".into(),
                (true, _) => "Went on until no term could be added.".into(),
                (_, Criterion::P(alpha)) if method == Method::Backward => {
                    format!("Stopped: every term has p under {alpha}.")
                }
                (_, Criterion::P(alpha)) => {
                    format!("Stopped: no further term has p under {alpha}.")
                }
                _ => format!("Stopped: no further step improves {}.", criterion.label()),
            };
            path.tried
                .extend(Some(tried).filter(|tried| !tried.is_empty() && !walks_on));
            return Ok(path);
        };
        arena.settle_at(&next.subset);
        path.steps.push(next);
        path.tried.push(tried);
        progress.step()?;
    }
}
