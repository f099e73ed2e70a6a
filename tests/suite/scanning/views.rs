//! Descriptions, counts and summaries of scanned tables.

use super::{ROUNDING, Trio};
use crate::support::{Desk, assert_close, assert_mentions, assert_omits, seeded};
use proptest::prelude::*;
use rgs::context::Context;
use rgs::model::Value;
use rgs::numeric::sketch::Sketch;
use rgs::numeric::stats::{quantiles, quantiles_of_counted};
use rgs::scan::Merge;
use rgs::table::{Table, Type};

/// Every type, with gaps. The first part has no `late` and no `word`, and none has every month.
const MIXED: &str = "use table(i = seq(1, 60))
    derive x = sin(i) * i, late = ifelse(i <= 13, NA, i / 7), never = x * NA, k = i % 4
    derive word = ifelse(i <= 13, NA, ifelse(i % 3 == 0, \"b\", \"A\")), id = paste(\"no\", i % 23)
    derive month = ifelse(i < 20, \"Mar\", ifelse(i < 45, \"Jan\", \"Feb\")), flag = late > 4
    derive day = date(\"2020-01-30\") + i % 9, band = cut(i, [0, 9, 50, 70, 99])";

fn table_of(desk: &mut Desk, script: &str) -> Table {
    match desk.value(script).plain() {
        Value::Table(table) => table.clone(),
        other => panic!("{script} gave {}", other.description()),
    }
}

/// The same text, and a table with the same names, types and values.
#[track_caller]
fn assert_alike(trio: &mut Trio, script: &str) {
    trio.show_alike(script);
    let scanned = table_of(&mut trio.scanned, script);
    let loaded = table_of(&mut trio.loaded, script);
    assert!(scanned.names().eq(loaded.names()), "{script}");
    for ((name, got), (_, expected)) in scanned.columns().zip(loaded.columns()) {
        let what = format!("{name} of {script}");
        assert_eq!(got.column_type(), expected.column_type(), "{what}");
        assert_eq!(got.len(), expected.len(), "{what}");
        if got.column_type() == Type::Number {
            assert_close(got.values(), expected.values(), ROUNDING, &what);
        } else {
            let is_same = |row: usize| got.label(row) == expected.label(row);
            assert!((0..got.len()).all(is_same), "{what}");
        }
    }
}

#[test]
fn a_description_is_the_loaded_one() {
    let mut trio = Trio::of(MIXED);
    for script in [
        "describe",
        "describe late, \"word\", i:late, starts(\"d\")",
        "describe log(i), 1 + scale(x), x > median(x), cut(x, 3), 1 / k, ifelse(i > 40, \"z\", NA)",
        "describe by=month",
        "describe x, word, flag, 2 * late, by=[word, k > 1]",
        "describe day, id, by=id",
    ] {
        assert_alike(&mut trio, script);
    }
}

#[test]
fn counts_are_the_loaded_ones() {
    let mut trio = Trio::of(MIXED);
    trio.run("wanted = [\"month\", \"flag\"]");
    for keys in [
        "",
        "word",
        "month, k",
        "band, day",
        "\"flag\", never",
        "wanted",
        "starts(\"m\"), [k, k]",
        "cut(x, 3), x > mean(x)",
        "factor(12 - i % 11)",
        "lump(id, 2)",
    ] {
        assert_alike(&mut trio, &format!("count {keys}"));
    }
    trio.agree("[nrow(), nrow(count(id)), ncol()]");
}

#[test]
fn summaries_are_the_loaded_ones() {
    let mut trio = Trio::of(MIXED);
    trio.run("share = 0.3");
    for summaries in [
        "n(), mean(x), sd(late), var(k), sum(k), sum(x), sum(flag), mean(flag), length(late)",
        "median(x), quantile(late, share), quantile(x, 0.9), mean(never), median(never)",
        "min(x), max(k), max(x, late, 3), min(never), first(late), last(x)",
        "min(word), max(month), first(word), last(band), max(band), first(flag), max(id)",
        "min(day), median(day), max(day) - min(day), floor(mean(day) - first(day) + 0.01)",
        "w = sum(k * x) / sum(k), one = 1, label = ifelse(mean(x) > 0, \"up\", \"down\")",
        "mean((x - mean(x))^2), mean(abs(x - median(x)) > sd(x - min(x))), sum(x / n())",
        "max(center(x)), max(mean(x), mean(late)), last(cut(i, [0, 30, 60]))",
        "sum(diff(quantile(x, [0.25, 0.75]))), first(lump(id, 1))",
    ] {
        for by in ["", ", by=month", ", by=[word, k]", ", by=x > mean(x)"] {
            assert_alike(&mut trio, &format!("summarize {summaries}{by}"));
        }
    }
    assert_alike(&mut trio, "summarize by=band");
    assert_alike(&mut trio, "summarize r = corr(x, late), rows = nrow()");
}

#[test]
fn long_whole_numbers_keep_their_last_digits() {
    let mut trio = Trio::in_parts_of(
        2,
        "use table(id = [9007199254740993, 9007199254740995, 7, 9007199254740993, 9007199254740997],
            g = [1, 2, 1, 2, 2])",
    );
    assert_alike(&mut trio, "count id");
    assert_alike(&mut trio, "summarize min(id), max(id), sum(id), by=g");
}

#[test]
fn correlations_and_covariances_are_the_loaded_ones() {
    let mut trio = Trio::of(MIXED);
    for script in [
        "corr",
        "cov",
        "corr x, log(late), flag, 0 * k",
        "cov i:late",
    ] {
        assert_alike(&mut trio, script);
    }
    trio.agree("2 * corr(x, late)");
}

#[test]
fn a_table_with_no_row_left_has_the_loaded_views() {
    let mut trio = Trio::of(MIXED);
    trio.run("filter i > 100");
    for script in [
        "describe",
        "describe x, by=word",
        "count",
        "count word, day",
        "summarize n(), mean(x), sum(k), max(word), median(day)",
        "summarize n(), mean(x), sum(k), max(word), by=band",
        "corr x, i",
    ] {
        assert_alike(&mut trio, script);
    }
}

#[test]
fn a_view_takes_one_pass_and_one_more_for_each_nesting() {
    let mut trio = Trio::of(MIXED);
    for (script, passes) in [
        ("describe", 1),
        ("describe x, word, by=month", 1),
        ("count month, k", 1),
        ("corr", 1),
        ("summarize n(), median(x), sum(k * x) / sum(k)", 1),
        ("summarize n(), median(x), sum(k * x) / sum(k), by=word", 1),
        ("summarize mean((x - mean(x))^2), max(i), by=word", 2),
        ("count x > mean(x)", 2),
    ] {
        assert_eq!(trio.passes(script), passes, "{script}");
    }
}

#[test]
fn mistakes_are_refused_as_when_loaded() {
    let mut trio = Trio::of(MIXED);
    for script in [
        "summarize",
        "summarize a = mean(x), b = 2 * a",
        "summarize quantile(x)",
        "summarize quantile(x), by=month",
        "summarize mean(x), by=3",
        "count mean(x)",
        "count \"nope\"",
        "describe nope",
        "corr x, month",
    ] {
        assert_eq!(trio.refusal(script), trio.loaded.refusal(script));
    }
    assert_mentions(&trio.refusal("summarize x, by=k"), &["not one value"]);
    assert_mentions(
        &trio.refusal("summarize max(scale(k)), by=k"),
        &["in the group k = ", "does not vary"],
    );
    assert_mentions(
        &trio.refusal("summarize quantile(x, 2), by=month"),
        &["from 0 to 1"],
    );
    for script in [
        "summarize mean(x * [1, 2]), by=k",
        "summarize mean(x - quantile(x, [0, 1])), by=k",
    ] {
        assert_mentions(&trio.refusal(script), &["is a list"]);
    }
}

#[test]
fn what_needs_all_of_a_group_at_once_offers_a_sample() {
    let mut trio = Trio::of(MIXED);
    for script in [
        "summarize mean(lag(x))",
        "summarize max(rank(x)), by=k",
        "summarize mean(x[k > 1]), by=month",
        "summarize corr(x, i), by=k",
        "summarize nrow(), by=k",
        "describe scale(x), by=k",
        "describe cumsum(x)",
        "count row()",
        "corr method=spearman",
        "crosstab word, k",
    ] {
        assert_mentions(&trio.refusal(script), &["scanned", "sample"]);
    }
}

#[test]
fn past_many_distinct_values_quantiles_state_a_bound_and_levels_are_not_counted() {
    let mut trio =
        Trio::of("use table(i = seq(1, 70000))\nderive x = i^1.5, id = text(i), g = i > 9");
    let note = "quantiles of x are approximate, since the table is scanned: each is within 0.007%";
    for script in [
        "describe x, g",
        "summarize median(x), by=g",
        "typical = summarize(median(x), by=g)",
    ] {
        assert_mentions(&trio.scanned.words(script), &[note]);
    }
    trio.agree_within("summarize(q = quantile(x, 0.3), by=g).q", 7e-5);
    let exact = trio.scanned.text("describe id, g; summarize mean(x), by=g");
    assert_mentions(&exact, &["more than 50,000 levels", "true (69,991)"]);
    assert_omits(&exact, &["approximate"]);
}

/// From a number between 0 and 1: skewed, of both signs, far from zero, tied, and partly infinite.
const SHAPES: [fn(f64) -> f64; 5] = [
    |share| (40.0 * share).exp(),
    |share| (3.0 * (share - 0.5)).tan(),
    |share| 1e9 + share,
    |share| {
        if share < 0.5 {
            (5.0 * share).floor()
        } else {
            share.powi(9)
        }
    },
    |share| 1.0 / (share - 0.1).max(0.0),
];

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_quantile_is_within_the_bound_that_its_sketch_states(
        shares in prop::collection::vec(0.0..1.0, 600..1500),
        shape in 0..SHAPES.len(),
        is_sorted: bool,
        part_size in 1_usize..500,
        most_buckets in 8_usize..200,
    ) {
        let mut values: Vec<f64> = shares.into_iter().map(SHAPES[shape]).collect();
        if is_sorted {
            values.sort_by(f64::total_cmp);
        }
        let mut sketch = Sketch::of(&[], None);
        sketch.limit_to(most_buckets);
        for part in values.chunks(part_size) {
            sketch.merge(Sketch::of(part, None), &Context::default()).unwrap();
        }
        prop_assert!(!sketch.is_exact());
        let probabilities: Vec<f64> = (0..=200).map(|step| f64::from(step) / 200.0).collect();
        let (points, frequencies) = sketch.points();
        let got = quantiles_of_counted(&points, Some(&frequencies), &probabilities);
        for (got, exact) in got.into_iter().zip(quantiles(&values, &probabilities)) {
            let bound = sketch.relative_error() * exact.abs();
            prop_assert!(got == exact || (got - exact).abs() <= bound, "{got} is not {exact}");
        }
    }
}
