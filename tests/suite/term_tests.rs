//! `anova` of types 2 and 3 under every kind of errors, and the diagnostics of generalised linear
//! models, beside R's car.

use crate::support::{Desk, assert_fits_screen, assert_mentions, assert_omits};

const TERMS: &str = "Income * Student + Student * Ethnicity";

/// The model's call with `TERMS`, the statistic's column, and its values of type 2 and of type 3.
/// From R, under contr.sum: Anova(m, type=), with white.adjust="hc3", with vcov.=vcovCL(m, Age),
/// with test="Wald" and vcov.=vcovHC(m, "HC0"), and for quasipoisson with test="F".
const CASES: [(&str, &str, &str, &str); 7] = [
    (
        "ols(Balance ~ TERMS)",
        "f",
        "[113.2068873, 34.41433789, 0.07678332931, 1.806098097, 1.234517256]",
        "[32.63317519, 22.54528757, 0.5386573796, 1.806098097, 1.234517256]",
    ),
    (
        "ols(Balance ~ TERMS, weights=Cards)",
        "f",
        "[111.1235124, 32.63162145, 0.4647347986, 3.401729056, 2.250489159]",
        "[26.36908972, 26.00341729, 0.7812852198, 3.401729056, 2.250489159]",
    ),
    (
        "ols(Balance ~ TERMS, se=hc3)",
        "f",
        "[90.15396826, 21.88408651, 0.1801654944, 1.000344444, 0.7676806117]",
        "[18.07455284, 11.69256107, 0.3402214665, 1.000344444, 0.7676806117]",
    ),
    (
        "ols(Balance ~ TERMS, cluster=Age)",
        "f",
        "[82.01982162, 23.86688714, 0.226505881, 1.634111092, 0.8769554114]",
        "[27.19780827, 15.30268818, 0.3583032331, 1.634111092, 0.8769554114]",
    ),
    (
        "logit(I(Balance > 500) ~ TERMS)",
        "deviance",
        "[48.35382953, 11.86237082, 0.1335761498, 1.465019803, 1.269948877]",
        "[19.86414438, 0.1866768319, 0.5601782145, 1.465019803, 1.269948877]",
    ),
    (
        "logit(I(Balance > 500) ~ TERMS, se=hc0)",
        "chi2",
        "[37.04350613, 9.158334596, 0.1572131843, 1.331691036, 1.207097109]",
        "[8.602441775, 0.2151103383, 0.5421542217, 1.331691036, 1.207097109]",
    ),
    (
        "poisson(Balance ~ TERMS, se=quasi)",
        "f",
        "[85.13955715, 26.39074411, 0.09908801576, 6.285293151, 0.8313612528]",
        "[25.06445191, 26.67685366, 0.1572062496, 6.285293151, 0.8313612528]",
    ),
];

#[test]
fn both_types_are_those_of_car_under_any_coding() {
    let mut desk = Desk::after("load credit");
    let recoded = "Income * C(Student, ref=\"Yes\") + C(Student, ref=\"Yes\") * C(Ethnicity, sum)";
    for (call, column, second, third) in CASES {
        for terms in [TERMS, recoded] {
            desk.text(&format!("m = {}", call.replace("TERMS", terms)));
            desk.agree(&format!("anova(m).{column}[seq(1, 5)]"), second, 1e-5);
            desk.agree(
                &format!("anova(m, type=3).{column}[seq(1, 5)]"),
                third,
                1e-5,
            );
        }
    }
}

#[test]
fn type_3_counts_frequencies_as_the_expanded_table() {
    let mut desk =
        Desk::after("load credit; derive f = 1 + (Cards > 3); expanded = stack filter(f == 2)");
    for (call, ..) in CASES {
        let call = call.replace("TERMS", TERMS);
        desk.agree(
            &format!("anova(update({call}, freq=f), type=3).p"),
            &format!("anova({call}, type=3, data=expanded).p"),
            1e-6,
        );
    }
}

#[test]
fn type_3_tests_no_main_effect_across_an_empty_cell() {
    let mut desk = Desk::after(
        "load credit; derive many = Cards > 2, old = Age > 55
         filter not (Student == \"Yes\" and Ethnicity == \"Asian\")",
    );
    for call in [
        "ols(F)",
        "ols(F, se=hc3)",
        "poisson(F)",
        "poisson(F, se=hc0)",
    ] {
        let call = call.replace('F', "Balance ~ Student * Ethnicity + Income");
        desk.text(&format!("m = {call}"));
        desk.agree(
            "anova(m, type=3).p[seq(1, 4)]",
            "[NA, NA, anova(m).p[[3, 4]]]",
            1e-6,
        );
        assert_eq!(desk.numbers("anova(m).df[seq(1, 4)]"), [1.0, 2.0, 1.0, 1.0]);
        assert!(
            desk.numbers("anova(m).p[seq(1, 4)]")
                .iter()
                .all(|p| p.is_finite())
        );
        let words = desk.words("anova m, type=3");
        assert_mentions(&words, &["No test for Student", "has no rows"]);
    }
}

#[test]
fn type_3_says_where_a_number_is_held() {
    let mut desk = Desk::after("load credit");
    let statement = "anova Balance ~ Income * Student + Age, type=3";
    assert_fits_screen(&desk.text(statement));
    assert_mentions(&desk.words(statement), &["where that number is 0: Income."]);
    let of_factors = desk.words("anova Balance ~ Gender * Student + Age, type=3");
    assert_omits(&of_factors, &["number is 0"]);
}

/// From R: vif(m)[, 1], and for row 2 hatvalues, rstandard, rstudent, cooks.distance and dffits.
#[test]
fn generalised_linear_models_have_the_diagnostics_of_r() {
    let mut desk = Desk::after("load credit");
    for (call, vif, second_row) in [
        (
            "logit I(Balance > 500) ~ Income + Rating + Ethnicity",
            "[7.95773537, 7.980693663, 1.008285066]",
            "[0.1133962567, 1.258076183, 1.238288351, 0.02934364487, 0.8244525871]",
        ),
        (
            "poisson Cards ~ Income + Rating + Ethnicity, weights=Education",
            "[2.739344205, 2.740387225, 1.001698572]",
            "[0.02119993724, 0.3303435672, 0.3304018435, 0.0004805861303, 0.01682183408]",
        ),
        (
            "poisson Balance ~ Income + Rating + Ethnicity, se=quasi",
            "[5.103094105, 5.077548909, 1.018247418]",
            "[0.01281607312, 2.622093821, 2.478435492, 0.02696844318, 0.2814747815]",
        ),
    ] {
        desk.text(&format!("m = {call}; t = influence m"));
        desk.agree("vif(m).vif", vif, 1e-6);
        let row = "[t.leverage[2], t.std_resid[2], t.student_resid[2], t.cooks[2], t.dffits[2]]";
        desk.agree(row, second_row, 1e-6);
    }
}

#[test]
fn separated_rows_and_terms_have_no_diagnostics() {
    let mut desk = Desk::after(
        "load credit; derive high = Balance > 500, sure = high and Cards == 1
         m = logit high ~ Income + Age + sure
         rest = logit high ~ Income + Age, data=filter(not sure)",
    );
    desk.agree("vif(m).vif", "[vif(rest).vif, NA]", 1e-6);
    desk.agree("sum(is_na(influence(m).cooks))", "sum(sure)", 0.0);
    desk.agree(
        "max(influence(m).cooks)",
        "max(influence(rest).cooks)",
        1e-6,
    );
}
