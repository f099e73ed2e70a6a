//! Joins, long and wide tables, cross-tables, and choosing columns.

use crate::support::{
    Desk, assert_close, assert_fits_screen, assert_mentions, assert_omits, seeded,
};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;

/// A small number, or a missing value.
type Entry = Option<u8>;

fn entry(values: u8) -> impl Strategy<Value = Entry> {
    weighted(0.8, 0..values)
}

fn list(entries: impl IntoIterator<Item = Entry>, spell: fn(u8) -> String) -> String {
    let spelled = entries
        .into_iter()
        .map(|entry| entry.map_or("NA".into(), spell));
    format!("[{}]", spelled.collect::<Vec<_>>().join(", "))
}

const SPELLINGS: [fn(u8) -> String; 4] = [
    |value| format!("{value}.5"),
    |value| format!("\"t{value}\""),
    |value| (value % 2 == 0).to_string(),
    |value| format!("date(\"2024-01-1{value}\")"),
];

/// With a key of numbers, a key of text, and its row numbers as `counter`.
fn keyed_table(keys: &[(Entry, Entry)], counter: &str) -> String {
    let a = list(keys.iter().map(|key| key.0), |value| value.to_string());
    let b = list(keys.iter().map(|key| key.1), SPELLINGS[1]);
    format!("derive({counter} = row(), data=table(a={a}, b={b}))")
}

/// The pairs of row numbers, from 1, with 0 for none.
fn nested_loop(left: &[(Entry, Entry)], right: &[(Entry, Entry)], kind: &str) -> Vec<[usize; 2]> {
    let matches =
        |i: usize, j: usize| left[i] == right[j] && left[i].0.is_some() && left[i].1.is_some();
    let mut pairs = Vec::new();
    for i in 0..left.len() {
        let partners: Vec<usize> = (0..right.len()).filter(|&j| matches(i, j)).collect();
        if kind != "anti" {
            pairs.extend(partners.iter().map(|j| [i + 1, j + 1]));
        }
        if partners.is_empty() && kind != "inner" {
            pairs.push([i + 1, 0]);
        }
    }
    if kind == "full" {
        let alone = (0..right.len()).filter(|&j| !(0..left.len()).any(|i| matches(i, j)));
        pairs.extend(alone.map(|j| [0, j + 1]));
    }
    pairs
}

fn or_missing(number: usize) -> f64 {
    if number == 0 { f64::NAN } else { number as f64 }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn wider_undoes_longer(
        rows in vec([entry(9), entry(9), entry(9)], 1..8),
        spelling in 0..SPELLINGS.len(),
    ) {
        let column = |at: usize| list(rows.iter().map(|row| row[at]), SPELLINGS[spelling]);
        let mut desk = Desk::after(&format!(
            "use table(z={}, a={}, M={})\nderive id = -row()\nwide = keep id, z:M",
            column(0), column(1), column(2)
        ));
        desk.text("longer z:M");
        prop_assert_eq!(desk.number("nrow()"), 3.0 * rows.len() as f64);
        prop_assert_eq!(desk.json("print wider()"), desk.json("wide"));
        // The order of the columns does not rest on the order of the rows.
        desk.text("sort -id, -name");
        prop_assert_eq!(desk.json("print wider()"), desk.json("wide"));
    }

    #[test]
    fn each_join_equals_a_nested_loop(
        left in vec((entry(3), entry(2)), 1..9),
        right in vec((entry(3), entry(2)), 1..9),
    ) {
        let mut desk = Desk::after(&format!("other = {}", keyed_table(&right, "j")));
        desk.text(&format!("use {}", keyed_table(&left, "i")));
        for kind in ["left", "inner", "full", "anti"] {
            let pairs = nested_loop(&left, &right, kind);
            desk.text(&format!("t = join other, kind={kind}"));
            let side = |at: usize| Vec::from_iter(pairs.iter().map(|pair| or_missing(pair[at])));
            assert_close(&desk.numbers("t.i"), &side(0), 0.0, kind);
            if kind != "anti" {
                assert_close(&desk.numbers("t.j"), &side(1), 0.0, kind);
            }
            let key = |&[i, j]: &[usize; 2]| if i > 0 { left[i - 1].0 } else { right[j - 1].0 };
            let keys = pairs.iter().map(|pair| key(pair).map_or(f64::NAN, f64::from));
            assert_close(&desk.numbers("t.a"), &Vec::from_iter(keys), 0.0, kind);
        }
    }

    #[test]
    fn sorting_is_stable_and_puts_missing_last(keys in vec((entry(3), entry(3)), 1..12)) {
        let mut desk = Desk::after(&format!("use {}", keyed_table(&keys, "i")));
        let mut rows: Vec<usize> = (1..=keys.len()).collect();
        let numbers = |rows: &[usize]| Vec::from_iter(rows.iter().map(|&row| row as f64));
        rows.sort_by_key(|row| std::cmp::Reverse(keys[row - 1].1));
        prop_assert_eq!(desk.numbers("sort(-b).i"), numbers(&rows));
        rows.sort_by_key(|row| keys[row - 1].0.unwrap_or(u8::MAX));
        prop_assert_eq!(desk.numbers("sort(a, -b).i"), numbers(&rows));
    }
}

#[test]
fn a_full_join_reports_both_sides() {
    let mut desk = Desk::after("use table(k=[1, 2], x=[5, 6])\no = table(k=[2, 3, 4], y=7)");
    let pieces = [
        "4 rows and 3 columns",
        "1 row found no match: 1",
        "2 rows of the other table found no match: 3 and 4",
    ];
    assert_mentions(&desk.text("join o, kind=full"), &pieces);
    assert_mentions(&desk.text("join o, kind=anti"), &["kept 1 of 4 rows"]);
}

#[test]
fn keys_of_compatible_types_match() {
    let mut desk = Desk::after("");
    desk.write("ids.csv", "k\n9007199254740993\n9007199254740992\n");
    for (left, right) in [
        ("load(\"ids.csv\")", "[0.5, 2^53]"),
        (
            "table(k=factor([\"z\", \"a\"], levels=[\"z\", \"a\"]))",
            "[\"b\", \"a\"]",
        ),
        (
            "table(k=date([\"2024-01-01\", \"2024-01-02\"]))",
            "date([\"2024-01-01 12:00\", \"2024-01-02 00:00\"])",
        ),
    ] {
        let script = format!("join(table(k={right}, y=[1, 2]), data={left}).y");
        assert_eq!(desk.json(&script), "[null,2]", "{script}");
    }
    let refusal = desk.refusal("join table(k=\"1\"), data=table(k=1)");
    assert_mentions(&refusal, &["in the key k", "do not mix"]);
}

#[test]
fn a_join_that_would_explode_is_refused_first() {
    let mut desk = Desk::after("t = table(k=1, i=seq(1, 20000))");
    let refusal = desk.refusal("join t, on=k, data=t");
    assert_mentions(&refusal, &["400,000,000", "limit"]);
}

#[test]
fn stacking_keeps_the_order_of_levels() {
    let mut desk = Desk::after(
        "use table(f=factor([\"a\", \"z\"], levels=[\"z\", \"a\"]), m=[\"Apr\", \"Jan\"])",
    );
    for other in ["head()", "table(f=\"a\", m=\"Apr\")"] {
        desk.text(&format!("stack {other}"));
        assert_eq!(desk.strings("count(f).f"), ["z", "a"]);
        assert_eq!(desk.strings("count(m).m"), ["Jan", "Apr"]);
    }
}

#[test]
fn longer_names_what_is_wrong() {
    let mut desk = Desk::after("use table(name=\"p\", a=1, b=2)");
    for (script, piece) in [
        ("longer a, name", "name (text)"),
        ("longer a, b", "already has a column name"),
        ("longer a, a, names=k", "a is named twice"),
        ("longer a, names=k, values=k", "both k"),
    ] {
        assert_mentions(&desk.refusal(script), &[piece]);
    }
}

#[test]
fn wider_leaves_absent_cells_missing_and_names_what_is_wrong() {
    let mut desk = Desk::after("use table(id=[\"q\", \"p\", \"q\"], k=[9, 9, 1], v=[1, 2, 3])");
    let wide = desk.json("print wider(names=k, values=v)");
    assert_eq!(wide, r#"{"id":["q","p"],"9":[1,2],"1":[3,null]}"#);
    for (data, piece) in [
        (
            "stack(head(1))",
            "rows 1 and 4 have the same key: id = \"q\" and k = 9",
        ),
        ("table(k=[1, NA], v=1)", "first in row 2"),
        ("table(id=1, k=\"id\", v=1)", "already has a column"),
        ("table(k=seq(1, 10001), v=1)", "the limit is 10,000"),
    ] {
        let refusal = desk.refusal(&format!("wider names=k, values=v, data={data}"));
        assert_mentions(&refusal, &[piece]);
    }
}

/// From R: `chisq.test(table(mtcars$cyl, mtcars$am), correct = FALSE)`, and the same of `vs`.
#[test]
fn a_cross_table_agrees_with_r() {
    let mut desk = Desk::after(
        "use table(\n\
         cyl=[6,6,4,6,8,6,8,4,4,6,6,8,8,8,8,8,8,4,4,4,4,8,8,8,8,4,4,4,8,6,8,4],\n\
         vs=[0,0,1,1,0,1,0,1,1,1,1,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,0,1,0,0,0,1],\n\
         am=[1,1,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,0,0,0,0,0,1,1,1,1,1,1,1])",
    );
    for (by, expected) in [
        ("cyl", [8.740732951259, 2.0, 0.01264660504611]),
        ("vs", [0.9068825910931, 1.0, 0.3409429142744]),
    ] {
        let got = desk.numbers(&format!("t = crosstab {by}, am\n[t.chi2, t.df, t.p]"));
        assert_close(&got, &expected, 1e-10, by);
    }
    desk.text("t = crosstab cyl, am, shares=row");
    assert_eq!(
        desk.json("t.counts"),
        r#"{"cyl":[4,6,8],"0":[3,4,12],"1":[8,3,2]}"#
    );
    assert_eq!(desk.numbers("t.shares[1][\"0\"]"), [3.0 / 11.0]);
    assert_mentions(&desk.words("t"), &["27.3%", "below 5 in 3 of 6 cells"]);
    assert_omits(&desk.words("crosstab vs, am"), &["below 5", "Left out"]);
}

#[test]
fn a_cross_table_says_what_it_cannot_use_and_fits_the_screen() {
    let mut desk = Desk::after("use table(a=[1, 2, NA], b=\"x\")");
    let text = desk.words("crosstab a, b");
    assert_mentions(&text, &["b has one level", "1 row where a or b is missing"]);
    assert_fits_screen(&desk.text("load auto\ncrosstab cylinders, year, shares=column"));
    assert_fits_screen(&desk.text("crosstab name, weight"));
}

#[test]
fn tail_gives_the_last_rows() {
    let mut desk = Desk::after("use table(x=seq(1, 9))\ntail 2");
    assert_eq!(desk.numbers("tail(2).x"), [8.0, 9.0]);
    assert_eq!(
        desk.numbers("[nrow(), nrow(tail()), nrow(tail(99))]"),
        [9.0, 6.0, 9.0]
    );
}

#[test]
fn columns_are_chosen_by_range_and_by_piece() {
    let mut desk = Desk::after("use table(a=[1, 2], x1=[3, 5], x2=[1, 0], starts=4, bx=\"u\")");
    for (script, expected) in [
        ("keep(x1:starts)", "x1 x2 starts"),
        ("keep(x2:a)", "x2 x1 a"),
        ("keep(x2, starts(\"x\"), x1, starts)", "x2 x1 starts"),
        ("drop(ends([\"1\", \"2\"]))", "a starts bx"),
        ("drop(contains(\"x\"))", "a starts"),
        ("keep(starts(\"q\"), data=table(p=1, q=2))", "q"),
        ("corr(a:x1)", "column a x1"),
        ("corr(starts(\"x\"))", "column x1 x2"),
    ] {
        assert_eq!(
            desk.strings(&format!("names({script})")).join(" "),
            expected
        );
    }
    assert_eq!(desk.number("nrow(distinct(starts:bx))"), 1.0);
    assert_eq!(desk.number("nrow(distinct(contains(bx, \"u\")))"), 1.0);
    assert_mentions(&desk.refusal("keep starts(\"X\")"), &["starts with \"X\""]);
    assert_mentions(&desk.refusal("derive z = a:x2"), &["joins terms"]);
}
