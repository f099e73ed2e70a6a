//! Formulas with parts, and the questions put to a model with absorbed effects, against the same
//! model with dummies.

use crate::support::Desk;

/// Twelve units over six periods, less a few rows. Half are treated from time 0.
const PANEL: &str = "seed 3
use table(noise=normal(72), x=normal(72), z=normal(72), w=uniform(72) + 0.5)
derive id = (row() - 1) % 12 + 1, time = floor((row() - 1) / 12) - 3
derive treated = id > 6, post = time >= 0, kind = ifelse(z > 0, \"b\", \"a\")
derive y = id / 3 + time / 2 + x + 2 * treated * post + noise
derive count = round(exp(1 + id / 8 + x / 3 + noise / 3))
filter row() % 17 != 0";

const DUMMIES: &str = "C(id) + C(time)";

#[test]
fn malformed_parts_are_refused_with_the_fix() {
    let mut desk = Desk::after(PANEL);
    for (statement, fix) in [
        ("y ~ x | id | time", "x | id + time"),
        ("y ~ x || id", "(x || id)"),
        ("y ~ x | id + z", "C(z)"),
        ("y ~ x | id:z", "z:C(id)"),
        ("y ~ x | id[z]", "z:C(id)"),
        ("y ~ x | id^time", "id:time"),
        ("y ~ x | 1", "name the column"),
        ("y ~ x | poly(z, 2)", "move it before the |"),
        ("y ~ x + (1 | id) | time", "C(time) or (1 | time)"),
        ("y ~ x + (1 | id + time)", "(1 | id) + (1 | time)"),
        ("y ~ x:(1 | id)", "add it on its own"),
        ("y ~ x + (0 | id)", "(1 | id)"),
        ("y ~ x | id | w ~ z", "y ~ x + (w ~ z) | id"),
        ("y ~ (x ~ z ~ w)", "one | or one ~"),
        ("y ~ (x ~ z) + (w ~ noise)", "(d1 + d2 ~ z1 + z2)"),
        ("y ~ x + (x ~ z)", "remove it outside"),
        ("y ~ z + (x ~ z)", "remove it from the instruments"),
        ("y ~ x:w + (x ~ z)", "move it into the bracket"),
        ("y ~ x | y", "both sides"),
        ("tree y ~ x | id", "C(id)"),
        ("select y ~ x + z | id", "cannot absorb"),
        ("ridge y ~ x + (1 | id)", "use mixed"),
        ("plot y ~ x | id", "leave them out"),
    ] {
        let refusal = desk.refusal(statement);
        assert!(refusal.contains(fix), "{statement}: {refusal}");
    }
}

#[test]
fn a_bar_between_conditions_still_means_or() {
    let mut desk = Desk::after(PANEL);
    for (bar, or) in [
        ("x > 0 | z > 0", "x > 0 or z > 0"),
        ("treated | post", "treated or post"),
    ] {
        let [first, second] = [bar, or].map(|it| format!("ols(y ~ x + ({it})).coef"));
        assert_eq!(desk.json(&first), desk.json(&second));
    }
}

#[test]
fn update_keeps_and_changes_the_parts() {
    let mut desk = Desk::after(&format!("{PANEL}\nm = y ~ x | id"));
    for (change, text) in [
        ("~ . + z", "y ~ x + z | id"),
        ("~ . | . + time", "y ~ x | id + time"),
        ("~ . | time", "y ~ x | time"),
        ("~ . | 0", "y ~ x"),
    ] {
        assert_eq!(
            desk.model(&format!("update(m, {change})")).formula().text,
            text
        );
    }
    desk.text("keep y, x, z, id, w");
    assert_eq!(desk.strings("terms(y ~ . + (x ~ z) | id)"), ["w", "x"]);
}

#[test]
fn singletons_are_dropped_until_none_is_left() {
    let mut desk = Desk::after(
        "use table(a=[1, 1, 1, 2, 2, 2, 2, 3, 3, 4], b=[1, 2, 1, 1, 2, 2, 3, 3, 4, 4], \
         x=[1, 4, 2, 8, 5, 7, 3, 9, 6, 0], y=[2, 7, 1, 8, 2, 8, 1, 8, 4, 5])",
    );
    assert_eq!(desk.model("y ~ x | a + b").statistics.dropped.singletons, 4);
    assert_eq!(desk.number("ols(y ~ x | a + b, freq=1 + (a == 4)).n"), 11.0);
}

#[test]
fn an_interaction_is_measured_from_the_margins_that_are_absorbed() {
    let mut desk = Desk::after(&format!("{PANEL}\nd = y ~ I(treated * post) + {DUMMIES}"));
    for terms in ["treated:post", "treated * post"] {
        desk.text(&format!("m = y ~ {terms} | id + time"));
        assert_eq!(desk.strings("m.coef.term"), ["treated[true]:post[true]"]);
        desk.agree("m.coef.se[1]", "d.coef.se[2]", 1e-7);
        desk.agree("m.coef.estimate[1]", "explain(m).estimate[1]", 1e-7);
        desk.agree("predict(m, head(9)).fit", "predict(d, head(9)).fit", 1e-7);
    }
    let slopes = desk.strings("ols(y ~ x:kind | id).coef.term");
    assert_eq!(slopes, ["x:kind[a]", "x:kind[b]"]);
}

#[test]
fn an_event_study_has_an_estimate_for_each_period_but_the_reference() {
    let mut desk = Desk::after(&format!("{PANEL}\nderive dose = treated * 1"));
    let periods = [-3, -2, 0, 1, 2].map(|time| format!("I(treated * (time == {time}))"));
    desk.text(&format!("d = y ~ {} | id + time", periods.join(" + ")));
    for treated in ["treated", "dose"] {
        desk.text(&format!("m = y ~ {treated}:C(time, ref=-1) | id + time"));
        desk.agree("m.coef.estimate", "d.coef.estimate", 1e-7);
        assert!(desk.words("plot m").contains("relative to -1"));
        assert!(desk.refusal("effects m, time").contains("no predictor"));
    }
}

#[test]
fn a_prediction_needs_effects_that_the_data_determine() {
    let mut desk = Desk::after(&format!("{PANEL}\nm = y ~ x + treated | id + time"));
    desk.text("save m, \"m.rgsm\"\nloaded = load \"m.rgsm\"");
    for model in ["m", "loaded"] {
        let rows = "table(x=0, time=0, id=[1, 1, 99], treated=[false, true, false])";
        let fits = desk.numbers(&format!("predict({model}, {rows}, unseen=missing).fit"));
        assert!(
            fits[0].is_finite() && fits[1].is_nan() && fits[2].is_nan(),
            "{fits:?}"
        );
        assert!(
            desk.refusal(&format!("predict({model}, {rows})"))
                .contains("id = 99")
        );
    }
    assert!(!desk.json("predict(m, head(1))").contains("conf_lower"));

    desk.text("filter treated == post\nm = y ~ x | id + time\nsave m, \"m.rgsm\"");
    for model in ["m", "load(\"m.rgsm\")"] {
        let fits = desk.numbers(&format!(
            "predict({model}, table(x=0, id=1, time=[-1, 1])).fit"
        ));
        assert!(fits[0].is_finite() && fits[1].is_nan(), "{fits:?}");
    }
}

#[test]
fn a_determined_column_of_mean_zero_hinders_no_prediction() {
    let mut desk = Desk::after(&format!("{PANEL}\nm = y ~ x + center(id) | id + time"));
    desk.agree(
        "predict(m, head(9)).fit",
        "predict(ols(y ~ x | id + time), head(9)).fit",
        1e-7,
    );
    assert!(
        desk.words("summary m")
            .contains("the absorbed effects determine it")
    );
}

#[test]
fn shuffled_rows_keep_the_effects_of_their_groups() {
    let mut desk = Desk::after(&format!("{PANEL}\nm = y ~ x + x:C(time) | id + time"));
    assert_eq!(desk.strings("importance(m).term"), ["x"]);
    desk.text("m = y ~ x + treated | id + time");
    assert!(desk.number("importance(m).estimate[1]") > 0.0);
}

#[test]
fn averages_have_the_errors_that_dummies_give() {
    let mut desk = Desk::after(PANEL);
    for (model, options) in [
        ("ols y", ""),
        ("ols y", ", weights=w"),
        ("ols y", ", freq=1 + (z > 1)"),
        ("ols log(count)", ""),
        ("poisson count", ""),
        ("poisson count", ", se=quasi"),
    ] {
        desk.text(&format!("m = {model} ~ x + kind | id + time{options}"));
        desk.text(&format!("d = {model} ~ x + kind + {DUMMIES}{options}"));
        for question in [
            "effects(M, x, kind)",
            "effects(M, x, by=post)",
            "means(M, by=kind)",
            "means(M, by=kind, at=table(x=1))",
            "contrasts(M, by=kind)",
        ] {
            for column in ["estimate", "se"] {
                let [own, dummies] = ["m", "d"].map(|it| question.replace('M', it));
                desk.agree(
                    &format!("{own}.{column}"),
                    &format!("{dummies}.{column}"),
                    1e-5,
                );
            }
        }
    }
}

#[test]
fn a_mean_clustered_by_the_absorbed_unit_keeps_the_error_between_units() {
    let mut desk = Desk::after(PANEL);
    let absorbed = desk.number("means(ols(y ~ x | id, cluster=id)).se[1]");
    let pooled = desk.number("means(ols(y ~ x, cluster=id)).se[1]");
    assert!(
        (absorbed / pooled - 1.0).abs() < 0.1,
        "{absorbed} against {pooled}"
    );
}
