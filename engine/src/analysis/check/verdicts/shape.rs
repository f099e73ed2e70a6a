//! The verdict on whether the errors are normal.

use super::errors::{allows_for, own_errors};
use crate::analysis::check::diagnosis::Diagnosis;
use crate::analysis::check::distribution::{MARKED_SKEW, NORMAL_KURTOSIS, Normality, is_lopsided};
use crate::analysis::check::finding::Finding;
use crate::analysis::check::remedies::Remedies;
use crate::error::Result;
use crate::words::trimmed;

/// The test is of the model's own residuals, but a failure must outlast the other faults.
pub fn normality(remedies: &mut Remedies) -> Result<Finding> {
    let diagnosis = remedies.diagnosis;
    let Some(Normality { evidence, shape }) = Normality::of_residuals(&diagnosis.model) else {
        return Ok(Finding::too_few_residuals());
    };
    let skew = trimmed(shape.skew, 2);
    let moments = format!(
        "a skew of {skew} and a kurtosis of {}",
        trimmed(shape.kurtosis, 3)
    );
    if !evidence.fails() {
        return Ok(Finding::passed(&evidence, "non-normal errors", &moments));
    }
    let transformation = remedies.for_shape()?;
    match other_cause_of_shape(diagnosis, transformation.is_some())? {
        Some(Cause::ToMend(cause)) => return Ok(Finding::deferred(&evidence, cause)),
        Some(Cause::AllowedFor(cause)) if transformation.is_none() => {
            let text = format!(
                "The residuals have {moments}, which {cause} can bring about. The standard errors \
                 do not rest on normal errors, but prediction intervals do."
            );
            return Ok(Finding::tested(&evidence, None, "cannot be judged", &text));
        }
        Some(Cause::AllowedFor(_)) | None => {}
    }
    if !persists(diagnosis) {
        let text = "The standardised residuals pass, though the raw ones do not.";
        let verdict = "no evidence of non-normal errors, given the leverages";
        return Ok(Finding::tested(&evidence, Some(true), verdict, text));
    }
    let verdict = if shape.skew.abs() > MARKED_SKEW {
        "the residuals are skewed"
    } else if shape.kurtosis > NORMAL_KURTOSIS {
        "the residuals have heavy tails"
    } else {
        "the residuals have short tails"
    };
    let mut text = format!(
        "They have {moments}, where normal errors have 0 and 3, so prediction intervals are \
         unreliable."
    );
    let variance = diagnosis.variance.as_ref();
    if variance.is_some_and(|found| found.evidence.is_suggestive() && !found.evidence.fails()) {
        text += " Unequal variance can cause that, and its test below shows a sign of it.";
    }
    if transformation.is_none() {
        text += " No transformation mends it, but the bootstrap's intervals for the coefficients \
                 do not assume normal errors.";
    }
    let advice = transformation.unwrap_or_else(|| remedies.on("bootstrap"));
    Ok(Finding::tested(&evidence, Some(false), verdict, &text).advising(advice))
}

fn persists(diagnosis: &Diagnosis) -> bool {
    Normality::of_standardised(diagnosis.clean()).is_some_and(|found| found.evidence.fails())
}

/// Another fault that may explain the residuals' shape.
enum Cause {
    ToMend(&'static str),
    /// By the standard errors, which leave it in the residuals.
    AllowedFor(&'static str),
}

fn other_cause_of_shape(diagnosis: &Diagnosis, is_transformable: bool) -> Result<Option<Cause>> {
    let persists = persists(diagnosis);
    let cause = |name, is_allowed_for| match is_allowed_for {
        true => Cause::AllowedFor(name),
        false => Cause::ToMend(name),
    };
    Ok(
        if diagnosis.is_still_curved() || (diagnosis.mending.is_some() && !persists) {
            Some(Cause::ToMend("the curve"))
        } else if !diagnosis.wild.rows.is_empty() && !persists {
            Some(Cause::ToMend("the outlier under Influence"))
        } else if persists && is_transformable && is_lopsided(diagnosis.clean()) {
            None
        } else if diagnosis.variance_fault().is_some() {
            Some(cause(
                "the unequal variance",
                own_errors(diagnosis).is_some(),
            ))
        } else if let Some(found) = diagnosis.serial_fault() {
            Some(cause("the correlation", allows_for(diagnosis, found)?))
        } else {
            None
        },
    )
}
