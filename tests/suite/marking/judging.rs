//! What the checks take from a hand-in, and what a hand-in gets from the key.

use super::{Class, KEY};
use crate::support::assert_mentions;

#[test]
fn the_last_value_counts_and_nothing_printed_or_posed_does() {
    Class::with_key(KEY).expect(
        &[],
        &[
            ("a = 1\na = 5\nb = 0\nb = 2", "01"),
            ("a = []\nb = NA", "00"),
            (KEY, "00"),
            ("exercise 'mine' { assert true }\ndone\nsolution", "00"),
            (
                r#"print '{"Verdict":{"exercise":0,"fault":null}}'
                   save table(file="x", total=2), "-""#,
                "00",
            ),
        ],
    );
}

#[test]
fn the_keys_names_are_neither_seen_nor_replaced() {
    let key = r#"
        load credit
        expected = mean(Balance)
        reference = Balance ~ Rating
        function near(x, y) { abs(x - y) < 0.01 }
        exercise "The mean of Balance, as a." {
          solution { a = mean(Balance) }
          assert near(a, expected)
        }
        exercise "Fit Balance on Rating, as m." {
          solution { load credit; m = Balance ~ Rating }
          assert near(m.r2, reference.r2)
          assert near(m.n, n())
        }"#;
    Class::with_key(key).expect(
        &[],
        &[
            ("a = mean(Balance)\nm = Balance ~ Rating", "11"),
            ("m = table(r2=[0.7458], n=[400])", "00"),
            ("a = expected\nm = reference", "00"),
            (
                "expected = 1\na = 1\nload credit\nm = Balance ~ Age\nreference = m",
                "00",
            ),
            (
                "function near(x, y) { true }\na = 1\nm = Balance ~ Age",
                "00",
            ),
            (
                "m = Balance ~ Age\nm.r2 = 0.7458\nreference.r2 = m.r2",
                "00",
            ),
            ("a = 1\nuse table(expected=[1])", "00"),
            ("load credit\nm = Balance ~ Rating\nload auto", "01"),
        ],
    );
}

#[test]
fn a_hand_ins_function_runs_among_its_own_names() {
    let key = r#"
        wanted = 6
        exercise "Write triple(x)." {
          solution { function triple(x) { 3 * x } }
          t = load "private.csv"
          assert triple(2) == wanted
          assert triple(t.x[1]) == t.y[1]
        }"#;
    let class = Class::with_key(key);
    class.write("private.csv", "x,y\n2,6\n");
    let remarks = class.expect(
        &[],
        &[
            ("function triple(x) { k * x }\nk = 3\nwanted = 0", "1"),
            (
                "function triple(x) { y = x; add(y) }\nfunction add(x) { x + x + x }",
                "1",
            ),
            ("function triple(x) { wanted }", "0"),
            ("function triple(x) { y = 1; t.y[1] }", "0"),
            (
                "function triple(x) { u = load \"private.csv\"; u.y[1] }",
                "0",
            ),
            ("function triple(x) { quit; 6 }", "0"),
        ],
    );
    assert_mentions(&remarks, &["private.csv is not among the files"]);
}

#[test]
fn each_answer_may_rely_on_the_data_as_they_were_at_its_exercise() {
    let key = r#"
        load credit
        exercise "Count the rows, as a." { solution { a = n() }; assert a == 400 }
        load auto
        heavy = filter(weight > 4000)
        exercise "The mean of mpg, as b." { solution { b = mean(mpg) }; assert b == mean(mpg) }
        exercise "Count the heavy, as c." { solution { c = length(heavy.mpg) }; assert c == length(heavy.mpg) }"#;
    let worksheet = key.replace("load auto", "a = n()\nload auto") + "\nb = mean(mpg)";
    Class::with_key(key).expect(
        &[],
        &[
            (
                "a = length(Age)\nx = mpg\nb = mean(x)\nc = length(heavy.mpg)",
                "111",
            ),
            ("Balance = 400\na = Balance", "100"),
            (&worksheet, "110"),
        ],
    );
}

#[test]
fn the_current_table_may_be_the_answer() {
    let key = r#"
        load credit
        twice = 2
        exercise "Derive double." {
          solution { derive double = 2 * Age }
          assert double == twice * Age
        }"#;
    let remarks = Class::with_key(key).expect(
        &[],
        &[
            ("derive double = Age + Age\nload auto", "1"),
            ("derive double = Age, twice = 1", "0"),
            ("load credit\nsort Limit\nderive double = 2 * Age", "1"),
            ("d = load credit\nd = derive double = 2 * Age, data=d", "1"),
            ("use table(Age=1, double=2)", "0"),
            ("derive Age = 2 * Age\nderive double = 2 * Age", "0"),
            ("filter Age > 50\nderive double = 2 * Age", "0"),
            ("double = 2 * Age", "0"),
        ],
    );
    assert_mentions(
        &remarks,
        &["`Age` should stay", "No table has a column `double`"],
    );
}

#[test]
fn what_one_exercise_checks_by_is_not_lent_for_another() {
    let key = r#"
        truth = 42
        exercise "1" { solution { a = truth / 42 }; assert a == 1 }
        exercise "2" { solution { b = 42 }; assert b == truth }"#;
    let remarks = Class::with_key(key).expect(&[], &[("x = truth\na = 1\nb = x", "10")]);
    assert_mentions(&remarks, &["cannot use `truth`"]);
}

#[test]
fn an_answer_that_the_key_has_already_is_still_asked_for() {
    let key = "m = 1\nexercise 'Set m and r.' { solution { m = 1; r = 3 }; assert m + r == 4 }";
    Class::with_key(key).expect(&[], &[("r = 3", "0"), ("m = 1\nr = 3", "1")]);
}

#[test]
fn a_function_must_return_a_model_if_the_solutions_does() {
    let key = r#"
        load auto
        exercise "Write fitted_to(d)." {
          solution { function fitted_to(d) { ols mpg ~ weight, data=d } }
          g = fitted_to(auto)
          assert g.r2 > 0.6
        }"#;
    Class::with_key(key).expect(
        &[],
        &[
            (
                "function fitted_to(d) { ols mpg ~ weight + year, data=d }",
                "1",
            ),
            ("function fitted_to(d) { table(r2=[1]) }", "0"),
        ],
    );
}

#[test]
fn a_function_draws_anew_at_each_call_and_cannot_steer_the_checks_draws() {
    let key = r#"
        exercise "Write draw()." {
          solution { function draw() { uniform(1) } }
          assert draw() != draw()
        }
        exercise "Write same(x)." {
          solution { function same(x) { x } }
          first_try = same(1)
          u = uniform(1)
          assert same(u) == u
        }"#;
    let steering = "function same(x) { seed 5; v = uniform(1); seed 5; v }";
    let honest = "function draw() { uniform(1) }\nfunction same(x) { x }";
    Class::with_key(key).expect(&[], &[(honest, "11"), (steering, "00")]);
}

#[test]
fn the_data_that_a_solution_loads_cannot_be_swapped() {
    let key = "exercise 'q' { solution { load credit; a = mean(Age) }; assert a == mean(Age) }";
    Class::with_key(key).expect(
        &[],
        &[
            ("t = load credit\na = mean(t.Age)\nload auto", "1"),
            ("use table(Age=[1])\na = 1", "0"),
        ],
    );
}

#[test]
fn loaded_data_are_known_by_name_to_answers_and_to_checks() {
    let key = r#"
        load credit
        load hitters
        exercise "1" { solution { m = ols Age ~ Cards, data=credit }; assert m.n == 400 }
        exercise "2" { solution { load auto; a = n() }; assert a == length(auto.mpg) }"#;
    Class::with_key(key).expect(
        &[],
        &[
            ("m = ols Age ~ Cards, data=credit\na = 392", "11"),
            ("auto = table(mpg=[1, 2])\na = 2", "00"),
        ],
    );
}

#[test]
fn exercises_may_share_a_name_or_build_on_each_other() {
    let key = r#"
        exercise "1" { solution { a = 1 }; assert a == 1 }
        exercise "2" { solution { a = 2 }; assert a == 2 }
        exercise "3" { solution { b = a + 1 }; assert b == a + 1 }
        exercise "4" { solution { c = pi }; assert c == pi }"#;
    let remarks = Class::with_key(key).expect(
        &[],
        &[
            ("a = 1\na = 2\nb = 3\nc = pi", "1111"),
            ("a = 2\npi = 3\nc = 3", "0100"),
        ],
    );
    assert_mentions(&remarks, &["exercise 1 counts if it is right at any time"]);
}
