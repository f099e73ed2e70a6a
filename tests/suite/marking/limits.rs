//! Hand-ins that would never end, or would fill the memory or the screen.

use super::{Class, KEY};
use crate::support::{assert_mentions, assert_omits};

const ENDLESS: &str = "for i in seq(1, 100000) { for j in seq(1, 100000) { print i, j } }";

#[test]
fn running_out_of_time_keeps_the_marks_earned_and_spares_the_next() {
    let slow = format!("a = 1\n{ENDLESS}\nb = 2");
    let cases = [(&slow[..], "10"), ("b = 2", "01")];
    let remarks = Class::with_key(KEY).expect(&["--timeout", "1"], &cases);
    assert_mentions(&remarks, &["stopped on line 2", "time limit of 1 s"]);
}

#[test]
fn an_endless_function_costs_only_its_own_exercise() {
    let first = "exercise 'f' { solution { function f(x) { x } }; assert f(1) == 1 }";
    let hand_in = format!("function f(x) {{ {ENDLESS}; x }}\na = 1\nb = 2");
    let class = Class::with_key(&format!("{first}{KEY}"));
    let remarks = class.expect(&["--timeout", "1.5"], &[(&hand_in, "011")]);
    assert_mentions(&remarks, &["exercise 1: The answer takes too long"]);
}

#[test]
fn running_out_of_memory_keeps_the_marks_earned() {
    let hoard: String = (0..400)
        .map(|k| format!("v{k} = seq(1, 500000) / 3\n"))
        .collect();
    let by_steps = format!("a = 1\n{hoard}b = 2");
    let at_once = "a = 1\nv = seq(1, 50000000)\nb = 2";
    let cases = [(&by_steps[..], "10"), (at_once, "11")];
    let remarks = Class::with_key(KEY).expect(&["--memory", "40"], &cases);
    assert_mentions(&remarks, &["memory limit of 40 MB", "the limit is 40 MB"]);
}

#[test]
fn remarks_are_short_and_harmless() {
    let noisy = format!(
        "assert false, \"\u{1b}[2J\\n9.rgs: 2 of 2 {}\"\n",
        "x".repeat(5000)
    );
    let remarks = Class::with_key(KEY).expect(&[], &[(&noisy.repeat(50), "00")]);
    assert!(remarks.len() < 3000, "{remarks}");
    assert_mentions(&remarks, &["and 45 more errors"]);
    assert_omits(&remarks, &["\u{1b}", "\n9.rgs"]);
}
