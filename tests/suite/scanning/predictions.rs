//! Predicting and scoring scanned rows.

mod questions;
mod validation;

use super::Trio;
use crate::support::{Desk, assert_close, assert_mentions, assert_omits};
use rgs::context::Context;
use rgs::model::Value;
use rgs::scan::{ColumnSet, Head};
use rgs::table::{Rows, Table};

/// Sorted, so that no part has every level, or the range of the whole.
const CREDIT: &str = "load credit
sort Ethnicity, Rating
derive w = 1 + Cards / 3, f = Cards % 3, g = Education % 5, fit = Age + 1, tries = Cards + 2
derive gappy = ifelse(Age % 11 == 0, NA, Income), late = ifelse(row() > 390, NA, Balance)";

/// Each is fitted on rows in memory, which are fewer than the scanned ones.
const MODELS: [&str; 12] = [
    "ols(late ~ gappy + poly(Rating, 2) + Ethnicity",
    "ols(log(Limit) ~ scale(Income) + bs(Age, df=4), weights=w, se=hc3",
    "ols(Balance ~ 1",
    "ols(Balance ~ Income + I(2 * Income), freq=f",
    "ols(Balance ~ Income | g",
    "mixed(Balance ~ Income + (1 | Education)",
    "logit(Student ~ Balance + gappy",
    "logit(Cards ~ Income, trials=tries",
    "poisson(Cards ~ Age + offset(log(Rating))",
    "quantreg(Balance ~ Income, tau=0.3",
    "forest(Student ~ Balance + Ethnicity, trees=5",
    "knn(Balance ~ Income + Age, k=3",
];

/// With the table as `all`, and some of its rows in memory as `some`.
fn trio() -> Trio {
    let mut trio = Trio::of(CREDIT);
    let folder = trio.loaded.path("parts");
    trio.run(&format!(
        "all = keep(names())\nsome = filter(Age > 30 and Education != 9, data=load('{}'))",
        folder.display()
    ));
    trio
}

/// The rows of the table that a script gives, scanned or not.
fn rows_of(desk: &mut Desk, script: &str) -> Table {
    let value = desk.value(script);
    let Value::Table(table) = value.plain() else {
        panic!("{script} gave {}", value.description());
    };
    let head = Head {
        columns: ColumnSet::all_of(table),
        least: usize::MAX,
        most: usize::MAX,
    };
    head.read(&Rows::all(table), &Context::default()).unwrap()
}

#[track_caller]
fn assert_same_rows(trio: &mut Trio, script: &str) {
    let loaded = rows_of(&mut trio.loaded, script);
    for desk in [&mut trio.scanned, &mut trio.clustered] {
        let scanned = rows_of(desk, script);
        assert!(scanned.names().eq(loaded.names()), "{script}");
        for (name, column) in loaded.columns().filter(|(_, it)| !it.is_text()) {
            let values = scanned.require(name).unwrap();
            let tolerance = super::ROUNDING.with_floor(1e-8);
            assert_close(values.values(), column.values(), tolerance, script);
        }
    }
}

/// The notes under the loaded predictions are under the scanned ones.
#[track_caller]
fn assert_same_notes(trio: &mut Trio, script: &str) {
    let notes = |desk: &mut Desk| {
        let Value::Shown(shown) = desk.value(script) else {
            panic!("{script} has no report");
        };
        let notes = shown.report.blocks.iter().filter_map(|block| match block {
            rgs::report::Block::Note(note) => Some(note.clone()),
            _ => None,
        });
        notes.collect::<Vec<_>>()
    };
    // A scanned row has no number in the whole table.
    let loaded = notes(&mut trio.loaded);
    let loaded = Vec::from_iter(loaded.iter().map(|it| it.replace("row 400", "1 row")));
    for desk in [&mut trio.scanned, &mut trio.clustered] {
        let scanned = notes(desk);
        assert_mentions(&scanned[0], &["first 10 of 400 rows"]);
        assert_eq!(scanned[1..], loaded, "{script}");
    }
}

#[test]
fn any_model_predicts_and_scores_a_scanned_table_as_a_loaded_one() {
    let mut trio = trio();
    for model in MODELS {
        trio.run(&format!("m = {model}, data=some)"));
        assert_same_rows(&mut trio, "predict m, all");
        assert_same_notes(&mut trio, "predict m, all");
        trio.show_alike("score m, all");
        trio.run("s = score(m, all)");
        trio.agree("[s.n, s.mse, s.mae, s.r2]");
    }
}

#[test]
fn the_options_of_predict_hold_on_a_scanned_table() {
    let mut trio = trio();
    for script in [
        "predict ols(log(Limit) ~ Income, data=some), all, units=model, level=0.8",
        "predict ols(Balance ~ Income, weights=w, data=some), all, weights=Age / mean(Age)",
        "predict ols(Balance ~ Income, weights=w, data=some), drop(w, data=all)",
        "predict ols(Balance ~ Income | g, data=some), drop(g, data=all)",
        "predict ols(Balance ~ C(Education), data=some), all, unseen=missing",
        "predict logit(Student ~ Balance, data=some), all, units=model",
        "predict quantreg(log(Limit) ~ Income, tau=[0.4, 0.5], data=some), all",
        "predict ols(Balance ~ fit, data=some), predict(ols(Limit ~ Age, data=some), all)",
    ] {
        assert_same_rows(&mut trio, script);
        assert_same_notes(&mut trio, script);
    }
}

#[test]
fn predictions_are_made_only_as_they_are_read() {
    let mut trio = trio();
    trio.run("m = ols(Balance ~ Income + Student, data=some)");
    assert_eq!(trio.passes("p = predict(m, all)"), 0);
    trio.run("p = predict(m, all)");
    assert_eq!(trio.passes("predict m, all"), 1);
    assert_eq!(trio.passes("score m, all"), 1);
    trio.agree("ols(Balance ~ fit + pred_upper, data=p).coef.estimate");
    trio.agree("nrow(filter(fit > 600, data=p))");
    trio.agree("head(3, data=p).conf_lower");
    trio.agree("save p, \"out.parquet\"\nload(\"out.parquet\").pred_lower");
    assert_mentions(&trio.refusal("derive z = p.fit"), &["scanned"]);
}

#[test]
fn a_row_that_cannot_be_predicted_is_named() {
    let mut trio = trio();
    trio.run("m = ols(Balance ~ C(Education), data=some)");
    for script in ["predict m, all", "score m, all"] {
        assert_mentions(&trio.refusal(script), &[".parquet has", "unseen=missing"]);
    }
    trio.show_alike("score m, all, unseen=missing");
    let refusal = trio.refusal("predict m, drop(Education, data=all)");
    assert_mentions(&refusal, &["no column Education", "Income"]);
}

#[test]
fn what_goes_by_the_order_of_the_rows_refuses() {
    let mut trio = trio();
    trio.run("a = ols(Balance ~ lag(Income), data=some)\nb = ols(diff(Limit) ~ Age, data=some)");
    for (script, culprit) in [
        ("predict a, all", "lag(Income)"),
        ("score a, all", "lag(Income)"),
        ("score b, all", "diff(Limit)"),
        ("predict b, all, weights=lag(w)", "lag(w)"),
        ("predict pca(Income, Age, data=some), all", "principal"),
    ] {
        assert_mentions(&trio.refusal(script), &[culprit, "scanned", "sample"]);
    }
    assert_same_rows(&mut trio, "predict b, all");
}

#[test]
fn a_scanned_fit_predicts_and_scores_as_a_loaded_one() {
    let mut trio = trio();
    for model in [
        "ols(late ~ gappy + Ethnicity + poly(Age, 2), weights=w, freq=f)",
        "logit(Student ~ gappy + Age + Ethnicity)",
        "ridge(Balance ~ gappy + Age + Ethnicity, lambda=2)",
    ] {
        trio.run(&format!("m = {model}"));
        trio.show_alike("predict m, table(gappy=[50, 900], Age=[5, 6], Ethnicity=\"Asian\")");
        trio.show_alike("score m\nscore m, some\nscore m, all");
        assert_same_rows(&mut trio, "predict m");
        assert_same_notes(&mut trio, "predict m");
        assert_eq!(
            trio.passes("predict m, table(gappy=1, Age=1, Ethnicity=\"Asian\")"),
            0
        );
        let refusal = trio.refusal("predict m, table(gappy=1, Age=1, Ethnicity=\"North\")");
        assert_mentions(&refusal, &["never saw"]);
    }
}

#[test]
fn a_scanned_fit_is_saved_as_a_loaded_one() {
    let mut trio = trio();
    trio.run("m = ols(late ~ gappy + Student + C(g) + I(Age > 40), cluster=Education)");
    trio.run("save m, \"m.rgsm\"\nk = load(\"m.rgsm\")");
    trio.show_alike("summary k\nexplain k\nmeans k, by=Student, balance=true\nscore k, all");
    trio.show_alike("predict k, table(gappy=900, Student=\"No\", g=1, Age=30)");
    assert_same_rows(&mut trio, "predict k, all");
    let digest = |desk: &mut Desk| desk.model("k").digest(&Context::default()).unwrap();
    assert_eq!(digest(&mut trio.scanned), digest(&mut trio.loaded));
    assert_eq!(digest(&mut trio.clustered), digest(&mut trio.loaded));
}

#[test]
fn rows_that_a_model_saw_are_recognised_on_either_side_of_a_scan() {
    let mut trio = trio();
    trio.run("young = filter(Age <= 30, data=all)\nold = filter(Age > 30, data=all)");
    for (fitted_on, is_seen) in [("young", false), ("old", true), ("all", true)] {
        trio.run(&format!("a = ols(Balance ~ Income, data={fitted_on})"));
        trio.show_alike("compare a, update(a, ~ . + Age), test=some");
        let ranking = trio.scanned.words("compare a, test=some");
        assert_eq!(ranking.contains("fitted on these rows"), is_seen);
        assert_omits(&ranking, &["model file"]);
    }
    trio.run("s = select(Balance ~ Income + Age + Rating, by=bic, data=old)");
    for (table, is_seen) in [("young", false), ("some", true), ("all", true)] {
        let script = format!("ols(s, data={table}).notes");
        trio.show_alike(&script);
        assert_eq!(
            trio.scanned.words(&script).contains("chose the terms"),
            is_seen
        );
    }
}

#[test]
fn the_auc_of_very_many_rows_says_how_near_it_is() {
    let mut trio = Trio::of("use table(x=seq(1, 70000) / 7e4)\nderive y = x + sin(row()) > 0.5");
    trio.run("m = logit(y ~ x, data=table(x=[0, 0.3, 0.6, 1], y=[false, true, false, true]))");
    trio.run("s = score(m, keep(x, y))");
    trio.agree("[s.accuracy, s.log_loss]");
    trio.agree_within("s.auc", 1e-5);
    assert_mentions(&trio.scanned.words("s"), &["AUC is approximate", "within"]);
    assert_omits(&trio.loaded.words("s"), &["approximate"]);
}
