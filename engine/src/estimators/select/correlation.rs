//! The correlation filter: of two predictors that are too alike, the one less correlated with the
//! response goes.

use super::hierarchy::Marginality;
use super::path::{Move, Path};
use super::scorer::Scorer;
use crate::error::Result;
use crate::formula::Recipe;
use crate::numeric::moments::Moments;
use crate::resample::Score;
use crate::words::listed;

/// Correlations within this share of each other differ only by rounding, and the later term goes.
const TIE_TOLERANCE: f64 = 1e-12;

/// A term of one column. Wider terms have no single correlation, and always stay.
#[derive(Clone, Copy)]
struct Candidate {
    term: usize,
    slot: usize,
}

struct CorrelatedPair {
    /// Its absolute value.
    correlation: f64,
    /// The term less correlated with the response.
    weaker: usize,
    stronger: usize,
}

pub fn search(scorer: &mut Scorer, marginality: &Marginality, threshold: f64) -> Result<Path> {
    let mut start = scorer.start_at(scorer.model.all_terms())?;
    start.score = Score::UNKNOWN;
    let labels = scorer.model.formula().term_labels();
    let mut steps = vec![start];
    let mut reasons = Vec::new();
    let moments = scorer.model.moments()?;
    for pair in correlated_pairs(scorer.model.recipe(), &moments, threshold) {
        let current = &steps[steps.len() - 1].subset;
        let Some(removal) = Move::dropping(pair.weaker, current) else {
            continue;
        };
        if current.contains(&pair.stronger) && marginality.allows(&removal.subset) {
            let mut step = scorer.score_move(&removal)?;
            step.score = Score::exact(pair.correlation);
            steps.push(step);
            reasons.push(format!(
                "{} for {}",
                labels[pair.weaker], labels[pair.stronger]
            ));
        }
    }
    Ok(Path {
        steps,
        tried: Vec::new(),
        stopping_note: stopping_note(threshold, reasons),
    })
}

/// The pairs correlated beyond `threshold`, the most correlated first.
fn correlated_pairs(recipe: &Recipe, moments: &Moments, threshold: f64) -> Vec<CorrelatedPair> {
    let mut predictors = Vec::new();
    for (term, slots) in recipe.term_slots.iter().enumerate() {
        if slots.len() == 1 {
            let slot = slots.start;
            predictors.push(Candidate { term, slot });
        }
    }
    let mut pairs = Vec::new();
    for (index, &earlier) in predictors.iter().enumerate() {
        for &later in &predictors[index + 1..] {
            let correlation = absolute_correlation(moments, earlier.slot, later.slot);
            if correlation > threshold {
                let [weaker, stronger] = weaker_first(moments, earlier, later);
                pairs.push(CorrelatedPair {
                    correlation,
                    weaker,
                    stronger,
                });
            }
        }
    }
    pairs.sort_by(|a, b| b.correlation.total_cmp(&a.correlation));
    pairs
}

fn weaker_first(moments: &Moments, earlier: Candidate, later: Candidate) -> [usize; 2] {
    let with_response = |slot| absolute_correlation(moments, slot, moments.response());
    if with_response(earlier.slot) < with_response(later.slot) * (1.0 - TIE_TOLERANCE) {
        [earlier.term, later.term]
    } else {
        [later.term, earlier.term]
    }
}

fn absolute_correlation(moments: &Moments, a: usize, b: usize) -> f64 {
    (moments.centred(a, b) / moments.centred(a, a).sqrt() / moments.centred(b, b).sqrt()).abs()
}

fn stopping_note(threshold: f64, reasons: Vec<String>) -> String {
    if reasons.is_empty() {
        format!(
            "No term was dropped: none is correlated with another beyond {threshold}, or an \
             interaction needs it."
        )
    } else {
        format!(
            "Of each pair correlated beyond {threshold}, dropped the one less correlated with the \
             response: {}.",
            listed(reasons)
        )
    }
}
