//! The correlation filter: of two predictors that are too alike, the one less correlated with the response goes.

use super::arena::Arena;
use super::hierarchy::Lineage;
use super::{Path, Step};
use crate::error::Result;
use crate::resample::Score;

pub fn search(arena: &mut Arena, lineage: &Lineage, threshold: f64) -> Result<Path> {
    let start = Step {
        score: Score::UNKNOWN,
        ..arena.start_at((0..arena.term_count()).collect())?
    };
    let (recipe, moments) = (&arena.training.recipe, &arena.moments);
    let size = |a: usize, b: usize| {
        (moments.centred(a, b) / moments.centred(a, a).sqrt() / moments.centred(b, b).sqrt()).abs()
    };
    let singles: Vec<(usize, usize)> = recipe
        .term_slots
        .iter()
        .enumerate()
        .filter(|(_, slots)| slots.len() == 1)
        .map(|(term, slots)| (term, slots.start))
        .collect();
    let pairs = singles.iter().enumerate().flat_map(|(index, a)| {
        singles[index + 1..]
            .iter()
            .map(move |b| (size(a.1, b.1), *a, *b))
    });
    let mut pairs: Vec<_> = pairs
        .filter(|(correlation, ..)| *correlation > threshold)
        .collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (labels, mut steps, mut reasons) = (recipe.formula.term_labels(), vec![start], Vec::new());
    for (correlation, a, b) in pairs {
        let (weaker, stronger) =
            if size(a.1, moments.response()) < size(b.1, moments.response()) * (1.0 - 1e-12) {
                (a, b)
            } else {
                (b, a)
            };
        let current = &steps[steps.len() - 1].subset;
        let subset: Vec<usize> = current
            .iter()
            .copied()
            .filter(|&term| term != weaker.0)
            .collect();
        if subset.len() < current.len() && current.contains(&stronger.0) && lineage.allows(&subset)
        {
            steps.push(Step {
                score: Score::exact(correlation),
                ..arena
                    .try_moves(vec![("drop", Some(weaker.0), subset)])?
                    .remove(0)
            });
            reasons.push(format!("{} for {}", labels[weaker.0], labels[stronger.0]));
        }
    }
    let ending = match reasons.is_empty() {
        true => format!(
            "No term was dropped: none is correlated with another beyond {threshold}, or an interaction needs it."
        ),
        false => format!(
            "Of each pair correlated beyond {threshold}, dropped the one less correlated with the response: {}.",
            crate::words::listed(reasons)
        ),
    };
    Ok(Path {
        steps,
        tried: Vec::new(),
        ending,
    })
}
