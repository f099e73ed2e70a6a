//! Exercises: how they are written, posed and judged.

use crate::support::{Desk, assert_mentions, assert_omits, binary, finish};

const RATING: &str = r#"
    load credit
    exercise "Fit Balance on Rating, and call the model m." {
        hint "The response goes on the left."
        hint "A formula alone is least squares."
        solution {
            # One term is enough.
            m = Balance ~ Rating
        }
        assert m.terms == ["Rating"], "m should have Rating as its only term"
        assert m.n == 400, "m should use every row"
    }"#;

const SHEET: &str = r#"
    exercise "A dozen as n?" { hint "Eggs."; assert n == 12 }
    exercise "A score as k?" { hint "Twenty."; assert k == 20 }
    exercise "A gross as g?" { assert g == 144 }"#;

const SECRETS: [&str; 4] = ["m = Balance", "assert", "only term", "on the left"];

#[test]
fn posing_shows_the_question_and_runs_nothing_of_the_block() {
    let mut desk = Desk::after("");
    let shown = desk.text(&format!("{RATING}\nls; history; exercise"));
    assert_mentions(&shown, &["Exercise 1", "call the model m."]);
    assert_omits(&shown, &SECRETS);
    assert!(desk.session.state.variables.keys().next().is_none());
}

#[test]
fn no_way_of_running_a_script_gives_the_answer_away() {
    let desk = Desk::after("");
    desk.write("s.rgs", RATING);
    for option in ["--echo", "--step", "--json"] {
        let done = finish(binary(desk.folder()).args([option, "s.rgs"]));
        assert_eq!(done.status, Some(0), "{}", done.err);
        assert_mentions(&done.out, &["call the model m."]);
        assert_omits(&done.out, &["Type your answer"]);
        assert_omits(&(done.out + &done.err), &SECRETS);
    }
}

#[test]
fn hints_come_one_at_a_time_and_the_solution_is_only_shown() {
    let mut desk = Desk::after(RATING);
    let first = desk.text("hint");
    assert_mentions(&first, &["1 of 2", "on the left"]);
    assert_omits(&first, &["least squares"]);
    assert_mentions(&desk.text("hint"), &["2 of 2", "least squares"]);
    assert_mentions(&desk.text("hint"), &["again", "on the left", "no more"]);
    let solution = desk.text("solution");
    assert_mentions(
        &solution,
        &["\n# One term is enough.\nm = Balance ~ Rating\n"],
    );
    assert_eq!(desk.json("done().right"), "false");
}

#[test]
fn the_verdict_is_in_the_exercises_words() {
    let mut desk = Desk::after(RATING);
    for (answer, verdict) in [
        ("", "There is nothing called `m` yet"),
        ("m = 3", "not the kind of answer"),
        ("m = Balance ~ 1", "its only term"),
        ("m = Balance ~ Rating + Age", "its only term"),
        ("m = ols Balance ~ Rating, data=head(50)", "every row"),
        ("m = ols(Balance ~ Rating)", "Exercise 1: right"),
    ] {
        let shown = desk.words(&format!("{answer}\ndone"));
        assert_mentions(&shown, &[verdict]);
        assert_omits(&shown, &["assert", "400"]);
    }
}

#[test]
fn questions_and_hints_quote_their_values_as_data_too() {
    let script = "k = 2; exercise \"Say {k} times.\" { hint \"Not {k + 1}.\"; assert a }";
    let mut desk = Desk::after(script);
    assert_eq!(desk.json("exercise().question"), "\"Say 2 times.\"");
    assert_eq!(desk.json("hint()"), "\"Not 3.\"");
}

#[test]
fn whatever_is_missing_is_named() {
    for (block, name) in [
        ("solution { a = 1; b = 2 }; assert a < b", "`a` or `b`"),
        ("solution { function f(x) { x } }; assert f(1) == 1", "`f`"),
        ("assert abs(mean(ratio) - 1) < 0.1", "`ratio`"),
        ("s = score mine; assert s.r2 > 0", "`mine`"),
        ("assert mine.coef[\"Age\"].p < 1", "`mine`"),
    ] {
        let mut desk = Desk::after(&format!("load credit; exercise \"Do it.\" {{ {block} }}"));
        assert_mentions(
            &desk.words("done"),
            &[&format!("nothing called {name} yet")],
        );
    }
}

#[test]
fn a_condition_must_hold_everywhere_and_somewhere() {
    let block = "for k in [1, 2] { assert x * k == 42 * k }";
    let mut desk = Desk::after(&format!("exercise \"What is x?\" {{ {block} }}"));
    for wrong in ["[]", "NA", "[42, 41]", "\"42\""] {
        let shown = desk.text(&format!("x = {wrong}; done"));
        assert_mentions(&shown, &["not yet"]);
        assert_omits(&shown, &["=="]);
    }
    assert_eq!(desk.json("x = 42; done().right"), "true");
}

#[test]
fn judging_is_silent_and_leaves_the_session_as_it_was() {
    let block = "load auto; x = normal(1); print \"aloud\"; own = mpg ~ year; assert n == 1";
    let setup =
        format!("load credit; m = Balance ~ Age; x = 5; exercise \"n?\" {{ {block} }}; n = 1");
    let mut desk = Desk::after(&setup);
    assert_eq!(desk.words("done"), "✓ Exercise 1: right `next` goes on.");
    let state = "ls; x; normal(1); summary";
    assert_eq!(desk.text(state), Desk::after(&setup).text(state));
}

#[test]
fn a_sourced_sheet_is_taken_in_order() {
    let mut desk = Desk::after("");
    desk.write("sheet.rgs", SHEET);
    assert_mentions(&desk.text("source \"sheet.rgs\""), &["dozen", "gross"]);
    for (typed, shown) in [
        ("hint", "Eggs."),
        ("n = 12; done", "Exercise 1: right"),
        ("next", "A score"),
        ("hint", "Twenty."),
        ("next; hint", "Exercise 3 has no hint"),
        ("g = 144; done; next", "2 of 3 exercises right. Exercise 2"),
        ("k = 20; done; next; next", "3 of 3 exercises right"),
        ("source \"sheet.rgs\"; done", "Exercise 1: right"),
    ] {
        assert_mentions(&desk.words(typed), &[shown]);
    }
    assert_eq!(desk.session.state.exercises.all().len(), 3);
}

#[test]
fn an_exercise_posed_later_or_after_a_verdict_becomes_the_present_one() {
    let mut desk = Desk::after(SHEET);
    desk.text("exercise \"Two as t?\" { assert t == 2 }");
    assert_eq!(desk.number("done().exercise"), 4.0);
    let script =
        "exercise \"a?\" { assert a }; done; exercise \"b?\" { assert b }; done().exercise";
    assert_eq!(Desk::after("").number(script), 2.0);
}

#[test]
fn checks_read_files_beside_their_sheet() {
    let mut desk = Desk::after("");
    std::fs::create_dir(desk.path("week")).unwrap();
    desk.write("week/t.csv", "v\n3\n4\n");
    desk.write(
        "week/s.rgs",
        "exercise \"Sum?\" { load \"t.csv\"; assert s == sum(v) }",
    );
    assert_eq!(
        desk.json("source \"week/s.rgs\"; s = 7; done().right"),
        "true"
    );
}

#[test]
fn a_malformed_exercise_is_refused_with_its_cause() {
    for (script, cause) in [
        ("exercise \"q\" { solution { a = 1 } }", "has no assert"),
        (
            "exercise \"q\" { solution { a }; solution { b } }",
            "a solution already",
        ),
        (
            "exercise \"q\" { solution { }; assert a }",
            "solution is empty",
        ),
        (
            "exercise \"q\" { solution \"a\"; assert a }",
            "solution { … }",
        ),
        ("exercise \"q\" { hint \"a\", \"b\"; assert a }", "one text"),
        (
            "exercise \"q\" { if a { hint \"b\" }; assert a }",
            "inside if",
        ),
        ("exercise \"q\" {\n#' More.\nassert a }", "never be shown"),
        ("exercise \" \" { assert a }", "asks nothing"),
        ("exercise { assert a }", "exercise \"question\" { … }"),
        ("exercise \"q\"", "and then a block"),
        ("if true { exercise \"q\" { assert a } }", "top level"),
        ("hint \"a\"", "outside any exercise"),
        ("solution { a = 1 }", "outside any exercise"),
        ("done", "no exercise has been posed"),
    ] {
        assert_mentions(&Desk::after("").refusal(script), &[cause]);
    }
    let mut desk = Desk::after("exercise \"q\" { done; assert true }");
    assert_mentions(
        &desk.words("done"),
        &["cannot run while an answer is judged"],
    );
}

#[test]
fn none_of_the_words_is_reserved() {
    for word in ["exercise", "hint", "solution", "done", "next"] {
        for script in [
            "WORD = 7; WORD",
            "use table(WORD=[7]); WORD",
            "WORD = true; if WORD { 7 }",
            "WORD = [7]; for k in WORD { k }",
            "function WORD(x) { 7 }; WORD \"text\"",
            "function WORD() { 7 }; WORD",
            "function WORD(x) { x + 1 }; t = table(v=[6]); derive(w=WORD(v), data=t).w",
        ] {
            let script = script.replace("WORD", word);
            assert_eq!(Desk::after("").number(&script), 7.0, "{script}");
        }
    }
    let mut desk = Desk::after(RATING);
    assert_mentions(&desk.text("solution = 1; solution()"), &["m = Balance"]);
}
