//! The verbs add steps to a scanned table's passes.

mod audit;
mod sampling;
mod values;

use super::Trio;
use crate::support::{Desk, assert_mentions, assert_omits};

/// Its parts have rows 1, 2, 3 to 4 and 5 to 8, so that the second has no `x`, `g` or `d`.
const MIXED: &str = r#"use table(id=seq(1, 8), x=[0.5, NA, 2, 3, -1, 4.5, NA, 7],
    g=["b", NA, "a", "c", "b", "a", "a", "c"], k=[3, 1, 2, 2, 10, 1, 3, 3],
    size=factor(["s", "l", "m", "s", "l", "m", "s", "s"], levels=["s", "m", "l"]),
    d=date(["2024-01-05", NA, "2024-02-01", "2024-03-09", "2023-12-31", "2024-01-01", NA, "2025-01-01"]))"#;

impl Trio {
    /// After the script all three have the same rows, with columns of the same types and levels.
    #[track_caller]
    fn leave_alike(&mut self, script: &str) {
        self.run(script);
        let loaded = contents(&mut self.loaded);
        assert_eq!(contents(&mut self.scanned), loaded, "{script}");
        assert_eq!(contents(&mut self.clustered), loaded, "{script}");
    }
}

fn contents(desk: &mut Desk) -> String {
    let mut contents = desk.json("head 1000");
    for (name, column) in desk.session.state.table.as_ref().unwrap().columns() {
        let column_type = column.column_type().name();
        let levels = column.levels().filter(|_| column_type == "category");
        contents += &format!("\n{name}: {column_type} {levels:?}");
    }
    contents
}

#[test]
fn each_verb_leaves_the_loaded_rows_and_takes_no_pass() {
    let mut trio = Trio::of(MIXED);
    for verb in [
        "filter x > 0",
        "filter g == \"a\" or k > 2, not is_na(x)",
        "filter size >= \"m\"",
        "filter d > \"2024-01-02\"",
        "filter k in [1, 3]",
        "filter true",
        "derive a = x * 2, b = a + k, x = -x",
        "keep g, id:x",
        "drop starts(\"si\"), x",
        "rename x = k, k = x",
        "dropna",
        "dropna x, \"g\"",
        "dropna g:d",
        "dropna sqrt(x)",
        "use filter(k < 10, data=derive(y = k + 1))",
    ] {
        assert_eq!(trio.passes(&format!("{verb}\nundo")), 0, "{verb}");
        trio.leave_alike(verb);
        trio.agree("nrow()");
        trio.run("undo");
    }
}

#[test]
fn a_derived_column_has_its_loaded_type_though_a_batch_shows_another() {
    let mut trio = Trio::of(MIXED);
    for value in [
        "fill(x, 0)",
        "ifelse(k > 1, x, 0)",
        "ifelse(k > 1, NA, d)",
        "k * 2",
        "k / 2",
        "NA",
        "\"same\"",
        "paste(g, k)",
        "factor(k)",
        "factor(g, levels=[\"c\", \"b\", \"a\"])",
        "cut(x, 3)",
        "lump(g, 1)",
        "recode(g, a=1, b=2.5, c=3)",
        "recode(g, a=1, b=2, c=3)",
        "recode(size, s=\"small\")",
        "ifelse(k > 3, size, g)",
        "pmax(size, \"m\")",
        "d + 1",
        "d + x",
        "year(d)",
        "date(text(d))",
        "number(text(x))",
    ] {
        trio.leave_alike(&format!("derive z = {value}"));
        trio.leave_alike("filter id == 2");
        trio.run("undo\nundo");
    }
}

#[test]
fn what_must_learn_does_so_once_from_the_rows_at_that_step() {
    let mut trio = Trio::of("load credit");
    let centred = "derive a = Age - mean(Age), b = scale(Limit), c = a / sd(a)";
    assert_eq!(trio.passes(&format!("{centred}\nundo")), 2);
    trio.run(&format!(
        "filter Income > median(Income)\n{centred}\nfilter Cards > 2"
    ));
    trio.agree("[nrow(), mean(a), mean(b), max(c)]");
    trio.agree("ols(Balance ~ a + b, data=filter(c < 1)).coef.se");
    assert_eq!(trio.passes("mean(c)"), 1);
}

#[test]
fn a_column_that_is_not_used_is_not_worked_out() {
    let mut trio = Trio::of(MIXED);
    trio.scanned
        .text("derive z = factor(g, levels=[\"a\", \"b\"])");
    assert_eq!(trio.scanned.number("sum(k)"), 25.0);
    assert_mentions(&trio.scanned.refusal("head 8"), &["\"c\" is not among"]);
}

#[test]
fn mistakes_are_refused_at_once_as_on_the_loaded_table() {
    let mut trio = Trio::of(MIXED);
    for mistake in [
        "filter y > 0",
        "filter x",
        "filter x == \"a\"",
        "filter x and k > 1",
        "filter size > \"xl\"",
        "derive z = g + 1",
        "derive z = year(x)",
        "derive z = ifelse(k > 1, x, g)",
        "keep y",
        "rename g = x",
        "dropna \"y\"",
    ] {
        assert_eq!(trio.refusal(mistake), trio.loaded.refusal(mistake));
    }
}

#[test]
fn what_needs_other_rows_offers_a_sample() {
    let mut trio = Trio::of(MIXED);
    for (statement, culprit) in [
        ("derive z = lag(x)", "lag(x)"),
        ("derive z = cumsum(k)", "cumsum(k)"),
        ("derive z = rank(x)", "rank(x)"),
        ("filter row() < 3", "row()"),
        ("filter uniform() < 0.5", "uniform"),
        ("derive z = x + normal()", "normal"),
        ("derive z = mean(x), by=g", "derive with by="),
        ("filter x > 0, by=\"g\"", "filter with by="),
        ("sample 1, by=g", "sample with by="),
    ] {
        assert_mentions(&trio.refusal(statement), &[culprit, "`sample 100000`"]);
    }
    for list in ["seq(1, 8)", "[]"] {
        assert_mentions(&trio.refusal(&format!("derive z = {list}")), &["is a list"]);
    }
}

#[test]
fn receipts_give_only_the_counts_that_are_known() {
    let mut trio = Trio::of(MIXED);
    let desk = &mut trio.scanned;
    let receipt = desk.text("filter x > 0");
    assert_eq!(receipt, "keeping the rows where x > 0\n");
    let unknown = desk.words("t = keep(x, g)\nls\nuse t");
    assert_mentions(
        &unknown,
        &[
            "a scanned table of 2 columns",
            "using t: 2 columns, scanned",
        ],
    );
    assert_omits(&unknown, &["row"]);
    assert_mentions(
        &desk.words("nrow()\nundo"),
        &["5 rows and 6 columns, scanned"],
    );
}

#[test]
fn an_approximate_quantile_is_told() {
    let mut trio = Trio::of("use table(x=normal(200000))");
    for statement in [
        "quantile(x, 0.9)",
        "ols x ~ 1, weights=x^2 / median(x^2)",
        "filter x > median(x)",
    ] {
        assert_mentions(
            &trio.scanned.words(statement),
            &["approximate", "each is within"],
        );
    }
}

#[test]
fn a_category_of_too_many_levels_is_refused() {
    let mut trio = Trio::of("use table(id=seq(1, 100002))");
    for statement in ["derive g = factor(id)", "id ~ lump(text(id), 3)"] {
        assert_mentions(&trio.refusal(statement), &["more than 100,000 levels"]);
    }
}

#[test]
fn the_first_rows_are_shown_without_a_pass() {
    let mut trio = Trio::of("load credit");
    trio.run("t = filter(Age > 30)");
    for script in ["head", "head 0", "head 90", "head t, 3", "head(1000).Age"] {
        trio.show_alike(script);
    }
    assert_eq!(trio.passes("head\nt\nprint t"), 0);
    let shown = trio.scanned.words("t");
    assert_mentions(
        &shown,
        &["14.89", "t is scanned. These are its first 10 rows."],
    );
    assert_mentions(
        &trio.scanned.words("nrow(t)\nt"),
        &["the first 10 of 368 rows"],
    );
    let json = trio.scanned.json("(keep(Age, data=filter(Age > 95)))");
    assert_eq!(
        json,
        r#"{"scanned":"parts","rows":1,"first_rows":{"Age":[98]}}"#
    );
}

/// Each text fills a part by itself.
fn in_parts(texts: &str) -> Trio {
    Trio::in_parts_of(1, &format!("use table(s={texts})"))
}

#[test]
fn text_is_read_as_the_whole_column_shows_it_to_be_written() {
    for (texts, function) in [
        ("['7', '2,5', '1.250']", "number"),
        ("['7', '1.250', '2,5']", "number"),
        ("['1.250', '7', '2.5', 'none']", "number"),
        ("['01/02/2020', '2020-01-03', '25/02/2020']", "date"),
        ("[NA, '01/02/2020', '02/25/2020']", "date"),
    ] {
        in_parts(texts).leave_alike(&format!("derive z = {function}(s)"));
    }
    in_parts("['01/02/2020', '03/01/2020', '25/02/2020']")
        .leave_alike("filter s > date('2020-01-15')");
    let mut trio = in_parts("['2020-01-03', '25/02/2020', '02/25/2020']");
    let statement = "derive z = date(s)";
    assert_eq!(trio.refusal(statement), trio.loaded.refusal(statement));
}

#[test]
fn identifiers_that_come_late_are_not_fitted_as_numbers() {
    let mut trio = Trio::in_parts_of(
        4,
        "use table(v=[1, 2, 1, 2, 9007199254740993, 1], y=seq(1, 6))",
    );
    assert_mentions(&trio.refusal("y ~ v"), &["too long", "C(v)", "number(v)"]);
    trio.agree("ols(y ~ C(v)).coef.estimate");
    trio.agree("ols(y ~ number(v)).rse");
}
