//! `bootstrap` and `importance` answer for every estimator and role. Their draws go by the rows'
//! positions, so they are not among the questions whose answers must agree to the digit.

use super::cases::{ESTIMATORS, ROLES, desk};

#[test]
fn every_model_can_be_resampled() {
    let mut desk = desk();
    for estimator in &ESTIMATORS {
        for role in ROLES
            .iter()
            .filter(|it| !estimator.refuses.contains(&it.name))
        {
            let call = estimator.call(role.terms, role.options);
            desk.text(&format!("m = {call}"));
            let errors = desk.numbers("bootstrap(predict(m, new).fit, draws=4).se");
            assert!(errors.iter().any(|se| *se > 0.0), "{call}: {errors:?}");
            if desk.model("m").coefficients().is_some() {
                let words = desk.words("drawn = bootstrap m, draws=4; drawn");
                // Another degree has other columns, which is no draw of the same coefficients.
                let has_changed_basis = words.contains("have another meaning");
                assert!(
                    has_changed_basis || desk.number("drawn.se[1]") > 0.0,
                    "{call}"
                );
            }
            let rise = desk.number("importance(m, folds=2).estimate[1]");
            assert!(rise.is_finite(), "{call}");
        }
    }
}
