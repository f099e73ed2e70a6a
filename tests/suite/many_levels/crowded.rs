//! A robust test of many coefficients is withheld where its own noise could make it reject.

use crate::support::Desk;

const WITHHELD: &str = "a robust test would reject far too often";

/// `y` has no slope that varies by `g`, `noise` depends on nothing, and `clear` on `g`.
fn small_levels() -> Desk {
    Desk::after(
        "seed 2
         use table(x=normal(2400))
         derive k = row() % 200, g = factor(k), noise = normal(), y = x + sin(k) + normal()
         derive clear = sin(k) + normal(), pair = ceil(row() / 600) * 200 + k
         derive few = factor(row() % 40), unit = ceil(row() / 40), z = x + normal()",
    )
}

#[test]
fn every_command_withholds_it_and_says_why() {
    let mut desk = small_levels();
    desk.text("m = ols y ~ x * g, se=hc1; flat = ols noise ~ g, cluster=pair");
    assert!(desk.numbers("anova(y ~ x * g).p")[2] > 0.05);
    assert!(desk.numbers("anova(m).p")[2].is_nan());
    assert!(
        desk.numbers("[flat.f, flat.f_p]")
            .iter()
            .all(|it| it.is_nan())
    );
    for statement in [
        "m",
        "flat",
        "anova m",
        "compare m, flat",
        "ols noise ~ few, cluster=unit",
        "poisson round(abs(noise) * 5) ~ g, cluster=pair",
        "iv y ~ (z ~ g), cluster=pair",
    ] {
        assert!(desk.words(statement).contains(WITHHELD), "{statement}");
    }
}

#[test]
fn a_term_within_such_an_interaction_keeps_a_test_of_type_2() {
    let mut desk = small_levels();
    desk.text("m = ols y ~ x * g, se=hc1; additive = ols y ~ x + g, se=hc1");
    desk.agree("anova(m).f[[1, 2]]", "anova(additive).f[[1, 2]]", 1e-8);
    assert!(
        desk.words("anova m")
            .contains("Tested in the model without")
    );
    desk.agree("anova(m).ss", "anova(y ~ x * g).ss", 1e-9);
    desk.text("derive c = round(exp(x / 4) * 9 * (1 + uniform()))");
    let p = desk.number("anova(poisson(c ~ x * g, se=hc1)).p[1]");
    assert!(p < 1e-100, "{p}");
}

#[test]
fn a_clear_interaction_stays_in_the_model_that_tests_its_terms() {
    let mut desk = small_levels();
    desk.text("m = ols I(y + x * (k % 2) * 6) ~ x * g, se=hc1");
    assert!(
        !desk
            .words("anova m")
            .contains("Tested in the model without")
    );
    assert!(desk.numbers("anova(m).p")[..3].iter().all(|p| *p < 1e-20));
}

#[test]
fn variance_that_hides_at_high_leverage_and_skewed_responses_give_no_false_test() {
    let mut desk = small_levels();
    desk.text("derive far = exp(x), w = exp(1.5 * normal())");
    for (response, test) in [
        ("far * normal()", "anova(ols(y ~ far * g, se=hc1)).p[3]"),
        ("normal()", "ols(y ~ g, se=hc1, weights=w).f_p"),
        (
            "(uniform() < 0.2) * exp(normal())",
            "ols(y ~ few, se=hc3).f_p",
        ),
    ] {
        for _ in 0..15 {
            desk.text(&format!("derive y = {response}"));
            let p = desk.number(test);
            assert!(p.is_nan() || p >= 0.1, "{test}: {p}");
        }
    }
}

#[test]
fn a_clear_effect_keeps_its_test() {
    let mut desk = small_levels();
    for errors in ["se=hc1", "se=hc3", "se=hac"] {
        let p = desk.numbers(&format!("ols(clear ~ g, {errors}).f_p"));
        assert!(p[0] < 1e-6, "{errors}: {p:?}");
    }
}

#[test]
fn the_units_of_a_pseudo_poisson_response_do_not_matter() {
    let mut desk = small_levels();
    for factor in ["0.001", "1000"] {
        let call = format!("poisson I({factor} * exp(sin(k) + noise / 2)) ~ g, se=hc1");
        assert!(!desk.words(&call).contains(WITHHELD), "{factor}");
    }
}

#[test]
fn true_hypotheses_are_seldom_rejected() {
    let mut desk = small_levels();
    for errors in ["se=hc0", "se=hc3", "cluster=pair"] {
        let p_of_fresh_noise = |_| {
            desk.text("derive noise = normal() * (1 + k % 3)");
            desk.numbers(&format!("ols(noise ~ g, {errors}).f_p"))[0]
        };
        let rejections = (0..40).map(p_of_fresh_noise).filter(|p| *p < 0.05).count();
        assert!(rejections <= 2, "{errors}: {rejections} of 40");
    }
}

#[test]
fn a_few_tiny_levels_among_large_ones_are_enough() {
    let mut desk = small_levels();
    desk.text("derive uneven = factor(ifelse(row() <= 60, 100 + row() % 20, row() % 15))");
    for _ in 0..10 {
        desk.text("derive noise = normal()");
        let p = desk.number("ols(noise ~ uneven, se=hc1).f_p");
        assert!(p.is_nan() || p >= 0.1, "{p}");
    }
}

#[test]
fn a_saved_or_scanned_model_withholds_it_too() {
    let mut desk = small_levels();
    desk.text("save ols(y ~ x * g, se=hc1), \"m.rgsm\"; save \"t.parquet\"");
    assert!(desk.words("load(\"m.rgsm\")").contains(WITHHELD));
    desk.text("scan \"t.parquet\"");
    assert!(desk.words("ols y ~ x * g, se=hc1").contains(WITHHELD));
}
