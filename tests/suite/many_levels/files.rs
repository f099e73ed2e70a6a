//! Model files, and scanned rows.

use super::{LEVELS, SAME_FIT, has_eliminated_levels, table};
use crate::support::project;

#[test]
fn the_kept_model_files_give_the_errors_of_the_fits() {
    let mut desk = table();
    for (name, errors) in [("levels", "classic"), ("robust_levels", "hc1")] {
        let path = project(&format!("tests/models/format-1/{name}.rgsm"));
        desk.text(&format!(
            "m = ols y ~ a + g, se={errors}; kept = load {path:?}; rows = head(5)"
        ));
        assert!(has_eliminated_levels(&mut desk));
        for figure in ["M.coef.se", "predict(M, rows).conf_upper"] {
            desk.agree(
                &figure.replace('M', "m"),
                &figure.replace('M', "kept"),
                SAME_FIT,
            );
        }
    }
}

#[test]
fn its_file_grows_with_the_levels_and_gives_the_same_intervals() {
    let mut desk = table();
    desk.text(r#"m = y ~ a + g; save m, "m.rgsm"; back = load "m.rgsm"; all = head(900)"#);
    desk.agree("predict(back, all).se", "predict(m, all).se", 0.0);
    desk.agree("back.coef.se", "m.coef.se", 0.0);
    assert!(desk.read("m.rgsm").len() < 1000 * LEVELS);
}

#[test]
fn scanned_rows_give_the_loaded_fit_on_either_rung() {
    let mut desk = table();
    desk.text(r#"save "t.parquet"; scanned = scan "t.parquet""#);
    for terms in ["a + g", "year + I(year^2) + I(year^3) + g"] {
        let errors = |data: &str| format!("ols(y ~ {terms}{data}).coef.se");
        desk.agree(&errors(", data=scanned"), &errors(""), SAME_FIT);
    }
}

#[test]
fn a_file_keeps_a_sparse_meat_with_what_is_in_doubt() {
    let mut desk = table();
    desk.text("all = head(900)");
    for errors in ["se=hc1", "se=hac", "cluster=unit", "cluster=k"] {
        desk.text(&format!(
            r#"m = ols y ~ a * g, {errors}; save m, "m.rgsm"; back = load "m.rgsm""#
        ));
        desk.agree("predict(back, all).se", "predict(m, all).se", 0.0);
        desk.agree("back.coef.se", "m.coef.se", 0.0);
    }
}

#[test]
fn scanned_rows_give_the_same_robust_errors_and_tests() {
    let mut desk = table();
    desk.text(r#"save "t.parquet"; scanned = scan "t.parquet""#);
    for errors in [
        "se=classic",
        "se=hc3",
        "cluster=unit",
        "cluster=ceil(k / 7)",
    ] {
        desk.text(&format!(
            "m = ols y ~ a + b * g, {errors}; s = ols y ~ a + b * g, {errors}, data=scanned"
        ));
        for figure in ["M.coef.se", "anova(M).p"] {
            desk.agree(
                &figure.replace('M', "s"),
                &figure.replace('M', "m"),
                SAME_FIT,
            );
        }
    }
}
