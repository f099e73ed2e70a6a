//! The everyday functions, categories, and values that are undefined.

use crate::support::{Desk, assert_close, assert_mentions, assert_omits, seeded};
use proptest::prelude::*;

/// Each line is a script, ` => `, and either its JSON or `error: ` and a piece of its message.
#[track_caller]
fn check(setup: &str, cases: &str) {
    let mut desk = Desk::after(setup);
    for line in cases.trim().lines() {
        let (script, expected) = line.trim().split_once(" => ").expect(line);
        if let Some(piece) = expected.strip_prefix("error: ") {
            assert_mentions(&desk.refusal(script), &[piece]);
            continue;
        }
        let parsed = |json: &str| serde_json::from_str::<serde_json::Value>(json).expect(json);
        assert_eq!(parsed(&desk.json(script)), parsed(expected), "{script}");
    }
}

const GAPS: &str = "use table(y=[1, 3, 2, 5, 4, 7], x=[4, NA, 9, -1, 1, 2], z=[1, 2, 4, NA, 3, 7])";

const BANDS: &str = r#"
    use table(y=[1, 3, 2, 5, 4, 8], x=[1, 5, 9, 2, 6, 8], g=["lo", "mid", "hi", "lo", "mid", "hi"])
    derive b = factor(g, levels=["none", "lo", "mid", "hi"])
    plain = table(b=["hi", "lo"])
    reversed = table(b=factor(["hi", "lo"], levels=["hi", "mid", "lo"]))"#;

#[test]
fn an_undefined_term_is_an_error_that_names_its_row() {
    check(
        GAPS,
        r#"
        y ~ sqrt(x) => error: no finite value in row 4, where x is -1
        y ~ log(x - 1) => error: in row 4, where x is -1 (and in 1 other row)
        y ~ I(2 * abs(sqrt(x)) > 3) => error: in row 4
        y ~ I(y % (y - 2)) => error: in row 3
        y ~ lag(sqrt(x)) => error: in row 5
        y ~ diff(log(x)) => error: in row 4
        y ~ ifelse(y > 2, sqrt(x), 0) => error: in row 4
        y ~ ifelse(sqrt(x) > 1, 1, 0) => error: in row 4
        y ~ case(y < 2, 0, y < 9, sqrt(x)) => error: in row 4
        y ~ fill(z, sqrt(x)) => error: in row 4
        y ~ qnorm(y / 6) => error: in row 6
        score(sqrt(y) ~ z, table(y=[1, NA, -1], z=1), units=model) => error: in row 3
        "#,
    );
}

#[test]
fn a_missing_input_only_drops_its_row() {
    check(
        GAPS,
        r#"
        length(ols(y ~ sqrt(x) + z).resid) == 4 => true
        length(ols(y ~ I(sqrt(x) + z)).resid) == 4 => true
        length(ols(y ~ ifelse(x > 0, log(x), NA)).resid) == 4 => true
        length(ols(y ~ case(x > 0, log(x))).resid) == 4 => true
        length(ols(y ~ fill(sqrt(x), z)).resid) == 5 => true
        length(ols(y ~ log(lag(z))).resid) == 4 => true
        length(ols(y ~ sqrt(number(["1", "4", "?", "2", "8", "3"]))).resid) == 5 => true
        "#,
    );
}

#[test]
fn derive_cautions_of_undefined_values_alone() {
    let mut desk = Desk::after(GAPS);
    let caution = "r has no finite value in 1 row, first in row 4";
    assert_mentions(&desk.words("derive r = sqrt(x)"), &[caution]);
    assert_omits(&desk.words("derive s = r + log(z)"), &["finite"]);
}

#[test]
fn categories_keep_their_order_and_their_labels() {
    check(
        BANDS,
        r#"
        b > "lo" => [false, true, true, false, true, true]
        b == "other" => [false, false, false, false, false, false]
        b in ["hi", "other"] => [false, false, true, false, false, true]
        b > "other" => error: "other" is not a level
        b < factor(g) => error: do not share one order
        pmax(b, "mid") => ["mid", "mid", "hi", "mid", "mid", "hi"]
        factor(g, levels=["lo", "hi"]) => error: "mid" is not among the levels
        factor(g, levels=["lo", "lo"]) => error: "lo" twice
        factor(g, labels=["a", "b", "c"]) => error: labels= needs levels=
        factor([2, NA, 1], levels=[2, 1], labels=["z", "a"]) < "a" => [true, null, false]
        factor([10, 2]) == 2 => [false, true]
        number(factor([10, 2])) + 0 == [10, 2] => [true, true]
        sum(cut(x, [0, 3, 7, 9], labels=["lo", "mid", "hi"]) == b) == 6 => true
        count(k, data=derive(k = upper(b))).k => ["LO", "MID", "HI"]
        count(k, data=derive(k = recode(b, lo="z"))).k => ["z", "mid", "hi"]
        count(k, data=derive(k = lump(b, 2, other="a"))).k => ["lo", "mid", "a"]
        count(k, data=derive(k = text(b))).k => ["hi", "lo", "mid"]
        "#,
    );
}

#[test]
fn the_first_level_in_use_is_the_baseline() {
    check(
        BANDS,
        r#"
        ols(y ~ b).coef.term => ["Intercept", "b[mid]", "b[hi]"]
        ridge(y ~ b, lambda=1).coef.term => ["Intercept", "b[mid]", "b[hi]"]
        round(ols(y ~ factor(g, levels=["mid", "hi", "lo"])).coef.estimate, 9) == [3.5, 1.5, -0.5] => [true, true, true]
        round(ols(y ~ factor(g, levels=["mid", "hi", "lo"], ref="hi")).coef.estimate, 9) == [5, -1.5, -2] => [true, true, true]
        y ~ C(g, levels=["lo", "hi"]) => error: "mid" is not among the levels
        ols(y ~ k, data=derive(k = factor(x % 2, levels=[1, 0]))).coef.term => ["Intercept", "k[0]"]
        round(logit(factor(floor(x / 5.5), levels=[1, 0]) ~ y).coef.estimate - logit(I(x < 5.5) ~ y).coef.estimate, 9) == 0 => [true, true]
        "#,
    );
}

#[test]
fn a_model_goes_by_labels_and_keeps_the_order_that_it_was_fitted_with() {
    let mut desk = Desk::after(BANDS);
    for (term, expected) in [
        ("b", [5.0, 3.0]),
        ("I(b > \"lo\")", [4.25, 3.0]),
        ("pmin(b, \"mid\")", [4.25, 3.0]),
    ] {
        desk.text(&format!(
            "m = y ~ {term}; save m, \"m.rgsm\"; kept = load \"m.rgsm\""
        ));
        for arguments in ["m, plain", "m, reversed", "kept, plain", "kept, reversed"] {
            let fit = desk.numbers(&format!("predict({arguments}).fit"));
            assert_close(&fit, &expected, 1e-12, term);
        }
    }
}

#[test]
fn whole_numbers_are_exact_to_64_bits() {
    check(
        "big = 9007199254740993; most = 9223372036854775807",
        r#"
        [big == big - 1, big > big - 1, big > 9007199254740992.0, big > 0.5] => [false, true, true, true]
        [big - 1, big] in [big, 3] => [false, true]
        text([9007199254740992 + 1, -big, abs(-big), big % 10, -big % 10]) => ["9007199254740993", "-9007199254740993", "9007199254740993", "3", "7"]
        text(3037000499 * 3037000499) => "9223372030926249001"
        text(ifelse([true, false], big, 0)) => ["9007199254740993", "0"]
        text(fill([NA, 1], big)) => ["9007199254740993", "1"]
        7 / 2 => 3.5
        "#,
    );
}

#[test]
fn long_identifiers_are_levels_of_their_own() {
    let mut desk =
        Desk::after("use table(y=[1, 2, 5, 6], id=9007199254740992 + [0, 0, 1, 1]); m = y ~ id");
    let fit = desk.numbers("predict(m, table(id=9007199254740993)).fit");
    assert_close(&fit, &[5.5], 1e-12, "the second level's mean");
}

/// The values are those of R 4.2.2, and of dplyr's `case_when`.
#[test]
fn text_choices_and_dates_are_as_in_r() {
    check(
        "d = date([\"2021-01-03\", \"2024-12-30\", \"2024-02-29\", NA])",
        r#"
        paste("a", [0.1 + 0.2, NA]) => ["a 0.3", "a NA"]
        paste([1, 2], "b", ["c", "d"], sep="") => ["1bc", "2bd"]
        paste([1, 2], [1, 2, 3]) => error: cannot be combined
        substr(["Łódź", "ab", NA], 2, 3) => ["ód", "b", null]
        substr("abc", [0, 3, 9, NA], 2) => ["ab", "", "", null]
        format([pi, 1234.56, 0.5, 0.00123456], 3) => ["3.14", "1235", "0.5", "0.00123"]
        format(pi, 99) => error: significant digits
        case([1, 5, NA] < 3, "lo", [1, 5, NA] < 7, "mid", "hi") => ["lo", "mid", "hi"]
        case([1, 5] < 3, "lo") => ["lo", null]
        case(false, 1, 2, 3) => error: condition 2
        text(week(d)) => ["53", "1", "9", null]
        text(day(d)) => ["3", "30", "29", null]
        text(quarter(d)) => ["1", "4", "1", null]
        text(hour(d + 0.75)) => ["18", "18", "18", null]
        "#,
    );
}

/// The values are those of the same calls in R 4.2.2.
#[test]
fn distributions_match_r_in_far_tails_and_at_any_degrees_of_freedom() {
    let mut desk = Desk::after("");
    for (call, expected) in [
        ("pnorm(-37)", 5.7255712225246e-300),
        ("pnorm(130, 100, 15, lower.tail=FALSE)", 0.022750131948179),
        ("qnorm(1e-300)", -37.047096299361),
        ("qnorm(0.9, mean=10, sd=2)", 12.563103131089),
        ("pt(-2, 30)", 0.027312522481492),
        ("pt(-30, 2.5)", 0.0001455323545787),
        ("pt(-1e200, 1)", 3.1830988618378e-201),
        ("pt(-3, 1e8)", 0.0013498983640187),
        ("qt(0.975, 1e8)", 1.9599640082628),
        ("qt(1e-50, 7)", -27913914.483366),
        ("qt(0.9, 0.5)", 10.270324410234),
        ("qt(1, 3)", f64::INFINITY),
        ("pchisq(1200, 3, lower.tail=FALSE)", 7.3316715915507e-260),
        ("pchisq(1e9 + 1e5, 1e9)", 0.98732438800506),
        ("pchisq(1e-200, 1)", 7.9788456080287e-101),
        ("qchisq(1e-50, 30, lower.tail=FALSE)", 322.36780704462),
        ("qchisq(0.025, 0.5)", 5.27320259126e-07),
        ("pf(900, 2, 200, lower.tail=FALSE)", 1e-100),
        ("pf(1.001, 5e6, 1e10)", 0.94299549711592),
        ("qf(0.95, 3, 20)", 3.0983912121408),
        ("qf(0.05, 2.5, 0.5)", 0.077538543392251),
        ("pt(NA, 3)", f64::NAN),
        ("pt(1, -3)", f64::NAN),
        ("qnorm(2)", f64::NAN),
    ] {
        assert_close(&desk.numbers(call), &[expected], 1e-10, call);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_quantile_has_its_probability(
        log_p in -12.0..-0.1,
        log_df1 in -0.5..9.0,
        log_df2 in -0.5..9.0,
    ) {
        let p = 10f64.powf(log_p);
        let dfs = format!("10^({log_df1}), 10^({log_df2})");
        let back = Desk::after("").numbers(&format!("pf(qf({p}, {dfs}), {dfs})"));
        assert_close(&back, &[p], 1e-8, &dfs);
    }

    #[test]
    fn whole_sums_and_remainders_are_exact(a in -1i64 << 62..1 << 62, b in 1i64..1 << 62) {
        let script = format!("text([{a} + {b}, {a} - {b}, ({a}) % {b}])");
        let expected = [a + b, a - b, a.rem_euclid(b)].map(|whole| whole.to_string());
        prop_assert_eq!(Desk::after("").strings(&script), expected);
    }
}

#[test]
fn no_function_hides_an_undefined_operand_from_a_fit() {
    let mut desk = Desk::after("use table(x=[4, 9, -1, 16, 1, 25], y=[1, 3, 2, 5, 4, 7])");
    for term in [
        "case(sqrt(x) > 2, 1, 0)",
        "paste(sqrt(x) > 2)",
        "I(2 * rank(sqrt(x)))",
        "cut(sqrt(x), 2)",
    ] {
        assert_mentions(&desk.refusal(&format!("y ~ {term}")), &["row 3"]);
    }
    for guarded in ["case(x < 0, 0, sqrt(x) > 2, 1, 2)", "is_na(sqrt(x))"] {
        assert_eq!(desk.number(&format!("ols(y ~ {guarded}).n")), 6.0);
    }
}
