//! What a session builds up over many statements comes out as if it had been made at once.

use crate::support::Desk;

#[test]
fn a_table_that_grows_row_by_row_equals_one_made_whole() {
    let mut desk = Desk::after(
        r#"n = seq(0, 300)
           whole = table(i=n, half=n / 2, name=paste("row", n % 7), day=date("2020-01-01") + n)
           r = head(1, whole)
           for k in seq(1, 300) {
             r = stack table(i=k, half=k / 2, name=paste("row", k % 7), day=date("2020-01-01") + k), data=r
           }"#,
    );
    assert_eq!(desk.json("r"), desk.json("whole"));
    assert_eq!(
        desk.json("count(name, data=r)"),
        desk.json("count(name, data=whole)")
    );
}

#[test]
fn stacking_leaves_each_earlier_table_as_it_was() {
    let mut desk = Desk::after(
        "first = table(x=seq(1, 500))
         left = stack table(x=0.5), data=first
         right = stack table(x=NA), data=first
         longer = stack table(x=7), data=left",
    );
    let sums = "[sum(first.x), sum(left.x), sum(is_na(right.x)), last(longer.x)]";
    assert_eq!(desk.numbers(sums), [125_250.0, 125_250.5, 1.0, 7.0]);
}

#[test]
fn a_clash_of_types_is_found_when_the_row_is_stacked() {
    let mut desk = Desk::after("use table(x=seq(1, 500)); stack table(x=NA)");
    let refusal = desk.refusal(r#"stack table(x="a")"#);
    assert!(refusal.contains("do not mix"), "{refusal}");
    assert_eq!(desk.number("nrow()"), 501.0);
}

#[test]
fn a_failed_statement_among_many_variables_changes_none() {
    let assignments: String = (0..500).map(|k| format!("v{k} = {k}\n")).collect();
    let mut desk = Desk::after(&assignments);
    desk.refusal("for k in seq(1, 3) { v7 = 0; fresh = 1; assert k < 3 }");
    assert_eq!(desk.numbers("[v7, v499]"), [7.0, 499.0]);
    assert!(desk.attempt("fresh").is_err());
}
