//! `sample` on a scanned table.

use super::Trio;
use crate::support::{Desk, assert_mentions};
use rgs::analysis::scanned::draw_by_lot;
use rgs::context::Context;
use rgs::numeric::random::Random;

#[test]
fn a_short_table_gives_the_rows_that_it_gives_loaded() {
    let mut trio = Trio::of("load credit");
    trio.run("filter Age > 30\nseed 5");
    for draw in [
        "sample 50",
        "sample 7, seed=3",
        "sample 500, replace=true",
        "sample 0",
        "sample",
    ] {
        trio.show_alike(draw);
        trio.leave_alike("");
        trio.show_alike("tail\nuniform(1)");
        trio.run("undo");
    }
}

#[test]
fn more_rows_than_there_are_give_the_whole_table_in_its_order() {
    let mut trio = Trio::of("load credit");
    let receipt = trio.scanned.text("sample 100000");
    assert_mentions(&receipt, &["took all 400 rows"]);
    assert_eq!(trio.scanned.json("tail 400"), trio.loaded.json("tail 400"));
    trio.clustered
        .text("filter Age < 0\nsample 5, replace=true");
    assert!(trio.clustered.numbers("Age").is_empty());
}

const ROWS: usize = 2000;

fn numbered() -> Trio {
    Trio::of(&format!("use table(id=seq(1, {ROWS}), label=text(id))"))
}

/// The ids that the route for long tables draws.
fn by_lot(desk: &Desk, count: usize, replace: bool, least_rows: usize, seed: u64) -> Vec<usize> {
    let table = desk.session.state.table.as_ref().unwrap();
    let (random, context) = (&mut Random::new(seed), &Context::default());
    let drawn = draw_by_lot(table, count, replace, least_rows, random, context).unwrap();
    let [ids, labels] = ["id", "label"].map(|name| drawn.require(name).unwrap());
    assert!((0..ids.len()).all(|row| ids.label(row) == labels.label(row)));
    ids.values().iter().map(|&id| id as usize).collect()
}

fn distinct_count(mut ids: Vec<usize>) -> usize {
    ids.sort_unstable();
    ids.dedup();
    ids.len()
}

#[test]
fn a_lottery_depends_on_its_seed_alone() {
    let trio = numbered();
    let drawn = by_lot(&trio.scanned, 100, false, ROWS, 1);
    assert_eq!(by_lot(&trio.clustered, 100, false, ROWS, 1), drawn);
    assert_eq!(by_lot(&trio.scanned, 100, false, 1, 1), drawn);
    assert_ne!(by_lot(&trio.scanned, 100, false, ROWS, 2), drawn);
    assert_eq!(distinct_count(drawn), 100);
    assert_eq!(
        distinct_count(by_lot(&trio.scanned, 2 * ROWS, false, 1, 1)),
        ROWS
    );
    assert!(by_lot(&trio.scanned, 0, false, ROWS, 1).is_empty());
}

#[test]
fn a_lottery_favours_no_stretch_of_the_table() {
    let trio = numbered();
    let mut counts = [0; 10];
    for seed in 0..20 {
        for id in by_lot(&trio.scanned, 200, false, ROWS, seed) {
            counts[(id - 1) * counts.len() / ROWS] += 1;
        }
    }
    // Each has a mean of 400, and a standard deviation of 18.
    assert!(
        counts.iter().all(|count| (330..470).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn a_lottery_with_replacement_repeats_rows_as_a_bootstrap_does() {
    let trio = numbered();
    let drawn = by_lot(&trio.scanned, ROWS, true, ROWS, 1);
    assert_eq!(drawn.len(), ROWS);
    // A share of 1 − 1/e is 1,264, and the standard deviation is 14.
    assert!((1210..1320).contains(&distinct_count(drawn)));
}
