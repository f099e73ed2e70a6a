//! `rgs --check`, and the files that are generated for editors and shells.

use crate::support::{
    Desk, Finished, assert_mentions, assert_omits, binary, explain, files_under, finish, project,
};
use rgs::commands::{SECTIONS, TOPICS};
use rgs::error::{Error, Source};
use rgs::lessons::LESSONS;
use rgs::session::Linter;
use std::path::Path;

fn faults_in(folder: &Path, script: &str) -> Vec<Error> {
    Linter::new(&SECTIONS, folder).faults(&[Source::new("test", script)])
}

fn assert_clean(folder: &Path, script: &str) {
    let faults = faults_in(folder, script);
    let shown: Vec<String> = faults.iter().map(explain).collect();
    assert!(faults.is_empty(), "{}", shown.concat());
}

/// The text that each fault points at.
fn blamed(script: &str) -> Vec<String> {
    let faults = faults_in(Path::new(""), script);
    let places = faults.iter().flat_map(|fault| &fault.span);
    places.map(|span| span.text().to_owned()).collect()
}

fn run(desk: &Desk, arguments: &[&str]) -> Finished {
    finish(binary(desk.folder()).args(arguments))
}

#[test]
fn no_lesson_and_no_example_of_a_declaration_has_a_fault() {
    let desk = Desk::after("");
    let lessons = LESSONS.iter().map(|lesson| lesson.text);
    let declared = desk.session.signatures().map(|it| it.example);
    let topics = TOPICS.iter().map(|topic| topic.example);
    for script in lessons.chain(declared).chain(topics) {
        assert_clean(desk.folder(), script);
    }
}

#[test]
fn no_example_of_the_manual_has_a_fault() {
    let mut pages = files_under(&project("docs"));
    pages.retain(|path| path.extension().unwrap() == "md" && !path.ends_with("reference.md"));
    pages.push(project("README.md"));
    let desk = Desk::after("");
    let mut examples = 0;
    for page in pages {
        let text = std::fs::read_to_string(page).unwrap();
        let blocks = text.split("```").skip(1).step_by(2);
        let code: Vec<&str> = blocks.filter_map(|it| it.strip_prefix("rgs\n")).collect();
        examples += code.len();
        assert_clean(desk.folder(), &code.concat());
    }
    assert!(examples > 20);
}

#[test]
fn what_runs_has_no_fault() {
    for script in [
        "function a(x) { b(x, by=2) }; function b(x, by) { x * by }; a(1)",
        "function f(x) { x }; f(1); function f(x, y) { x }; f(1, y=2)",
        "function next(x) { x + 1 }; function s(x, a) { x }; next(1); s(1, a=2)",
        "for k in [1, 2] { if k == 2 { f(); ols Age ~ Cards, se=kind }\n\
         function f() { 1 }; kind = 'hc3' }",
        "for kind in ['hc1', 'hc3'] { ols Age ~ Cards, se=kind }",
        "function f(kind) { ols Age ~ Cards, se=kind }; f('hc1')",
        "default kind='hc1'; ols Age ~ Cards, se=kind; ols Age ~ Cards, se=HC3",
        "tune ols(Age ~ poly(Cards, d)), d=[1, 2]; tune knn(Age ~ Cards), k=[1, 2]",
        "derive lamda=1, sumary=2; sumary; rename new=Age; summarize anything=mean(new)",
        "Age; credit; credit.Age; pi; names; longer Age, Cards; name",
        "keep contains('a'), starts('I'); np.log(2); Q('Balance')",
        "Age ~ C(Student, Treatment('Yes')) + factor(Married, Sum) + log(Cards)\n\
         test LOG(Cards) == 0",
        "function curve(x) { poly(x, 2) }; Age ~ curve(Cards)",
        "function f(x) { x^2 }; save ols(Age ~ f(Cards)), 'm.rgsm'",
        "help lm(); help for",
        "exercise 'Write twice(x).' { assert twice(2) == 4 }",
        "exercise 'Do it.' { solution { function g() { 1 } }; assert g() == 1 }",
        "#' `{code(1)}`, \\{escaped(1)}, $\\hat{f(x)}$, $a {g(x)}$ and {mean(Age)}",
    ] {
        let script = format!("load credit\n{script}");
        let mut desk = Desk::after("");
        assert_clean(desk.folder(), &script);
        desk.text(&script);
    }
}

#[test]
fn what_only_the_data_could_tell_is_no_fault() {
    for script in [
        "load 'a.csv'; name; year; store; effect; compared; load",
        "m = load 'm.rgsm'; test m, saturated(x) == 0",
        "source paste('a', '.rgs'); unseen(1); ols y ~ x, se=kind",
    ] {
        assert_clean(Path::new(""), script);
    }
}

#[test]
fn a_fault_has_the_message_the_place_and_the_hint_of_a_run() {
    for faulty in [
        "sumary",
        "nothing",
        "log",
        "filter",
        "descibe Age",
        "ols Age ~ Cards, wieghts=Limit",
        "ols Age ~ lgo(Cards)",
        "ols Age ~ poly(Cards, 2, rwa=true)",
        "ols Age ~ Cards, se=hc9",
        "round(1, 2, 3)",
        "filter Age=30",
        "poly(Age, 2)",
        "tune knn(Age ~ Cards), kk=[1, 2]",
        "help sumary",
        "function f(x) { x }; f(y=1)",
        "function mean(x) { x }",
        "f(1); function f(x) { x }",
        "lm(Age ~ Cards, data=credit)",
        "x = c(1, 2)",
        "regress Age Cards",
        "m <- lm(Age ~ Cards)",
        "credit %>% filter(Age > 30)",
        "source 'absent.rgs'",
    ] {
        let script = format!("load credit\n{faulty}");
        let mut desk = Desk::after("");
        let found = faults_in(desk.folder(), &script);
        let of_run = desk.attempt(&script).expect_err(faulty);
        let shown: Vec<String> = found.iter().map(explain).collect();
        assert_eq!(shown, [explain(&of_run)]);
    }
}

#[test]
fn every_fault_is_found_wherever_it_stands() {
    let script = "\
        load 'a.csv'
        x = 1 2
        for k in a1(3) { if a2(k) { a3 k } else { sumary } }
        function f(x=a4()) { y = (1; a5(x) }
        m = ols y ~ a6(x), one=1, se=bad, two=2
        repeat 2 { a7(1) }
        #' It is {a8(m)}, or $x = {a9(m.r2)}$.
        exercise 'Is it {b1(m)}?' { solution { b2(1) }; assert b3(1) }";
    let expected =
        "2 a1 a2 a3 sumary a4 ( a5 a6 one=1 bad two=2 a7 {a8(m)} {a9(m.r2)} {b1(m)} b2 b3";
    assert_eq!(blamed(script).join(" "), expected);
}

#[test]
fn an_unreadable_statement_brings_no_other_fault() {
    assert_eq!(blamed("function f(x y) { x }\nf(1)"), ["x"]);
    assert_eq!(blamed("kind = 'hc3\nols y ~ x, se=kind"), ["'hc3"]);
}

#[test]
fn a_check_runs_nothing_and_gives_a_line_for_each_fault() {
    let desk = Desk::after("");
    std::fs::create_dir(desk.path("lib")).unwrap();
    desk.write("lib/a.rgs", "source 'b.rgs'\nsave 'a.csv'");
    desk.write("lib/b.rgs", "function f(x) { x }\nsource '../lib/a.rgs'");
    desk.write("good.rgs", "load credit\nsource 'lib/a.rgs'\nprint f(1)");
    let done = run(&desk, &["--check", "good.rgs"]);
    assert_eq!((done.status, done.out + &done.err), (Some(0), "".into()));
    assert_eq!(files_under(desk.folder()).len(), 3);

    desk.write("lib/b.rgs", "function f(x) { sqtr(x) }");
    desk.write("bad.rgs", "source 'lib/a.rgs'\r\n'éé' 1; f(y=1)\r\nc(1, 2)");
    let done = run(&desk, &["--check", "bad.rgs", "good.rgs", "absent.rgs"]);
    assert_eq!((done.status, &*done.out), (Some(1), ""));
    let lines: Vec<String> = done.err.lines().map(|it| it.replace('\\', "/")).collect();
    let starts = [
        "bad.rgs:2:6: error: unexpected `1`; ",
        "bad.rgs:2:11: error: f has no parameter y; its parameters are x",
        "bad.rgs:3:1: error: there is no command or function c; in rgs that is: [1, 2]",
        "lib/b.rgs:1:17: error: there is no command or function sqtr; did you mean sqrt?",
        "absent.rgs: error: ",
    ];
    assert_eq!(lines.len(), starts.len(), "{}", done.err);
    for (line, start) in lines.iter().zip(starts) {
        assert!(line.starts_with(start), "{line}");
    }
}

#[test]
fn a_check_takes_text_standard_input_notebooks_and_what_comes_before_a_script() {
    let desk = Desk::after("");
    let script = [
        "--check",
        "-e",
        "function f() { 1 }",
        "-e",
        "f(); Age; ols y ~ x, se=kind",
    ];
    assert_eq!(run(&desk, &script).err.lines().count(), 2);
    let prepared = [&script[..], &["--set", "kind=hc3", "--data", "absent.csv"]].concat();
    assert_eq!(run(&desk, &prepared).status, Some(0));

    desk.write("a.rgs", "\n  nope(1)");
    let input = std::fs::File::open(desk.path("a.rgs")).unwrap();
    let done = finish(binary(desk.folder()).arg("--check").stdin(input));
    assert!(done.err.starts_with("stdin:2:3: error: "), "{}", done.err);

    let cell = |kind, text| serde_json::json!({"cell_type": kind, "metadata": {}, "source": text});
    let cells = [
        cell("code", "function f() { 1 }\n1 2"),
        cell("markdown", "Only {braces(1)}."),
        cell("code", "f()\nnope(1)"),
    ];
    let notebook = serde_json::json!({"nbformat": 4, "metadata": {}, "cells": cells});
    desk.write("a.ipynb", notebook.to_string());
    let done = run(&desk, &["--check", "a.ipynb"]);
    assert_eq!(done.err.lines().count(), 2, "{}", done.err);
    assert_mentions(
        &done.err,
        &["a.ipynb, cell 1:2:3: ", "a.ipynb, cell 3:2:1: "],
    );
    let input = std::fs::File::open(desk.path("a.ipynb")).unwrap();
    let done = finish(binary(desk.folder()).arg("--check").stdin(input));
    assert_mentions(&done.err, &["stdin, cell 3:2:1: "]);
}

#[test]
fn a_check_expands_a_pattern_and_counts_lines_however_they_end() {
    let desk = Desk::after("");
    desk.write("a.rgs", "1\r2\rnope(1)");
    desk.write("b.rgs", "1\r\n2\r\nnope(1)");
    let done = run(&desk, &["--check", "*.rgs"]);
    assert_mentions(&done.err, &["a.rgs:3:1: ", "b.rgs:3:1: "]);
    assert_mentions(&run(&desk, &["a.rgs"]).err, &["a.rgs:3:1"]);
}

#[test]
fn the_editors_files_are_fresh() {
    let renews = std::env::var_os("INSTA_UPDATE").is_some_and(|value| value == "always");
    for editor in ["vim", "vscode"] {
        let desk = Desk::after("");
        assert_eq!(
            run(&desk, &["--generate", editor, "--into", "."]).status,
            Some(0)
        );
        let folder = project("editors").join(editor);
        let made = files_under(desk.folder());
        for path in &made {
            let text = std::fs::read_to_string(path).unwrap();
            let kept = folder.join(path.strip_prefix(desk.folder()).unwrap());
            if std::fs::read_to_string(&kept).ok().as_ref() != Some(&text) {
                assert!(renews, "run INSTA_UPDATE=always cargo test --release");
                std::fs::write(kept, &text).unwrap();
            }
            if path.extension().unwrap() == "json" {
                serde_json::from_str::<serde_json::Value>(&text).unwrap();
            }
        }
        assert_eq!(made.len(), files_under(&folder).len());
    }
}

#[test]
fn both_grammars_have_every_declared_name() {
    let desk = Desk::after("");
    for editor in ["textmate", "vim"] {
        let grammar = run(&desk, &["--generate", editor]).out;
        let words: Vec<&str> = grammar.split(['|', '\\', '(', ')', ':']).collect();
        for signature in desk.session.signatures() {
            let choices = signature.params.iter().flat_map(|param| param.choices());
            for name in choices.chain([&signature.name]) {
                // The names go into regular expressions as they are.
                assert!(
                    name.chars().all(|it| it.is_alphanumeric() || it == '_'),
                    "{name}"
                );
                assert!(words.contains(name), "{editor} lacks {name}");
            }
        }
    }
}

#[test]
fn completions_and_the_manual_page_know_the_subcommands_and_the_lessons() {
    let desk = Desk::after("");
    for target in ["bash", "zsh", "fish", "powershell", "elvish", "man"] {
        let text = run(&desk, &["--generate", target]).out.replace("\\-", "-");
        assert_mentions(
            &text,
            &["report", "no-code", "timeout", "check", "notebook"],
        );
        assert_mentions(&text, &Vec::from_iter(LESSONS.iter().map(|it| it.name)));
        assert_omits(&text, &["mark-one"]);
    }
    // These scripts are amended, which a new release of clap could undo.
    assert_mentions(
        &run(&desk, &["--generate", "zsh"]).out,
        &["{_rgs_commands; _files}", "(*.*) _rgs"],
    );
    assert_omits(
        &run(&desk, &["--generate", "fish"]).out,
        &["needs_command\" -f", "needs_command\" -l"],
    );
}
