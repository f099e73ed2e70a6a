use crate::support::{Desk, Finished, assert_mentions, binary, finish};
use std::io::Read;
use std::process::Stdio;

fn run(desk: &Desk, arguments: &[&str]) -> Finished {
    finish(binary(&desk.path("")).args(arguments))
}

fn piped(desk: &Desk, arguments: &[&str], input: &str) -> Finished {
    desk.write("input", input);
    finish(
        binary(&desk.path(""))
            .args(arguments)
            .stdin(std::fs::File::open(desk.path("input")).unwrap()),
    )
}

#[test]
fn results_and_receipts_go_to_their_own_streams() {
    let done = run(
        &Desk::after(""),
        &[
            "--json",
            "--echo",
            "--data",
            "credit",
            "-e",
            "filter Age > 90; Age; print \"a\", NA",
        ],
    );
    assert_eq!(
        (done.status, &done.out[..]),
        (Some(0), "[91,98]\n\"a\"\nnull\n")
    );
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
    assert_eq!((done.status, &done.out[..]), (Some(1), "north pole -6\n"));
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
    let mut child = binary(&desk.path(""))
        .args(["-e", "for k in seq(1, 1e7) { k }"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut [0; 4])
        .unwrap();
    let done = child.wait_with_output().unwrap();
    assert_eq!((done.status.code(), done.stderr.len()), (Some(0), 0));
}

#[test]
fn input_past_a_limit_is_refused() {
    let desk = Desk::after("");
    let many = |part: &str, joint: &str, count: usize| vec![part; count].join(joint);
    let terms: Vec<String> = (0..40).map(|power| format!("I(Age + {power})")).collect();
    for (script, cause) in [
        (format!("{}1{}", "(".repeat(201), ")".repeat(201)), "nested"),
        (format!("{}1", "-".repeat(100_000)), "nested"),
        (many("repeat", " ", 100_000), "nested"),
        (many("1", " ^ ", 100_000), "terms"),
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
        assert!(
            done.status == Some(1) && done.err.contains(cause),
            "{cause}: {}",
            &done.err[done.err.len().saturating_sub(400)..]
        );
    }
    desk.write(
        "script.rgs",
        format!(
            "load credit; {}1{}; {}; ols(Balance ~ I({})).n",
            "(".repeat(200),
            ")".repeat(200),
            many("1", " + ", 19_000),
            many("Age", " + ", 19_000)
        ),
    );
    assert_eq!(run(&desk, &["script.rgs"]).out, "1\n19000\n400\n");
}

#[test]
fn a_report_is_one_page_with_values_tables_and_figures() {
    let desk = Desk::after("");
    desk.write("t.csv", "y,<script>\n1,1\n3,2\n4,4\n");
    desk.write("r.rgs", "#' # Sales <b>now</b>\nload \"t.csv\"\nseed 9\nm = y ~ .\n#' R² is {m.r2} for {m.terms}; `{code}` stays.\nm\nplot y ~ .\n");
    for arguments in [
        &["report", "r.rgs"][..],
        &["report", "r.rgs", "-o", "r.md", "--no-code"],
    ] {
        assert_eq!(run(&desk, arguments).status, Some(0));
    }
    let (page, markdown) = (desk.read("r.html"), desk.read("r.md"));
    // From sha256sum.
    let checksum = "dbc878f1c9f26127a36d0e278ce04ea97e3f97a817096b33a08c6f248c78e8b8";
    assert_mentions(
        &page,
        &[
            "R² is 0.8622 for &lt;script&gt;; <code>{code}</code>",
            "<table>",
            "<svg",
            "m = y ~ .",
            "seed 9",
            checksum,
        ],
    );
    assert!(!page.contains("<script") && !page.contains("<b>") && !page.contains("src="));
    assert!(
        markdown.contains("data:image/svg+xml")
            && markdown.contains("| Intercept |")
            && !markdown.contains("m = y")
    );
    desk.write("r.rgs", "a = 1\n#' It is {b}.\n");
    assert_mentions(&run(&desk, &["report", "r.rgs"]).err, &["r.rgs:2:10"]);
    assert_eq!(desk.read("r.html"), page);
}
