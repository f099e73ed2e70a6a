//! The binary: its arguments, streams, exit codes and limits.

use crate::support::{Desk, Finished, assert_mentions, assert_omits, binary, finish};
use std::io::Read;
use std::process::Stdio;

fn run(desk: &Desk, arguments: &[&str]) -> Finished {
    finish(binary(desk.folder()).args(arguments))
}

fn piped(desk: &Desk, arguments: &[&str], input: &str) -> Finished {
    desk.write("input", input);
    let input = std::fs::File::open(desk.path("input")).unwrap();
    finish(binary(desk.folder()).args(arguments).stdin(input))
}

#[test]
fn results_and_receipts_go_to_their_own_streams() {
    let script = r#"filter Age > 90; Age; print "a", NA"#;
    let arguments = ["--json", "--echo", "--data", "credit", "-e", script];
    let done = run(&Desk::after(""), &arguments);
    assert_eq!(done.status, Some(0));
    assert_eq!(done.out, "[91,98]\n\"a\"\nnull\n");
    assert_mentions(
        &done.err,
        &["loaded 400 rows", "rgs> filter Age > 90", "kept 2 of 400"],
    );
    assert!(!done.err.contains('\u{1b}'));
}

#[test]
fn a_script_starts_at_its_folder_and_stops_at_its_first_error() {
    let desk = Desk::after("");
    std::fs::create_dir(desk.path("work")).unwrap();
    desk.write("work/t.csv", "x\n1\n2\n");
    desk.write(
        "work/s.rgs",
        "\u{feff}load \"t.csv\"\r\nprint label, sum(x) * k\r\n  mean(z)\r\nprint \"never\"\r\n",
    );
    let done = run(
        &desk,
        &["work/s.rgs", "--set", "k=-2", "--set", "label=north pole"],
    );
    assert_eq!(done.status, Some(1));
    assert_eq!(done.out, "north pole -6\n");
    assert_mentions(&done.err, &["\nerror: ", "s.rgs:3:8"]);
}

#[test]
fn standard_input_is_a_script_or_the_data() {
    let desk = Desk::after("");
    assert_eq!(piped(&desk, &[], "a = 2\na +\n 3\nquit\na").out, "5\n");
    assert_eq!(
        piped(&desk, &["--data", "-", "-e", "sum(b)"], "a;b\n1;2,5\n1;1\n").out,
        "3.5\n"
    );
    assert_eq!(
        piped(&desk, &["-i", "-e", "a = 4"], "oops\na * 2\n").out,
        "8\n"
    );
}

#[test]
fn a_wrong_call_exits_with_two() {
    let desk = Desk::after("");
    for arguments in [
        &["--jsno"][..],
        &["-e"],
        &["--set", "k", "-e", "1"],
        &["report"],
        &["a.rgs", "-e", "1"],
    ] {
        assert_eq!(run(&desk, arguments).status, Some(2), "{arguments:?}");
    }
    assert_eq!(run(&desk, &["absent.rgs"]).status, Some(1));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::after("");
    let mut child = binary(desk.folder())
        .args(["-e", "for k in seq(1, 1e7) { k }"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut pipe = child.stdout.take().unwrap();
    pipe.read_exact(&mut [0; 4]).unwrap();
    drop(pipe);
    let done = child.wait_with_output().unwrap();
    assert_eq!(done.status.code(), Some(0));
    assert_eq!(done.stderr, b"");
}

fn repeated(part: &str, separator: &str, count: usize) -> String {
    vec![part; count].join(separator)
}

fn one_in_brackets(depth: usize) -> String {
    format!("{}1{}", "(".repeat(depth), ")".repeat(depth))
}

#[test]
fn input_past_a_limit_is_refused() {
    let desk = Desk::after("");
    let terms: Vec<String> = (0..40).map(|power| format!("I(Age + {power})")).collect();
    for (script, cause) in [
        (one_in_brackets(201), "nested"),
        (format!("{}1", "-".repeat(100_000)), "nested"),
        (repeated("repeat", " ", 100_000), "nested"),
        (repeated("1", " ^ ", 100_000), "terms"),
        (format!("Balance ~ ({})^20", terms.join(" + ")), "terms"),
        ("Balance ~ C(Limit):C(Rating)".into(), "columns"),
        ("Balance ~ poly(Age, 1e9, raw=true)".into(), "columns"),
        ("Balance ~ bs(Age, df=1e18)".into(), "columns"),
        ("normal(1e9)".into(), "limit"),
        ("grid(a=seq(1, 1e5), b=seq(1, 1e5))".into(), "limit"),
        ("repeat 1e6 { table(a=seq(1, 1000)) }".into(), "limit"),
        (
            "use table(k=seq(1, 1e5) * 0); join table(k=k)".into(),
            "limit",
        ),
        (
            "use table(x=seq(1, 2e7)); design(~ poly(x, 9000, raw=true))".into(),
            "memory",
        ),
        ("source \"script.rgs\"".into(), "source each other"),
    ] {
        desk.write("script.rgs", format!("load credit\n{script}"));
        let done = run(&desk, &["script.rgs"]);
        // The error may quote a very long line first.
        let ending = &done.err[done.err.len().saturating_sub(400)..];
        assert_eq!(done.status, Some(1), "{cause}: {ending}");
        assert!(done.err.contains(cause), "{cause}: {ending}");
    }
}

#[test]
fn input_just_within_the_limits_runs() {
    let desk = Desk::after("");
    let statements = [
        "load credit".to_owned(),
        one_in_brackets(200),
        repeated("1", " + ", 19_000),
        format!("ols(Balance ~ I({})).n", repeated("Age", " + ", 19_000)),
    ];
    desk.write("script.rgs", statements.join("; "));
    assert_eq!(run(&desk, &["script.rgs"]).out, "1\n19000\n400\n");
}

#[test]
fn a_parameter_does_not_hide_behind_a_column() {
    let script = "load credit; filter Student == Student";
    let done = run(&Desk::after(""), &["--set", "Student=Yes", "-e", script]);
    assert_eq!(done.status, Some(1));
    assert_mentions(&done.err, &["Student", "--set"]);
    assert_omits(&done.err, &["kept 400"]);
}

#[test]
fn a_parameter_has_a_default_and_goes_into_a_files_name() {
    let desk = Desk::after("");
    let script = r#"default k=5, region="north"
        save table(k=k), paste("out_", region, ".csv", sep="")
        load paste("out_", region, ".csv", sep=""), header=false
        save table(id=k, s="a,b"), "-""#;
    assert_eq!(run(&desk, &["-e", script]).out, "id,s\n5,\"a,b\"\n");
    assert_eq!(desk.read("out_north.csv"), "k\n5\n");
    let set = ["--set", "k=-9007199254740993", "--set", "region=south"];
    run(&desk, &[&set[..], &["-e", script]].concat());
    assert_eq!(desk.read("out_south.csv"), "k\n-9007199254740993\n");
}

#[test]
fn a_parameter_without_effect_is_named() {
    let desk = Desk::after("");
    desk.write("uses.rgs", "width");
    for (script, status, expected) in [
        ("default widht=1; widht", 1, "did you mean widht?"),
        ("1 # width", 0, "never uses width"),
        ("width = 1; width", 0, "default width="),
    ] {
        let done = run(&desk, &["--set", "width=2", "-e", script]);
        assert_eq!(done.status, Some(status), "{script}");
        assert_mentions(&done.err, &[expected]);
    }
    for script in ["source \"uses.rgs\"", "width = width + 0; width"] {
        let done = run(&desk, &["--set", "width=2", "-e", script]);
        assert_eq!((&done.out[..], &done.err[..]), ("2\n", ""));
    }
}

#[test]
fn a_parameter_is_read_as_the_text_or_the_date_that_its_default_is() {
    let script = r#"default id="x", k=1, day=date("2024-01-01"); print id, k, day + 1"#;
    let sets = [
        "--set",
        "id=007",
        "--set",
        "k=007",
        "--set",
        "day=2024-03-05",
    ];
    let done = run(&Desk::after(""), &[&sets[..], &["-e", script]].concat());
    assert_eq!(done.out, "007 7 2024-03-06\n");
}
