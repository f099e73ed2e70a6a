//! Expressions at the prompt, on a scanned table.

use super::Trio;
use crate::support::assert_mentions;

#[test]
fn summaries_give_the_loaded_values() {
    let mut trio = Trio::of("load credit");
    trio.run("function spread(v) { max(v) - min(v) }");
    for expr in [
        "mean(Income)",
        "sum(Balance > 0) / nrow",
        "quantile(Age, [0.1, 0.9])",
        "[n(), length(Age), first(Age), last(Age)]",
        "mean((Age - mean(Age))^2)",
        "mean(Student == \"Yes\")",
        "spread(Age)",
        "diff(quantile(Age, [0.25, 0.75]))",
        "seq(0, max(Cards))",
        "if sd(Age) > 1 { 1 } else { 2 }",
    ] {
        trio.agree(expr);
    }
    assert_eq!(trio.passes("[mean(Age), sd(Income) / max(Limit)]"), 1);
    assert_eq!(trio.passes("2 + 2"), 0);
}

#[test]
fn a_summary_of_another_tables_fields_is_of_that_table() {
    let mut trio = Trio::of("load credit");
    trio.run("t = filter(Age > 60)\nfunction oldest(d) { a = max(d.Age); a }");
    for current in ["", "use table(Age=[1, 2])"] {
        trio.run(current);
        trio.agree("mean(t.Age) - mean(Age)");
        trio.agree("sum(t.Balance / t.limit > 0.1)");
        trio.agree("mean(t.Age - min(t.Age))");
        trio.agree("max(filter(Cards == 1, data=t).Income)");
        trio.agree("oldest(t)");
        trio.agree("mean(parts.Age)");
    }
    trio.agree("derive(z = Age - mean(t.Age)).z");
    for of_two_tables in [
        "sum(t.Age / nrow())",
        "sum(t.Age / n())",
        "sum(t.Age - parts.Age)",
    ] {
        assert_mentions(&trio.refusal(of_two_tables), &["is scanned", "sample"]);
    }
}

/// Each refusal's advice, typed as it stands, lets the statement give what it gives loaded.
#[test]
fn whatever_needs_the_rows_is_refused_with_advice_that_works() {
    let mut trio = Trio::of("load credit");
    trio.run("t = keep(Age, Cards)\nfunction twice(v) { w = 2 * v; sum(w) }");
    for statement in [
        "Age",
        "Age + 1",
        "Age[1]",
        "mean(Age[Age > 50])",
        "30 in Age",
        "t.Age",
        "t.Age[2]",
        "parts.Age",
        "t[3].Age",
        "twice(Age)",
        "twice(t.Age)",
        "for a in t.Cards { print a }",
        "for a in Cards { print a }",
        "assert Age > 0",
        "print Age",
        "table(a=Age)",
        "normal()",
        "tail(t)",
        "stack(t, data=table(Age=1))",
        "join(t, on=Age, data=table(Age=98))",
        "repeat 2 { head(1, data=sort(Age)) }",
        "bootstrap mean(Age), draws=20",
        "bootstrap nrow() + mean(Age), draws=20",
        "ols(t.Age ~ t.Cards).r2",
    ] {
        let states = [&trio.scanned, &trio.loaded].map(|desk| desk.session.state.clone());
        let refusal = trio.scanned.refusal(statement);
        assert_mentions(&refusal, &["is scanned"]);
        trio.scanned
            .text(refusal.split('`').nth(1).expect(&refusal));
        let outcome = trio
            .scanned
            .attempt(statement)
            .map_err(|error| error.message);
        assert_eq!(
            outcome,
            Ok(trio.loaded.text(statement)),
            "{statement}: {refusal}"
        );
        [trio.scanned.session.state, trio.loaded.session.state] = states;
    }
}
