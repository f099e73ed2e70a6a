//! `iv` beside AER and fixest, its tests of the instruments, and its refusals.

use crate::support::{Desk, assert_close, assert_fits_screen, assert_mentions, assert_omits};

/// The peers' values are given to ten digits.
const PEER: f64 = 1e-8;
const ROUNDING: f64 = 1e-9;

const MODEL: &str = "mpg ~ year + (horsepower ~ cylinders + acceleration)";

fn auto() -> Desk {
    Desk::after(&format!("load auto; m = {MODEL}"))
}

#[track_caller]
fn expect(desk: &mut Desk, script: &str, expected: &[f64]) {
    assert_close(&desk.numbers(script), expected, PEER, script);
}

// summary(ivreg(mpg ~ year + horsepower | year + cylinders + acceleration), diagnostics=TRUE)
#[test]
fn estimates_and_tests_are_those_of_ivreg() {
    let desk = &mut auto();
    expect(
        desk,
        "m.coef.estimate",
        &[-7.23227193, 0.6021948095, -0.1443133329],
    );
    expect(
        desk,
        "m.coef.se",
        &[5.582673296, 0.0682769682, 0.007250809358],
    );
    expect(desk, "m.r2", &[0.6822752941]);
    expect(
        desk,
        "m.tests.statistic",
        &[659.6585849, 14.00254099, 67.40565515],
    );
    expect(desk, "m.tests.p[2]", &[0.0002101447892]);
    assert_eq!(
        desk.strings("m.tests.name"),
        ["first_stage", "wu_hausman", "sargan"]
    );
    // weights=weight
    desk.text("w = iv m, weights=weight");
    expect(
        desk,
        "w.coef.se",
        &[5.813487097, 0.07082383894, 0.006914442632],
    );
    expect(
        desk,
        "w.tests.statistic",
        &[610.0749206, 21.55855055, 85.27702461],
    );
}

// vcov.= vcovHC(type=), NeweyWest(lag=3, prewhite=FALSE) and vcovCL(cluster=year, type="HC1")
#[test]
fn errors_and_tests_follow_the_kind_of_errors() {
    let desk = &mut auto();
    for (options, expected) in [
        ("se=hc1", [0.007145742571, 579.2537392, 14.04869289]),
        ("se=hc3", [0.00721011138, 569.89362, 13.65637072]),
        ("se=hac, lags=3", [0.009969005235, 379.934135, 10.76442002]),
        ("cluster=year", [0.01483756074, 228.6132981, 14.52509237]),
        (
            "weights=weight, se=hc1",
            [0.006823354593, 563.6387826, 21.89611746],
        ),
    ] {
        desk.text(&format!("m.tests; r = update m, {options}"));
        let figures = "[r.coef.se[3], r.tests.statistic[1], r.tests.statistic[2]]";
        expect(desk, figures, &expected);
        assert_eq!(desk.strings("r.tests.name")[2], "hansen_j");
    }
}

// In R by their definitions: the two-step GMM criterion; π'Qπ / tr(VQ); and the roots of the F test
// of the instruments in lm(mpg - b * horsepower ~ …).
#[test]
fn robust_measures_meet_their_definitions() {
    let desk = &mut auto();
    desk.text("r = iv m, se=hc1");
    expect(desk, "r.tests.statistic[3]", &[45.53732168]);
    expect(
        desk,
        "iv(m, cluster=year).tests.statistic[3]",
        &[9.105659699],
    );
    expect(desk, "r.tests.effective_f[1]", &[554.4867494]);
    expect(desk, "r.first_stage.estimate", &[14.40474626, -4.72627255]);
    expect(desk, "r.first_stage.se", &[0.5685256795, 0.4195899582]);
}

#[test]
fn the_anderson_rubin_interval_ends_where_its_test_rejects() {
    let desk = &mut auto();
    for options in ["", ", se=hc3", ", cluster=year, weights=weight"] {
        desk.text(&format!(
            "a = iv(mpg ~ year + (horsepower ~ cylinders + displacement), level=0.9999{options}).anderson_rubin"
        ));
        for end in ["lower", "upper"] {
            let script = format!(
                "b = a.{end}[1]
                 test(ols(I(mpg - b * horsepower) ~ year + cylinders + displacement{options}), \
                      cylinders == 0, displacement == 0).p * 1e4"
            );
            expect(desk, &script, &[1.0]);
        }
    }
}

// ivreg(mpg ~ origin + horsepower + horsepower:origin | origin + weight + weight:origin +
// acceleration), and ivreg(mpg ~ year + origin | year + weight + displacement + acceleration)
#[test]
fn factors_and_interactions_can_be_instrumented() {
    let desk = &mut auto();
    desk.text(
        "derive g = factor(origin)
         m = mpg ~ g + (horsepower + horsepower:g ~ weight + weight:g + acceleration)",
    );
    expect(
        desk,
        "m.coef.se[[4, 5, 6]]",
        &[0.008284340779, 0.04220013609, 0.03444880957],
    );
    let tests = [
        518.4695937,
        92.56536773,
        303.8580303,
        14.4324077,
        46.23762693,
    ];
    expect(desk, "m.tests.statistic", &tests);
    desk.text("m = mpg ~ year + (g ~ weight + displacement + acceleration)");
    expect(
        desk,
        "m.coef.estimate[[3, 4]]",
        &[-0.7865472933, 29.71629716],
    );
    expect(
        desk,
        "m.tests.statistic[[3, 4]]",
        &[150.7937889, 11.9344435],
    );
}

// feols(mpg ~ acceleration | year + origin | horsepower ~ weight + displacement, vcov=)
#[test]
fn absorbed_effects_give_what_fixest_and_dummies_do() {
    let desk = &mut auto();
    let terms = "mpg ~ acceleration + (horsepower ~ weight + displacement)";
    desk.text(&format!("m = {terms} | year + origin"));
    expect(desk, "m.coef.estimate", &[-0.6924315738, -0.1656771675]);
    expect(
        desk,
        "iv(m, cluster=year).coef.se",
        &[0.1238695741, 0.01887383651],
    );
    expect(
        desk,
        "iv(m, cluster=year).tests.statistic[1]",
        &[140.1502572],
    );
    expect(
        desk,
        "iv(m, cluster=[year, cylinders]).coef.se",
        &[0.1720995043, 0.03290404174],
    );
    for options in ["", ", se=hc3, weights=weight", ", cluster=cylinders"] {
        desk.text(&format!(
            "a = iv(m{options}); d = iv({terms} + C(year) + C(origin){options})"
        ));
        for field in [
            "coef[\"horsepower\"].se",
            "tests.statistic[[1, 2]]",
            "fitted",
            "r2",
        ] {
            desk.agree(&format!("a.{field}"), &format!("d.{field}"), PEER);
        }
    }
}

#[test]
fn frequencies_and_offsets_reach_the_tests() {
    let mut desk =
        Desk::after("load auto; derive f = 1 + (year > 76); long = stack(filter(f == 2))");
    for options in ["", ", se=hc3", ", cluster=year"] {
        desk.text(&format!(
            "a = iv({MODEL} + offset(origin), freq=f{options})
             b = iv(update({MODEL}, I(mpg - origin) ~ .), data=long{options})"
        ));
        for field in ["coef.se", "tests.statistic", "tests.effective_f[1]"] {
            desk.agree(&format!("a.{field}"), &format!("b.{field}"), ROUNDING);
        }
    }
}

#[test]
fn instruments_that_move_two_terms_alike_are_weak_for_both() {
    let desk = &mut auto();
    // Sanderson and Windmeijer's F, from ivreg and anova
    let model = "iv(mpg ~ year + (horsepower + weight ~ cylinders + displacement + acceleration))";
    expect(
        desk,
        &format!("{model}.tests.effective_f[[1, 2]]"),
        &[166.4750276, 173.007633],
    );
    let summary = desk.words(
        "use table(z1=normal(500), z2=normal(500))
         derive a = z1 + z2 + normal(), b = z1 + z2 + normal(), y = a + b + normal()
         m = iv y ~ (a + b ~ z1 + z2), se=hc1; m",
    );
    assert!(desk.number("min(m.tests.statistic[[1, 2]])") > 100.0);
    assert_eq!(desk.strings("m.weak"), ["a", "b"]);
    assert_mentions(&summary, &["weak for a and b"]);
    assert_mentions(&desk.refusal("m.anderson_rubin"), &["for one"]);
    let json = desk.json("m");
    assert!(json.contains("first_stage") && !json.contains("anderson_rubin"));
}

#[test]
fn tests_hold_their_level_with_clustered_errors() {
    const DRAWS: usize = 200;
    let mut desk = Desk::after("");
    let mut rejections = [0; 4];
    for _ in 0..DRAWS {
        let rejected: [f64; 4] = desk.array(
            "use table(g=ceil(seq(1, 240) / 3))
             derive z1 = normal() + 2 * mean(normal()), z2 = normal(), by=g
             derive e = (normal() + 2 * mean(normal())) * sqrt(1 + z1^2), by=g
             derive d = z1 + z2 + normal(), weak = 0.02 * z1 + e + normal()
             m = iv e ~ (d ~ z1 + z2), cluster=g
             a = iv(e ~ (weak ~ z1), cluster=g).anderson_rubin
             [m.coef.p[2] < 0.05, m.tests.p[2] < 0.05, m.tests.p[3] < 0.05, \
              sum(a.lower < 0 and a.upper > 0) == 0]",
        );
        for (count, is_rejected) in rejections.iter_mut().zip(rejected) {
            *count += is_rejected as usize;
        }
    }
    assert!(
        rejections.iter().all(|count| (2..=22).contains(count)),
        "{rejections:?}"
    );
}

#[test]
fn a_model_that_is_not_identified_is_refused() {
    let desk = &mut auto();
    for (formula, pieces) in [
        (
            "(horsepower + weight ~ cylinders)",
            &["1 instrument", "horsepower and weight"][..],
        ),
        ("(C(origin) ~ weight)", &["1 instrument", "2 instrumented"]),
        (
            "year + (weight ~ year)",
            &["year is an instrument, and also a term"],
        ),
        (
            "year + (weight ~ origin + I(2 * year))",
            &["I(2 * year)", "follows from"],
        ),
        (
            "(weight ~ I(year^2)) | year + origin",
            &["absorbed effects"],
        ),
        ("(weight ~ I(weight + 1))", &["its own instrument"]),
        ("weight", &["needs instruments"]),
    ] {
        assert_mentions(&desk.refusal(&format!("iv mpg ~ {formula}")), pieces);
    }
    let unrelated =
        "iv y ~ (d ~ z), data=table(d=[1, 1, -1, -1], z=[1, -1, 1, -1], y=[1, 2, 4, 3])";
    assert_mentions(&desk.refusal(unrelated), &["do not predict d"]);
}

#[test]
fn it_is_not_taken_for_least_squares() {
    let desk = &mut auto();
    let summary = desk.text("m");
    assert_fits_screen(&summary);
    assert_omits(&summary, &["R²", "AIC"]);
    assert_omits(&desk.words("explain m"), &["These are associations"]);
    for question in ["check m", "influence m", "anova m, update(m, ~ . + origin)"] {
        assert_mentions(&desk.refusal(question), &["instrument"]);
    }
    desk.text("r = iv m, cluster=year");
    desk.agree("anova(r, type=3).f", "r.coef.t[[2, 3]]^2", ROUNDING);
}

#[test]
fn a_model_file_keeps_the_tests_and_an_unbounded_interval() {
    let mut desk = Desk::after(
        "load auto; m = iv mpg ~ (weight ~ I(row() % 2)) | origin, cluster=[year, name]
         save m, \"m.rgsm\"; again = load \"m.rgsm\"",
    );
    assert_mentions(
        &desk.words("again"),
        &["weak for weight", "any", "by year and by name"],
    );
    for field in ["tests", "anderson_rubin", "coef"] {
        assert_eq!(
            desk.json(&format!("m.{field}")),
            desk.json(&format!("again.{field}"))
        );
    }
    desk.agree(
        "update(again, data=filter(true)).coef.se",
        "m.coef.se",
        ROUNDING,
    );
}
