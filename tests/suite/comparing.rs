//! The table of models for a paper, and how wide and long results are shown.

use crate::support::{Desk, assert_fits_screen, assert_mentions, assert_omits};
use rgs::context::Context;
use rgs::render::report_of;
use rgs::render::terminal::Screen;

/// For figures that take two routes from one fit.
const ROUNDING: f64 = 1e-10;

fn credit() -> Desk {
    Desk::after(
        "load credit
         a = Balance ~ Rating
         b = ols Balance ~ Rating + Income * Student + Ethnicity + factor(Cards), cluster=Age",
    )
}

/// The rows above those of the measures.
fn terms(desk: &mut Desk, options: &str) -> Vec<String> {
    let all = desk.strings(&format!("compare(a, b, {options}).term"));
    all.into_iter().take_while(|term| term != "n").collect()
}

#[test]
fn keep_chooses_and_orders_and_drop_leaves_out() {
    let mut desk = credit();
    assert_eq!(
        terms(&mut desk, r#"keep=[Student:Income, Ethnicity, "Rating"]"#),
        [
            "Income:Student[Yes]",
            "Ethnicity[Asian]",
            "Ethnicity[Caucasian]",
            "Rating"
        ]
    );
    assert_eq!(
        terms(&mut desk, "keep=Ethnicity, drop=Ethnicity[Asian]"),
        ["Ethnicity[Caucasian]"]
    );
    assert_eq!(terms(&mut desk, "keep=a.terms"), ["Rating"]);
    assert_mentions(
        &desk.words("compare a, b, drop=[Cards, Income]"),
        &[
            "Income no yes factor(Cards) effects no yes",
            "Standard errors classic clustered Clustered by Age",
        ],
    );
}

#[test]
fn a_model_without_coefficients_is_not_said_to_lack_a_term() {
    let mut desk = credit();
    let shown = desk.words("m = Balance ~ Rating + Student; compare a, m, tree(m), keep=Rating");
    assert_mentions(&shown, &["Student effects no yes Method"]);
}

#[test]
fn a_baseline_is_not_claimed_for_a_model_that_has_none() {
    assert_mentions(
        &credit().words("compare Balance ~ Student, Balance ~ 0 + Student"),
        &["(1): Baseline: Student = No.", "(2): Baseline: none for"],
    );
}

#[test]
fn a_label_carries_into_levels_interactions_and_functions() {
    let mut desk = credit();
    let labels = r#"labels=table(Income="Pay", Student="In school", Cards="Held")"#;
    assert_eq!(
        terms(
            &mut desk,
            &format!(r#"keep=[Income:Student, "factor(Cards)[2]"], {labels}"#)
        ),
        ["Pay × In school: Yes", "Held: 2"]
    );
    assert_eq!(
        terms(&mut desk, r#"keep=[Income, Rating], labels=["I", "R"]"#),
        ["I", "R"]
    );
    let codebook = r#"labels=table(term=["Income", "Limit"], label=["Pay", "Cap"])"#;
    assert_mentions(
        &desk.words(&format!("compare Limit ~ log(Income), {codebook}")),
        &["log(Pay)", "Response: Cap."],
    );
}

#[test]
fn what_cannot_be_honoured_is_refused() {
    let mut desk = credit();
    for (options, cause) in [
        ("keep=Ratng", "did you mean Rating?"),
        (r#"labels=table(Incme="Pay")"#, "did you mean Income?"),
        (r#"labels=["Pay"]"#, "needs a keep="),
        ("keep=Rating, drop=Income", "not among the terms of keep="),
        ("names=[one]", "1 name for 2 models"),
        ("names=[one, one]", "given twice"),
        ("exp=true", "no model here has them"),
        ("folds=5, drop=Income", "drop= has no effect"),
        ("test=head(50), folds=5", "folds= has no effect"),
    ] {
        assert_mentions(&desk.refusal(&format!("compare a, b, {options}")), &[cause]);
    }
}

#[test]
fn ratios_have_the_coefficients_intervals_and_tests() {
    let mut desk = credit();
    desk.text(
        r#"m = logit Student ~ Income + Balance
           c = m.coef["Income"]; r = compare(m, a, exp=true)["Income"]"#,
    );
    desk.agree(
        "[r.m, r.m_se, r.m_lower, r.m_upper, r.m_p]",
        "[exp(c.estimate), exp(c.estimate) * c.se, exp(c.lower), exp(c.upper), c.p]",
        ROUNDING,
    );
    desk.agree(
        r#"compare(m, a, exp=true)["Rating"].a"#,
        r#"a.coef["Rating"].estimate"#,
        ROUNDING,
    );
    assert_mentions(
        &desk.words("compare m, a, exp=true"),
        &["Estimates odds ratios coefficients", "[1.0015, 1.0032]"],
    );
    assert_mentions(
        &desk.words("compare log(Limit) ~ Income, exp=true"),
        &["ratios of geometric means"],
    );
    desk.refusal("compare log10(Limit) ~ Income, exp=true");
}

#[test]
fn each_model_has_its_own_fit_even_from_a_file() {
    let mut desk = credit();
    desk.text(
        r#"few = ols Limit ~ Rating, data=head(100); m = logit Student ~ Balance
           save few, "f.rgsm"; save m, "m.rgsm"
           t = compare a, load("f.rgsm"), load("m.rgsm"), names=[a, few, m]"#,
    );
    desk.agree(
        r#"[t["n"].few, t["r2"].few, t["r2"].a, t["pseudo_r2"].m]"#,
        "[100, few.r2, a.r2, 1 - m.deviance / m.null_deviance]",
        ROUNDING,
    );
    assert_eq!(desk.json(r#"t["aic"].a"#), "null");
    for file in ["t.csv", "t.xlsx"] {
        desk.text(&format!("save t, {file:?}; back = load {file:?}"));
        desk.agree(
            r#"[back["Rating"].few_se, back["n"].a]"#,
            r#"[few.coef["Rating"].se, 400]"#,
            ROUNDING,
        );
    }
}

#[test]
fn test_rows_are_the_same_for_all_and_in_the_responses_units() {
    let mut desk = Desk::after(
        "load credit
         train = head(300)
         held = derive(Income = ifelse(row() == 1, NA, Income), data=tail(100))
         whole = dropna(data=held)
         a = ols Limit ~ Rating, data=train
         b = ols log(Limit) ~ Income, data=train
         t = compare a, b, test=held
         e = (whole.Limit - predict(a, whole).fit)^2",
    );
    desk.agree(
        r#"[t["a"].mse, t["a"].se, t["b"].mse, t["the mean alone"].mse]"#,
        "[mean(e), sd(e) / sqrt(99), score(b, whole).mse, mean((whole.Limit - mean(train.Limit))^2)]",
        ROUNDING,
    );
    assert_omits(&desk.words("t"), &["Caution"]);
    assert_mentions(&desk.words("t"), &["b has none for 1 row"]);
    assert_mentions(
        &desk.words("all = Limit ~ Rating; compare a, all, test=held"),
        &["Caution: all was fitted on these rows"],
    );
    assert_mentions(
        &desk.refusal("compare a, Balance ~ Rating, test=held"),
        &["different responses"],
    );
}

#[test]
fn test_rows_count_as_often_as_their_frequency() {
    let mut desk = Desk::after(
        "train = table(x=[1, 2, 3, 4], y=[1, 3, 2, 6], f=[1, 2, 1, 3])
         m = ols y ~ x, freq=f, data=train
         short = compare m, test=table(x=[1, 5], y=[2, 4], f=[2, 1])
         long = compare m, test=table(x=[1, 1, 5], y=[2, 2, 4])",
    );
    desk.agree("short.mse", "long.mse", ROUNDING);
    desk.agree("short.se", "long.se", ROUNDING);
}

#[test]
fn a_factor_of_many_levels_is_folded_to_a_line_with_its_test() {
    let mut desk = Desk::after(
        r#"use table(x=normal(400), z=normal(400))
           derive g = row() % 100, y = x + normal()
           m = y ~ x + factor(g) + z
           save m, "m.rgsm"; loaded = load "m.rgsm""#,
    );
    let f = desk.number("anova(m)[\"factor(g)\"].f");
    let test = format!("F = {} on 99 and 298 df", rgs::words::num(f));
    for model in ["m", "loaded"] {
        let summary = desk.words(&format!("summary {model}"));
        assert_mentions(&summary, &["factor(g) (100 levels)", &test]);
        assert_omits(&summary, &["factor(g)[7]"]);
    }
    assert_mentions(&desk.words("compare y ~ x, m"), &["100 levels (p = "]);
    assert_mentions(&desk.words("compare m, keep=g"), &["factor(g)[77]"]);
    assert_eq!(desk.strings("m.coef.term").len(), 102);
    assert_mentions(
        &desk.words("compare ols(y ~ factor(g), cluster=g)"),
        &["and 99 coefficients of factor(g): for each"],
    );
}

#[test]
fn a_table_cut_to_the_screen_keeps_the_answer() {
    let mut desk = Desk::after("load credit; m = Balance ~ .");
    for statement in ["predict m, head(3)", "head predict(m)"] {
        let shown = desk.text(statement);
        assert_fits_screen(&shown);
        let header = shown.lines().next().unwrap();
        assert_mentions(header, &["fit", "conf_lower", "pred_upper"]);
    }
    desk.text("derive a_very_long_name_for_the_groups_of_people = Ethnicity");
    let shown = desk.text("ols(Balance ~ a_very_long_name_for_the_groups_of_people).coef");
    assert_mentions(&shown, &["[Asian]", "[Caucasian]", "estimate"]);
}

#[test]
fn a_narrow_screen_keeps_what_names_the_rows() {
    let mut desk = credit();
    let screen = Screen {
        width: 40,
        ..Screen::default()
    };
    let mut shown = |statement| {
        let value = desk.value(statement);
        screen.render(&report_of(&value, screen.digits, &Context::default()).unwrap())
    };
    assert_mentions(&shown("means b, by=[Student, Ethnicity]"), &["Asian"]);
    assert_mentions(
        &shown("ols Balance ~ Rating + factor(Age), cluster=Age"),
        &["(68 levels)"],
    );
}

#[test]
fn latex_is_ascii_and_comes_in_pieces_that_fit_a_page() {
    let mut desk = Desk::after(
        r#"save table(`[é]`=["*a", "\\input{x}", "Щ中😀"]), "text.tex"
           load credit; save describe(), "described.tex"; save head(100), "long.tex""#,
    );
    for file in ["text.tex", "described.tex", "long.tex"] {
        let saved = desk.read(file);
        assert!(saved.is_ascii());
        assert!(saved.starts_with(r"% Needs \usepackage{booktabs}"));
        assert_omits(&saved, &[r"\input", "\n[", "\n*"]);
    }
    assert!(desk.read("long.tex").matches(r"\toprule").count() >= 3);
    assert_mentions(
        &desk.words(r#"save table(city=["Kraków", "東京"]), "cities.tex""#),
        &["pdfLaTeX cannot set 京 and 東,"],
    );
    desk.text(r#"save filter(Age < 0), "empty.tex""#);
    assert_mentions(&desk.read("empty.tex"), &["Income", r"\bottomrule"]);
}

#[test]
fn a_loaded_models_overlap_with_the_test_rows_is_said_to_be_unknown() {
    let mut desk =
        Desk::after("load auto; save ols(mpg ~ weight), \"m.rgsm\"; m = load \"m.rgsm\"");
    let words = desk.words("compare m, ols(mpg ~ year), test=head(10)");
    assert_mentions(&words, &["cannot be checked for m."]);
}
