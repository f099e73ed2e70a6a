//! What the tests of the instruments say, in plain words.

use super::diagnostics::{Diagnostics, MOST_INVERTED_INSTRUMENTS, Strength};
use super::stages::Stages;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Value};
use crate::words::{listed, num, p_clause, percent};

/// Staiger and Stock's (1997) rule, as Andrews, Stock and Sun (2019) apply it to the effective F.
const WEAK_BELOW: f64 = 10.0;
const SIGNIFICANCE: f64 = 0.05;

impl Strength {
    fn is_weak(&self) -> bool {
        self.effective_f < WEAK_BELOW
    }
}

pub fn weakly_instrumented<'a>(fit: &'a Fit, diagnostics: &Diagnostics) -> Vec<&'a String> {
    let weak = diagnostics.strengths.iter().filter(|it| it.is_weak());
    weak.map(|it| &fit.recipe().labels[it.slot]).collect()
}

/// For a report other than the summary. It goes by the field, which a model from a file has too.
pub fn weakness_caveat(fit: &Fit, context: &Context) -> Result<Option<String>> {
    if fit.formula().parts.instruments.is_none() {
        return Ok(None);
    }
    let Some(Value::Vector(weak)) = fit.fields(context).get("weak")? else {
        return Ok(None);
    };
    let names = listed((0..weak.len()).filter_map(|index| weak.label(index)));
    Ok((!weak.is_empty()).then(|| {
        format!(
            "Caution: the instruments are weak for {names}, so the estimates and their intervals \
             are unreliable. The summary says more."
        )
    }))
}

pub fn of_instruments(fit: &Fit, stages: &Stages, diagnostics: &Diagnostics) -> Vec<String> {
    let notes = [
        dependent_instruments(stages),
        weakness(fit, diagnostics),
        unknown_strength(fit, diagnostics),
        agreement(diagnostics),
    ];
    notes.into_iter().flatten().collect()
}

fn dependent_instruments(stages: &Stages) -> Option<String> {
    let recipe = &stages.variables.first_stage;
    let mut slots = recipe.listed_slots();
    slots.retain(|&slot| {
        slot >= stages.variables.first_instrumented && !stages.basis.solution.is_kept(slot)
    });
    let names = listed(slots.iter().map(|&slot| &recipe.labels[slot]));
    (!slots.is_empty())
        .then(|| format!("Left out of the instruments, as following from other columns: {names}."))
}

fn weakness(fit: &Fit, diagnostics: &Diagnostics) -> Option<String> {
    let weak = Vec::from_iter(diagnostics.strengths.iter().filter(|it| it.is_weak()));
    let names = listed(weakly_instrumented(fit, diagnostics));
    let figures = listed(weak.iter().map(|it| num(it.effective_f)));
    let remedy = match (&diagnostics.anderson_rubin, diagnostics.strengths.len()) {
        (Some(_), _) => " Go by the Anderson–Rubin interval.",
        (None, 1) => "",
        (None, _) => " Each needs an instrument that moves it apart from the others.",
    };
    (!weak.is_empty()).then(|| {
        format!(
            "Caution: the instruments are weak for {names} (effective F {figures}, under \
             {WEAK_BELOW}). The estimates may be biased towards least squares, and their tests \
             and intervals are unreliable.{remedy}"
        )
    })
}

fn unknown_strength(fit: &Fit, diagnostics: &Diagnostics) -> Option<String> {
    let mut strengths = diagnostics.strengths.iter();
    let strength = strengths.find(|it| it.test.obstacle.is_some())?;
    let reason = strength.test.obstacle?.reason();
    let name = &fit.recipe().labels[strength.slot];
    let mut note = format!("The first stage of {name} has no test: {reason}.");
    if strength.effective_f.is_nan() {
        note += " So the instruments may be weak, with nothing here to show it; the first stage \
                 under classic errors gives a rough guide.";
    }
    Some(note)
}

fn agreement(diagnostics: &Diagnostics) -> Option<String> {
    let test = &diagnostics.agreement;
    if test.df == 0.0 {
        let note = "With no more instruments than instrumented terms, the data cannot test \
                    whether they are valid.";
        return Some(note.into());
    }
    if let Some(obstacle) = test.obstacle {
        let reason = obstacle.reason();
        return Some(format!(
            "There is no test that the instruments agree: {reason}."
        ));
    }
    let narrowing = match diagnostics.anderson_rubin {
        Some(_) => " That makes the Anderson–Rubin interval too narrow.",
        None => "",
    };
    (test.p < SIGNIFICANCE).then(|| {
        format!(
            "Caution: the instruments disagree ({}). One of them may act on the response in \
             another way, or the effect may differ between the rows that each one moves.{narrowing}",
            p_clause(test.p)
        )
    })
}

pub fn require_anderson_rubin(diagnostics: &Diagnostics) -> Result<&[[f64; 2]]> {
    match (&diagnostics.anderson_rubin, &diagnostics.strengths[..]) {
        (Some(pieces), _) => Ok(pieces),
        (None, [only]) if only.coefficients.len() > MOST_INVERTED_INSTRUMENTS => {
            refuse!("under robust errors the Anderson–Rubin interval takes at most \
                {MOST_INVERTED_INSTRUMENTS} instruments"; "use fewer, or classic errors")
        }
        (None, [_]) => {
            refuse!("there is no Anderson–Rubin interval, because the instruments have no joint test";
                "the model's summary says why")
        }
        (None, all) => {
            refuse!("the Anderson–Rubin interval is for one instrumented coefficient, and this \
                model has {}", all.len(); "m.tests has the strength of the instruments for each")
        }
    }
}

pub fn anderson_rubin(fit: &Fit, diagnostics: &Diagnostics) -> Option<String> {
    let pieces = diagnostics.anderson_rubin.as_ref()?;
    let strength = diagnostics.strengths.first()?;
    let values = match pieces.is_empty() {
        true => "no value, because the instruments disagree".into(),
        false => Vec::from_iter(pieces.iter().map(piece_in_words)).join(", or "),
    };
    Some(format!(
        "Anderson–Rubin {} interval for {}, which holds however weak the instruments are: \
         {values}.",
        percent(fit.spec.level),
        fit.recipe().labels[strength.slot]
    ))
}

fn piece_in_words(&[lower, upper]: &[f64; 2]) -> String {
    match (lower.is_finite(), upper.is_finite()) {
        (true, true) => format!("{} to {}", num(lower), num(upper)),
        (true, false) => format!("anything above {}", num(lower)),
        (false, true) => format!("anything below {}", num(upper)),
        (false, false) => "any value at all".into(),
    }
}
