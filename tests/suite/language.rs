//! Expressions, formulas, verbs and statements.

use crate::support::{Desk, assert_mentions, explain, seeded};
use proptest::prelude::*;
use rgs::error::Source;

const TOY: &str = r#"use table(x=[1, 2, 3, 4, 5, 6], y=[2, 5, 9, 17, 26, 36],
                               g=["a", "a", "b", "a", "b", "b"], u=[NA, 1, 4, 2, 8, 5])"#;

#[test]
fn expressions_give_their_values() {
    let mut desk = Desk::after(TOY);
    for (script, expected) in [
        ("2 ^ 3 ^ 2", "512"),
        ("0 + -2 ** 2", "-4"),
        ("[-7, 7] % 3", "[2,1]"),
        ("[1]", "[1]"),
        (
            "[NA and false, NA or true, NA and true, not NA]",
            "[false,true,null,null]",
        ),
        ("1 / 0", "null"),
        ("u > 2", "[null,false,true,false,true,true]"),
        ("[\"b\", \"z\"] in g", "[true,false]"),
        (
            "seq(0, 0.3, by=0.1) == [0, 0.1, 0.2, 0.3]",
            "[true,true,true,true]",
        ),
        ("seq(3, 1)", "[3,2,1]"),
        (
            "round([0.5, 1.5, 1234], 0) + round(1250, -2)",
            "[1200,1202,2434]",
        ),
        ("[mean(u), length(u), max(u, 9), median(u)]", "[4,5,9,4]"),
        ("diff(y, 2)", "[null,null,7,12,17,19]"),
        ("mean(y[g == \"a\"])", "8"),
        (
            "ifelse(x > 5, \"big\", NA)",
            "[null,null,null,null,null,\"big\"]",
        ),
        ("recode(g, a=1, b=0)", "[1,1,0,1,0,0]"),
        (
            "lump([\"a\", \"b\", \"a\", \"c\"], 1)",
            r#"["a","Other","a","Other"]"#,
        ),
        (
            "cut([0, 10, 11, 99], [0, 10, 20])",
            r#"["[0, 10]","[0, 10]","(10, 20]",null]"#,
        ),
        ("number([\"1.234,5\", \"2,5\", \"?\"])", "[1234.5,2.5,null]"),
        ("date(\"2024-02-28\") + 2", "\"2024-03-01\""),
        ("weekday(date(\"25 Jan 2024\"))", "4"),
        ("np.log(1) + X[2]", "2"),
        ("t = table(Grad.Rate=[7], b=2); t.Grad.Rate", "[7]"),
        (
            "table(k=[\"p\", \"q\"], v=[1, 2])[\"q\"]",
            r#"{"k":"q","v":2}"#,
        ),
        (
            "n = 0; for x in [10, 20] { if x > 10 { n = n + x } else { n = n + 1 } }; n",
            "21",
        ),
    ] {
        assert_eq!(desk.json(script), expected, "{script}");
    }
}

#[test]
fn formulas_expand_to_their_terms() {
    let mut desk = Desk::after("use table(y=1, a=1, b=1, c=1)");
    for (formula, expected) in [
        ("a * b * c - a:b:c", "a b c a:b a:c b:c"),
        ("(a + b) / c", "a b a:b:c"),
        ("b:a + a + a:b", "a b:a"),
        (".^2 - b:c", "a b c a:b a:c"),
        ("a:(b + c) - 1", "a:b a:c"),
        (
            "poly(a,2)+I(b**2/2) + poly(c, 0) + offset(c)",
            "poly(a, 2) I(b^2 / 2)",
        ),
    ] {
        let terms = desk.strings(&format!("terms y ~ {formula}"));
        assert_eq!(terms.join(" "), expected);
    }
}

#[test]
fn verbs_give_their_tables() {
    let mut desk = Desk::after(TOY);
    for (script, expected) in [
        ("sort(-u).x", "[5,6,3,4,2,1]"),
        ("sort(-g, -x).x", "[6,5,3,4,2,1]"),
        ("filter(u > 1, x < 6).x", "[3,4,5]"),
        ("distinct(g).x", "[1,3]"),
        ("dropna().x", "[2,3,4,5,6]"),
        (
            "names(rename(group = g, data=keep(g, X)))",
            r#"["group","x"]"#,
        ),
        ("derive(a = x * 2, b = a + 1).b", "[3,5,7,9,11,13]"),
        (
            "join(table(g=[\"b\", \"b\", NA], k=[1, 2, 3]), kind=inner).k",
            "[1,2,1,2,1,2]",
        ),
        (
            "join(table(u=[NA, 4], y=[0, 1]), on=u).y_2",
            "[null,null,1,null,null,null]",
        ),
        (
            "t = stack(table(X=7, z=1), data=head(1, data=keep(x))); t",
            r#"{"x":[1,7],"z":[null,1]}"#,
        ),
        ("count(g, u > 2).n", "[2,1,3]"),
        (
            "summarize(s = sum(y - lag(y)), by=g)",
            r#"{"g":["a","b"],"s":[15,27]}"#,
        ),
        ("grid(a=[1, 2], b=[3, 4]).a", "[1,2,1,2]"),
        ("sum(sample(6).y)", "95"),
    ] {
        assert_eq!(desk.json(script), expected, "{script}");
    }
    assert_mentions(
        &desk.text("filter u > 1"),
        &["kept 4 of 6 rows", "1 row where the condition is missing"],
    );
    assert_mentions(
        &desk.text("undo; join table(g=[\"a\", \"a\"], k=1), on=g"),
        &[
            "3 rows found no match: b",
            "3 rows repeated for several matches: a",
        ],
    );
}

#[test]
fn only_a_statement_of_its_own_changes_the_current_table() {
    let mut desk = Desk::after(TOY);
    desk.text("few = filter x > 4");
    desk.text("r = repeat 2 { filter x > 1; table(n=nrow()) }");
    assert_eq!(desk.json("[nrow(), nrow(few), r.n]"), "[6,2,5,5]");
    assert_eq!(
        desk.json("filter x > 1; drop u; undo; [nrow(), ncol()]"),
        "[5,4]"
    );
    assert_eq!(Desk::after("").json("d = load credit; nrow()"), "400");
}

#[test]
fn a_failed_statement_changes_nothing() {
    let setup = format!("{TOY}; a = 1; y ~ x");
    let mut desk = Desk::after(&setup);
    let mut untouched = Desk::after(&setup);
    desk.refusal(
        "for k in [1] {
           a = 2; filter x > 3; noise = normal(5); y ~ u; set digits=2
           assert false
         }",
    );
    let probe = "print a, nrow(), normal(1), terms(), pi";
    assert_eq!(desk.text(probe), untouched.text(probe));
}

#[test]
fn a_model_keeps_the_variables_and_the_table_it_was_fitted_with() {
    let mut desk = Desk::after(&format!(
        "{TOY}; k = 2; m = y ~ I(x^k); before = predict(m, table(x=9)).fit; k = 3; filter x < 3"
    ));
    desk.agree("predict(m, table(x=9)).fit", "before", 0.0);
    assert_eq!(desk.json("update(m, ~ . + x).n"), "6");
    assert_eq!(
        Desk::after("a = [1, 2, 3]; b = 2 * a").json("round(predict(b ~ a, table(a=5)).fit, 9)"),
        "[10]"
    );
}

#[test]
fn the_random_stream_is_fixed() {
    let mut desk = Desk::after("seed 42");
    assert_eq!(
        desk.json("[uniform(2), normal(2)]"),
        "[0.6818961923066714,0.9502754076724841,-0.9080526709984259,0.9269949187990775]"
    );
}

/// Up to 40 of the language's own marks, its keywords, and any printable character.
const NEARLY_CODE: &str =
    r#"([a-c0-9 .,;:~+*/^=<>!&|()\[\]{}"'`#\\\n-]|if |else |for |in |not |repeat |\PC){0,40}"#;

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_text_panics_the_parser(text in NEARLY_CODE) {
        if let Err(error) = rgs::syntax::parse(&Source::new("test", text)) {
            prop_assert!(explain(&error).starts_with("error: "));
        }
    }
}

#[test]
fn an_integer_literal_is_exact() {
    let mut desk =
        Desk::after("use table(id=[9007199254740992, 9007199254740993, 1], y=[1, 2, 4])");
    assert_eq!(desk.numbers("filter(id == 9007199254740993).y"), [2.0]);
    assert_eq!(desk.json("-9223372036854775808"), "-9223372036854775808");
    let terms = desk.strings("for k in id[2] { ols(y ~ I(id == k)).terms }");
    assert_eq!(terms, ["I(id == 9007199254740993)"]);
}

#[test]
fn a_windows_path_is_kept_or_refused_by_any_route() {
    let mut desk = Desk::after("use table(x=[1, 2, 3], y=[1, 3, 2])");
    for place in [
        "load _",
        "save _",
        "save head(1), _",
        "source _",
        "plot y ~ x, file=_",
    ] {
        for path in [
            r#""data\new.svg""#,
            "p",
            r#"paste("data", "\new.svg", sep="")"#,
        ] {
            let script = format!(r#"p = "data\new.svg"; {}"#, place.replace('_', path));
            assert_mentions(&desk.refusal(&script), &[r#""data/new.svg""#]);
        }
    }
    let refusal = desk.refusal(r#"load paste("\\server", "a.csv", sep="/")"#);
    assert_mentions(&refusal, &[r#""//server/a.csv""#]);
    let texts = desk.strings(r#"["C:\temp\x.csv", "\\server\share", "a\tb\n\\"]"#);
    assert_eq!(texts, [r"C:\temp\x.csv", r"\\server\share", "a\tb\n\\"]);
}

#[test]
fn undo_lets_old_steps_go_and_says_so() {
    let mut desk = Desk::after("use table(x=1); for k in seq(1, 60) { derive x = x + 1 }");
    assert_mentions(&desk.text("for k in seq(1, 50) { undo }"), &["let go"]);
    assert_eq!(desk.numbers("x"), [11.0]);
    assert_mentions(&desk.refusal("undo"), &["let go", "50 steps"]);
}

#[test]
fn undo_counts_bytes_and_shared_columns_once() {
    // A column of 40 MB, of which six fit the budget.
    let mut desk = Desk::after("use table(x=uniform(5000000))");
    desk.text("for k in seq(1, 8) { derive y = x }; for k in seq(1, 8) { undo }");
    desk.text("for k in seq(1, 8) { derive x = x + 0.5 }; for k in seq(1, 6) { undo }");
    assert_mentions(&desk.refusal("undo"), &["let go", "256 MB"]);
}

#[test]
fn a_variable_may_have_the_name_of_a_command() {
    for name in ["effects", "means", "estimate", "forest", "bootstrap"] {
        let mut desk = Desk::after(&format!("{name} = 3"));
        assert_eq!(desk.number(name), 3.0);
        assert_eq!(desk.number(&format!("{name} - 1")), 2.0);
        let refusal = desk.refusal(&format!("{name} -1"));
        assert_mentions(&refusal, &[&format!("{name} - 1")]);
    }
}
