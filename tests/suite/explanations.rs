//! What `explain` says, and that its figures are those of the other commands.

use crate::support::{Desk, assert_mentions, assert_omits};

/// Two routes to one linear combination differ only in rounding.
const SAME: f64 = 1e-9;
/// Slopes along a curve come from finite differences.
const FINITE_DIFFERENCE: f64 = 1e-5;

/// Within each group y = 10 - 2x + 3·smoke, give or take 1.
const GROUPS: &str = "use table(x=[0, 0, 1, 1, 0, 0, 1, 1] * 2, smoke=[0, 0, 0, 0, 1, 1, 1, 1])
    derive y = 10 - 2 * x + 3 * smoke + [1, -1, 1, -1, 1, -1, 1, -1]";

fn assert_says(desk: &mut Desk, model: &str, phrases: &[&str]) {
    assert_mentions(&desk.words(&format!("explain {model}")), phrases);
}

#[test]
fn a_sentence_gives_the_size_in_words_and_the_interval_with_its_sign() {
    let mut desk = Desk::after(GROUPS);
    // The standard errors are √0.2 and √0.8, and t on 5 degrees of freedom is 2.571.
    let phrases = [
        "When x is 1 higher, y is 2.00 lower on average (95% CI −3.15 to −0.850).",
        "Rows with smoke = 1 have an average y 3.00 higher than those with smoke = 0 (95% CI \
         0.701 to 5.30).",
        "When x = 0 and smoke = 0, the mean of y is 10.0 (95% CI 8.01 to 12.0).",
        "a minus sign means lower",
    ];
    assert_says(&mut desk, "y ~ x + smoke", &phrases);
    let phrases = ["(99% CI −0.606 to 6.61); the data are compatible with no difference."];
    assert_says(&mut desk, "ols(y ~ x + smoke, level=0.99)", &phrases);
}

#[test]
fn a_column_of_zeros_and_ones_is_two_groups_in_interactions_and_files_too() {
    let mut desk = Desk::after(GROUPS);
    desk.text("m = y ~ x * smoke\nsave m, \"m.rgsm\"\nloaded = load \"m.rgsm\"");
    let phrases = [
        "For smoke = 0, when x",
        "For smoke = 1, when x",
        "At x = 2, rows with",
    ];
    for model in ["m", "loaded"] {
        assert_says(&mut desk, model, &phrases);
        assert_omits(
            &desk.words(&format!("explain {model}")),
            &["smoke is 1 higher"],
        );
    }
    assert_says(
        &mut desk,
        "y ~ lag(x) + smoke",
        &["Rows with smoke = 1 have"],
    );
}

#[test]
fn its_figures_are_those_of_effects() {
    let mut desk = Desk::after("load credit\nderive old = ifelse(Age > 60, 1, 0)");
    desk.text("m = ols Balance ~ Income + old + Ethnicity, se=hc3, weights=Cards, level=0.9");
    desk.text(
        "curve = Balance ~ poly(Cards, 2)\nslopes = effects curve, at=table(Cards=[2, 3, 4])",
    );
    for field in ["estimate", "lower", "upper"] {
        let told = format!("explain(m).{field}");
        desk.agree(&told, &format!("effects(m).{field}"), SAME);
        let told = format!("explain(curve).{field}");
        desk.agree(&told, &format!("slopes.{field}"), FINITE_DIFFERENCE);
    }
}

#[test]
fn odds_come_with_the_average_effect_on_the_probability() {
    // The probabilities are 1/4 and 3/4, so the odds are 1/3 and 3.
    let mut desk = Desk::after("use table(g=[0, 0, 1, 1], y=[0, 1, 0, 1], k=[30, 10, 10, 30])");
    let phrases = [
        "Rows with g = 1 have 9.00 times the odds of y = 1 as those with g = 0 (odds ratio 9.00,",
        "The probability is 50.0 percentage points higher on average (95% CI 31.0 to 69.0).",
        "When g = 0, the probability of y = 1 is 25.0%",
    ];
    assert_says(&mut desk, "logit(y ~ g, freq=k)", &phrases);
}

#[test]
fn logarithms_are_told_as_percentages_and_offsets_as_rates() {
    let mut desk = Desk::after("use table(g=[0, 0, 1, 1], y=[4, 16, 3, 12], t=[1, 4, 1, 4])");
    let phrases = [
        "an average y 25.0% lower",
        "the geometric mean of y is 8.00",
    ];
    assert_says(&mut desk, "log(y) ~ g", &phrases);
    let phrases = [
        "When t is 10% higher, y is 10.0% higher",
        "When t = 1, the geometric",
    ];
    assert_says(&mut desk, "log(y) ~ log(t)", &phrases);
    let phrases = ["(rate ratio 0.750,", "the mean of y is 4.00 per unit of t"];
    assert_says(&mut desk, "poisson(y ~ g + offset(log(t)))", &phrases);
}

#[test]
fn the_intercept_is_interpreted_only_where_it_describes_the_data() {
    let mut desk = Desk::after("load auto");
    let cases = [
        ("mpg ~ 1", "The mean of mpg is 23.4 "),
        (
            "mpg ~ year",
            "it describes rows with year = 0, but year runs from 70 to 82",
        ),
        ("mpg ~ log(year)", "it describes rows with year = 1, but"),
        (
            "mpg ~ I(year - 70)",
            "When year = 70, the mean of mpg is 16.1 ",
        ),
        ("mpg ~ scale(year)", "(its mean), the mean of mpg is 23.4 "),
        (
            "mpg ~ scale(log(year))",
            "(its mean), the mean of mpg is 23.4 ",
        ),
        (
            "mpg ~ poly(year, 2)",
            "Averaged over year, the mean of mpg is 23.4 ",
        ),
        (
            "mpg ~ poly(year, 2, raw=true)",
            "it describes rows with year = 0",
        ),
        ("mpg ~ ns(year, df=3)", "When year = 70 (its minimum),"),
        (
            "mpg ~ C(origin, ref=3)",
            "When origin = 3, the mean of mpg is 30.5 ",
        ),
        (
            "mpg ~ C(origin, Sum)",
            "Averaged over the levels of origin, the mean of mpg is 26.0 ",
        ),
        ("mpg ~ I(year - 70) + I(year^2)", "It has no simple meaning"),
        ("mpg ~ lag(year)", "It has no simple meaning"),
        ("mpg ~ 0 + year", "The formula leaves it out."),
    ];
    for (model, phrase) in cases {
        assert_says(&mut desk, model, &[phrase]);
    }
    assert_omits(&desk.words("explain tree(mpg ~ year)"), &["Intercept"]);
}

#[test]
fn a_step_beyond_the_quartiles_is_not_told_as_no_effect() {
    let mut desk = Desk::after("load auto\nm = mpg ~ I(year > 81)");
    assert_says(&mut desk, "m", &["When year is 82 rather than 70"]);
    desk.agree("explain(m).estimate", "m.coef.estimate[2]", SAME);
}

#[test]
fn a_curves_slope_is_told_as_a_rate_and_a_product_is_no_curve() {
    let mut desk = Desk::after(GROUPS);
    assert_omits(&desk.words("explain y ~ x + I(x * smoke)"), &["Near"]);
    desk.text("use table(x=seq(0, 4), y=[0, 1, 4, 9, 16])");
    let phrase = "Near x = 2, the average y would rise at a rate of 4.00 per unit of x";
    assert_says(&mut desk, "y ~ x + I(x^2)", &[phrase]);
}
