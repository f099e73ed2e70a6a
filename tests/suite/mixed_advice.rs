//! What is said of a model with groups: which predictions were used, and advice that can be followed.

use crate::support::{Desk, assert_mentions, assert_omits};

/// `g` is crossed with `h`, and with `k`, which has as many levels.
const DATA: &str = "seed 1
    use table(i=seq(0, 71), x=normal(72), z=normal(72), e=normal(72))
    derive g = i % 6, k = floor(i / 6) % 6, h = floor(i / 24), kind = ifelse(z > 0, \"a\", \"b\")
    derive y = x + 2 * sin(g * g) + h + cos(k) + e, d = x + z + sin(i)
    m = y ~ x + (1 | g)";

#[test]
fn the_order_of_crossed_terms_decides_nothing() {
    let desk = &mut Desk::after(DATA);
    for other in ["h", "k"] {
        desk.text(&format!(
            "a = y ~ x + (1 | g) + (1 | {other}); b = y ~ x + (1 | {other}) + (1 | g)"
        ));
        desk.agree("cv(a).mse", "cv(b).mse", 1e-4);
        let (effects, offer) = (
            format!("fitted effects of {other},"),
            format!("folds={other}"),
        );
        assert_mentions(&desk.words("cv b"), &["clusters of g", &effects, &offer]);
        assert_mentions(&desk.words("compare m, b, folds=3"), &[&effects]);
        assert_mentions(&desk.words("bootstrap b, draws=3"), &["clusters of g"]);
    }
    assert_omits(&desk.words("cv m"), &["fitted effects"]);
}

#[test]
fn scores_say_which_predictions_they_are_of() {
    let desk = &mut Desk::after(DATA);
    desk.text("o = y ~ x; new = table(x=[0, 1], y=[1, 2])");
    assert_mentions(&desk.words("compare m, o"), &["m: Training R² includes"]);
    assert_mentions(&desk.words("score m"), &["fitted effects of g"]);
    assert_omits(&desk.words("score o"), &["fitted effects"]);
    for statement in ["score m, new", "compare m, o, test=new"] {
        assert_mentions(
            &desk.words(statement),
            &["does not give g", "average group"],
        );
    }
}

#[test]
fn predict_names_the_groups_that_it_takes_as_average() {
    let desk = &mut Desk::after(DATA);
    let report = desk.words("predict m, table(x=0, g=[1, 77, 77, 88])");
    assert_mentions(
        &report,
        &["3 rows: 2 groups of g", "77", "how groups differ"],
    );
    assert_omits(
        &desk.words("predict m, table(x=0, g=[1, 2])"),
        &["as average"],
    );
}

#[test]
fn the_update_that_a_refusal_offers_works() {
    let desk = &mut Desk::after(DATA);
    for (formula, statement) in [
        ("y ~ x + (1 | g)", "influence m"),
        ("y ~ x + (x || g) + (1 | h / k)", "ols m"),
        ("y ~ x | g", "lasso m"),
        ("y ~ x + (d ~ z)", "influence m"),
        ("y ~ x + (d ~ z) | g", "lasso m"),
    ] {
        desk.text(&format!("m = {formula}"));
        let refusal = desk.refusal(statement);
        let offer = refusal.split('`').find(|it| it.starts_with("update m"));
        desk.text(&format!("plain = {}", offer.expect(&refusal)));
        assert!(desk.model("plain").formula().parts.is_empty(), "{refusal}");
        assert_mentions(&desk.words("influence plain"), &["leverage"]);
    }
}

#[test]
fn two_categories_in_groups_are_sent_to_clustered_logit() {
    let desk = &mut Desk::after(DATA);
    let offer = "logit kind ~ x, cluster=g";
    for statement in ["kind ~ x + (1 | g)", "logit kind ~ x + (1 | g)"] {
        assert_mentions(
            &desk.refusal(statement),
            &["no binomial mixed models", offer],
        );
    }
    desk.text(offer);
}

#[test]
fn check_reports_a_serial_test_that_finds_nothing() {
    let desk = &mut Desk::after(DATA);
    desk.text("calm = I(x + g + e) ~ x + (1 | g)");
    let found = "In the order of i: no evidence of correlation over time";
    assert_mentions(&desk.words("check calm, order=i"), &[found]);
    assert_omits(&desk.words("check calm"), &["over time"]);
}

#[test]
fn a_figure_is_as_high_as_its_largest_panel_needs() {
    let desk = &mut Desk::after(DATA);
    desk.text("nested = y ~ x + (1 | h / g); save plot(nested), \"effects.svg\"");
    let svg = desk.read("effects.svg");
    for level in 0..18 {
        assert_mentions(&svg, &[&format!(">{}:{}<", level / 6, level % 6)]);
    }
}

#[test]
fn update_sends_an_estimators_option_to_its_command() {
    let desk = &mut Desk::after(DATA);
    assert_mentions(
        &desk.refusal("update m, reml=false"),
        &["mixed m, reml=false"],
    );
    desk.text("near = knn y ~ x, k=3");
    assert_mentions(&desk.refusal("update near, k=5"), &["knn near, k=5"]);
    assert_mentions(&desk.refusal("update m, levl=0.9"), &["did you mean level"]);
}

#[test]
fn vif_shows_the_roots_that_it_judges() {
    let desk = &mut Desk::after(DATA);
    // In a balanced design, each of h's two columns is inflated by the six levels of g.
    let report = desk.words("vif y ~ C(h) * C(g)");
    assert_mentions(
        &report,
        &["df-th root", "36.00 6.000", "No root is over 10"],
    );
}
