//! Functions of one's own.

use crate::support::{Desk, assert_mentions, assert_omits, binary, explain, finish, seeded};
use proptest::prelude::*;

const ROWS: &str = r#"use table(x=[1, 2, 3, 4, 6, 9], y=[2, 3, 7, 8, 15, 30],
    g=["a", "a", "a", "b", "b", "b"])"#;

fn desk(script: &str) -> Desk {
    Desk::after(&format!("{ROWS}\n{script}"))
}

#[test]
fn the_value_is_the_last_statements() {
    let mut desk = desk(
        "function scaled(v, by=10, plus=by / 2) { v * by + plus }
        function factorial(k) { if k <= 1 { 1 } else { k * factorial(k - 1) } }
        function total(v) { s = 0; for e in v { s = s + e }; s }
        function twice(v) { w = 2 * v }
        function seven() { 7 }",
    );
    for (script, expected) in [
        ("scaled(1)", 15.0),
        ("scaled(plus=0, 2, 3)", 6.0),
        ("1 + scaled(by=2, v=4)", 10.0),
        ("scaled 1, by=2", 3.0),
        ("factorial(5)", 120.0),
        ("total(x)", 25.0),
        ("twice(4)", 8.0),
        ("seven", 7.0),
    ] {
        assert_eq!(desk.number(script), expected, "{script}");
    }
}

#[test]
fn nothing_escapes_and_a_callers_locals_are_not_seen() {
    let mut desk = desk(
        "e = 7; k = 100; m = y ~ x
        function busy(d) { e = 1; x = 2; use d; filter y > 3; n = ols(y ~ g).n; n + x }
        function peek(v) { v + k }
        function outer(k) { peek(0) }
        function hide(x) { x + 1 }",
    );
    assert_eq!(desk.number("busy(head(5))"), 5.0);
    assert_eq!(desk.numbers("[e, nrow(), summary().n]"), [7.0, 6.0, 6.0]);
    assert_eq!(desk.numbers("[outer(1), 0 + outer(1)]"), [100.0, 100.0]);
    assert_eq!(desk.number("for k in [1] { sum(peek(x)) }"), 31.0);
    assert_eq!(desk.number("derive(z = hide(y)).z[1]"), 3.0);
    assert_mentions(&desk.text("undo"), &["back to no table"]);
}

#[test]
fn models_tables_and_formulas_are_arguments() {
    let mut desk = desk(
        "m = y ~ x
        function fit_on(f, d, k=9) { ols f, data=d }
        function r2(model) { model.r2 }
        function rows(d) { nrow(d) }
        function classify(f) { logit f }
        other = table(a=[1, 2, 3, 5], b=[1, 5, 8, 30])",
    );
    desk.agree(
        "[r2(m), r2(y ~ x), r2(ols(y ~ x))]",
        "[1, 1, 1] * m.r2",
        1e-14,
    );
    desk.agree("derive(z = x * r2(m)).z", "x * m.r2", 1e-14);
    assert_eq!(desk.number("1 + rows(other)"), 5.0);
    // The formula's k is the loop's, and not the parameter of that name.
    desk.agree(
        "for k in [2] { fit_on(b ~ poly(a, k), other).r2 }",
        "ols(b ~ poly(a, 2), data=other).r2",
        1e-14,
    );
    desk.agree("classify(g ~ I(x % 2)).n", "6", 0.0);
}

#[test]
fn wrong_calls_and_definitions_are_refused() {
    let mut desk = desk("function f(v, half=1) { v / half }");
    for (script, expected) in [
        ("f()", "f needs its v"),
        ("f(1, 2, 3)", "f(v, half=1)"),
        ("y ~ f(x, hlaf=2)", "did you mean half?"),
        ("f(v=1, v=2)", "given twice"),
        ("function mean(v) { v }", "mean is built in"),
        ("function h(a, a) { a }", "two parameters"),
        ("function h() { }", "empty body"),
        ("h = function(v) { v }", "function name(a, b=1)"),
        ("function h() { function i() { 1 } }; h()", "inside another"),
    ] {
        assert_mentions(&desk.refusal(script), &[expected]);
    }
}

#[test]
fn an_error_shows_its_own_place_and_the_call() {
    let mut desk = desk("function root(v) { sqrt(v) }\nfunction slow(v) { w = v; sqrt(w) }");
    for call in ["root(g)", "slow(g)", "derive z = root(g)", "y ~ root(g)"] {
        let shown = explain(&desk.attempt(call).unwrap_err());
        assert_mentions(&shown, &["sqrt(", "called at test:1:", call]);
    }
}

#[test]
fn function_is_still_a_name() {
    let mut desk = Desk::after("use table(function=[1, 2, 4], default=[1, 2, 3])");
    assert_eq!(desk.number("sum(function + default)"), 13.0);
    assert_eq!(desk.number("m = function ~ default; m.n"), 3.0);
    assert_eq!(desk.number("drop function; function = 2; function"), 2.0);
}

#[test]
fn a_failed_statement_takes_its_definitions_back() {
    let mut desk = desk("function shifted(v) { v + 1 }");
    desk.refusal("if true { function shifted(v) { v }; function h() { 1 }; shifted(oops) }");
    assert_eq!(desk.number("shifted(1)"), 2.0);
    assert_mentions(&desk.refusal("h()"), &["no command or function h"]);
    assert_mentions(&desk.refusal("shfited(1)"), &["did you mean shifted?"]);
    assert_mentions(&desk.text("help shifted"), &["{ v + 1 }"]);
    assert_mentions(&desk.text("ls"), &["the function shifted(v)"]);
    assert_mentions(&desk.text("history"), &["function shifted(v) { v + 1 }"]);
}

#[test]
fn one_expression_is_learnt_like_the_same_typed_out() {
    let mut desk = desk(
        "function centred(v) { v - mean(v) }
        function curve(v, k=2) { poly(v, k) }
        function lg(v) { log(v) }",
    );
    for (own, typed) in [
        ("y ~ I(centred(x)^2)", "y ~ I((x - mean(x))^2)"),
        ("y ~ curve(x)", "y ~ poly(x, 2)"),
        ("lg(y) ~ lg(x + 1)", "log(y) ~ log(x + 1)"),
    ] {
        for question in ["cv(_, folds=3).rmse", "predict(_, table(x=20)).fit"] {
            let own = question.replace('_', own);
            desk.agree(&own, &question.replace('_', typed), 1e-12);
        }
    }
    let terms = desk.strings("ols(y ~ centred(X)).coef.term");
    assert_eq!(terms, ["Intercept", "centred(x)"]);
    let equation = desk.text("equation y ~ lg(x) + lg(x + 1)");
    assert_mentions(&equation, &["log(x)", "log(x + 1)"]);
    assert_omits(&equation, &["log(v)"]);
}

#[test]
fn an_argument_is_worked_out_once() {
    let mut desk = desk("function zero(v) { v - v }");
    assert_eq!(desk.numbers("derive(z = zero(normal(6))).z"), [0.0; 6]);
    assert_eq!(desk.numbers("derive(z = zero(x + normal(6))).z"), [0.0; 6]);
}

#[test]
fn a_saved_model_needs_no_definition() {
    let mut desk = desk(
        r#"function damped(v, half=5) { v / (v + half + mean(v)) }
        m = y ~ damped(x) + offset(damped(x, half=1))
        save m, "m.rgsm""#,
    );
    let question = "predict(m, table(x=20)).fit";
    let expected = desk.numbers(question);
    desk.text("function damped(v) { v }");
    assert_eq!(desk.numbers(question), expected);
    let mut elsewhere = Desk::after("");
    elsewhere.write("m.rgsm", desk.read("m.rgsm"));
    elsewhere.text(r#"m = load "m.rgsm""#);
    assert_eq!(elsewhere.numbers(question), expected);
    assert_eq!(elsewhere.text("equation m"), desk.text("equation m"));
    assert_mentions(&desk.text("equation m"), &["+ damped(x, half=1)"]);
}

#[test]
fn several_statements_work_on_columns_but_not_in_formulas() {
    let mut desk = desk(
        "function share(v) { s = sum(v); v / s }
        function wrapped(v) { 2 * share(v) }
        function centred(v) { v - mean(v) }
        function per_row(v) { v / nrow() }",
    );
    desk.agree("derive(z = share(x)).z", "x / 25", 1e-15);
    for (own, typed) in [
        ("share(x)", "x / sum(x)"),
        ("centred(x)", "x - mean(x)"),
        ("centred(x) + centred(nrow())", "x - mean(x)"),
        ("per_row(x)", "x / 3"),
    ] {
        let own = format!("derive(z = {own}, by=g).z");
        desk.agree(&own, &format!("derive(z = {typed}, by=g).z"), 1e-15);
    }
    for formula in ["y ~ share(x)", "y ~ wrapped(x)"] {
        assert_mentions(&desk.refusal(formula), &["share", "new rows", "derive"]);
    }
}

/// In the binary, whose stack is the one that the limits are made for.
#[test]
fn runaway_calls_are_errors() {
    let long_tail = " + 1".repeat(9000);
    let doubling: String = (1..60)
        .map(|k| format!("function f{k}(v) {{ f{0}(v) + f{0}(v) }}\n", k - 1))
        .collect();
    let squares = format!("{}x{}", "f(".repeat(60), ")".repeat(60));
    for (script, expected) in [
        ("function f(v) { f(v) }; f(1)".into(), "200 deep"),
        ("function f(v) { f(v) + f(v) }; y ~ f(x)".into(), "200 deep"),
        (
            format!("function f(v) {{ f(v){long_tail} }}; y ~ f(x)"),
            "deep",
        ),
        (
            format!("function f(v) {{ w = v; f(w){long_tail} }}; f(1)"),
            "deep",
        ),
        (
            format!("function f0(v) {{ v }}\n{doubling}y ~ f59(x)"),
            "too large",
        ),
        (
            format!("function f(v) {{ v * v }}; y ~ {squares}"),
            "too large",
        ),
    ] {
        let desk = Desk::after("");
        desk.write("s.rgs", format!("{ROWS}\n{script}"));
        let done = finish(binary(desk.folder()).arg("s.rgs"));
        assert_eq!(done.status, Some(1), "{}", done.err);
        assert_mentions(&done.err, &[expected]);
    }
}

/// An expression in `A` and `B`.
fn body() -> impl Strategy<Value = String> {
    let leaf = prop::sample::select(vec!["A", "B", "2", "0.5", "A[2]"]).prop_map(String::from);
    leaf.prop_recursive(3, 12, 2, |inner| {
        let forms = vec!["(L + R)", "(L * R)", "(L - mean(R))", "abs(L - R)"];
        (prop::sample::select(forms), inner.clone(), inner)
            .prop_map(|(form, left, right)| form.replace('L', &left).replace('R', &right))
    })
}

proptest! {
    #![proptest_config(seeded(48))]

    /// The parameters have the columns' names, crossed.
    #[test]
    fn expanded_and_run_equal_typed_out(body in body()) {
        let inside = body.replace('A', "x").replace('B', "y");
        let typed = format!("derive(z = {}).z", body.replace('A', "y").replace('B', "(x + 1)"));
        let mut desk = desk(&format!(
            "function one(x, y) {{ {inside} }}; function two(x, y) {{ z = {inside}; z }}"
        ));
        desk.agree("derive(z = one(y, x + 1)).z", &typed, 0.0);
        desk.agree("derive(z = two(y, x + 1)).z", &typed, 0.0);
    }
}

#[test]
fn a_function_sees_the_variable_of_a_top_level_loop() {
    let mut desk = desk(
        "h = 1; function s(v) { v^h }
        function looping() { for h in [5] { r = s(3) }; r }",
    );
    assert_eq!(desk.number("for h in [2] { s(3) }"), 9.0);
    assert_eq!(desk.number("for h in [2] { looping() }"), 9.0);
    assert_eq!(desk.number("table(h=2, v=s(3)).v[1]"), 3.0);
}

#[test]
fn habits_from_other_languages_get_hints() {
    let mut desk = desk("function f(v) { return(v) }");
    assert_mentions(&desk.refusal("f(1)"), &["last statement"]);
    assert_mentions(&desk.refusal("if x > 2 { 1 }"), &["ifelse", "case"]);
}

#[test]
fn undo_in_a_function_stays_within_it() {
    let mut desk = desk("filter x > 1; function back() { undo; nrow() }");
    assert_mentions(&desk.refusal("back()"), &["nothing to undo"]);
}

#[test]
fn a_function_or_a_loop_gives_only_the_receipts_of_cautions_and_lost_rows() {
    let desk = Desk::after("");
    let script = "use table(x=[1, 2, NA])
        function f() { derive inner = x; filter x > 0; 1 }
        f()
        for k in [1, 2] { derive looped = k; dropna }
        derive outer = x";
    let done = finish(binary(desk.folder()).args(["-e", script]));
    assert_mentions(&done.err, &["condition is missing", "derived outer"]);
    assert_eq!(done.err.matches("kept ").count(), 2, "{}", done.err);
    assert_omits(&done.err, &["inner", "looped"]);
}
