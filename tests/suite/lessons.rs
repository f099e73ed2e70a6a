//! Every lesson runs and is true, and its exercises tell a right answer from a wrong one.
//!
//! `tests/lessons/NAME.rgs` asserts what the prose claims, in the session that the lesson leaves.
//! `NAME.wrong.rgs` has a paragraph for each exercise: answers that a student might give, with a
//! line `# or` between them.

use crate::support::{
    Desk, assert_fits_screen, binary, explain, finish, project, read_project_file,
};
use rgs::error::Result;
use rgs::lessons::{self, LESSONS};
use rgs::model::Value;
use rgs::session::{Passage, Session, Verdict, passages, read_script};
use rgs::syntax::{Exercise, Statement, parse};
use std::sync::Arc;

/// What fits in 80 columns after the prompt, short of the last.
const WIDEST_STATEMENT: usize = 74;

#[track_caller]
fn succeed<T>(outcome: Result<T>) -> T {
    outcome.unwrap_or_else(|error| panic!("{}", explain(&error)))
}

fn run(session: &mut Session, statements: &[Statement]) {
    for statement in statements {
        succeed(session.execute(statement));
    }
}

fn solution(exercise: &Exercise) -> &[Statement] {
    let question = &exercise.question.text;
    assert!(!exercise.hints.is_empty(), "no hint: {question}");
    let solution = exercise.solution.as_ref();
    &solution
        .unwrap_or_else(|| panic!("no solution: {question}"))
        .statements
}

/// Gives each exercise with the session in which it was posed.
fn take(statements: &[Statement], session: &mut Session) -> Vec<(Arc<Exercise>, Session)> {
    let mut posed = Vec::new();
    for passage in passages(statements) {
        match passage {
            Passage::Prose(lines) => drop(succeed(session.prose(lines))),
            Passage::Code(code) => {
                for statement in code {
                    succeed(session.execute(statement));
                    posed.extend(statement.exercise().map(|it| (it.clone(), session.clone())));
                }
            }
        }
    }
    posed
}

fn verdict_on(answer: &[Statement], exercise: &Exercise, session: &Session) -> Verdict {
    let mut student = session.clone();
    run(&mut student, answer);
    succeed(student.judge(exercise))
}

fn assert_tells_answers_apart(exercise: &Exercise, session: &Session, wrong: &[Vec<Statement>]) {
    let question = &exercise.question.text;
    let mut solved = session.clone();
    run(&mut solved, solution(exercise));
    let verdict = succeed(solved.judge(exercise));
    assert_eq!(verdict, Verdict::Right, "the solution of: {question}");
    assert_refuses_a_list_for_one_value(exercise, &solved);
    let unanswered = verdict_on(&[], exercise, session);
    assert!(!unanswered.is_right(), "no answer passes: {question}");
    for (answer, number) in wrong.iter().zip(1..) {
        let mistaken = verdict_on(answer, exercise, session);
        // A wrong answer that is not even found, or breaks the checks, tests none of them.
        let is_explained = matches!(&mistaken, Verdict::Wrong { reason, cause: None }
            if !reason.starts_with("There is nothing called"));
        assert!(
            is_explained,
            "wrong answer {number} gets {mistaken:?}: {question}"
        );
    }
}

fn assert_refuses_a_list_for_one_value(exercise: &Exercise, solved: &Session) {
    for (name, value) in solved.state.variables.iter() {
        let is_single = matches!(value.plain(), Value::Vector(it) if it.len() == 1);
        if is_single && exercise.question.text.contains(&format!("`{name}`")) {
            let twice = statements_of("a list", &format!("{name} = [{name}[1], {name}[1]]"));
            let verdict = verdict_on(&twice, exercise, solved);
            assert!(!verdict.is_right(), "a list passes for {name}");
        }
    }
}

fn statements_of(name: &str, text: &str) -> Vec<Statement> {
    succeed(parse(&rgs::error::Source::new(name, text)))
}

/// For each exercise. A paragraph of comments alone is no answer.
fn wrong_answers(name: &str) -> Vec<Vec<Vec<Statement>>> {
    let file = format!("tests/lessons/{name}.wrong.rgs");
    let text = read_project_file(&file).replace('\r', "");
    let parsed = |paragraph: &str| -> Vec<Vec<Statement>> {
        let answers = paragraph.split("\n# or\n");
        answers.map(|answer| statements_of(&file, answer)).collect()
    };
    let paragraphs = text.split("\n\n").map(parsed);
    paragraphs.filter(|it| !it[0].is_empty()).collect()
}

fn assert_reads_well(statements: &[Statement]) {
    for statement in statements {
        let mut calls = statement
            .with_nested()
            .into_iter()
            .filter_map(Statement::call);
        let text = statement.span.text();
        assert!(
            calls.all(|(name, _)| name != "assert"),
            "a student sees: {text}"
        );
        let solution = statement.exercise().and_then(|it| it.solution.as_ref());
        let shown = statement.code().or(solution.map(|it| it.text.clone()));
        for line in shown.unwrap_or_default().lines() {
            assert!(line.chars().count() <= WIDEST_STATEMENT, "too wide: {line}");
        }
    }
}

fn examine(name: &str) {
    let statements = succeed(parse(&succeed(lessons::find(name))));
    assert_reads_well(&statements);
    let mut desk = Desk::after("");
    let posed = take(&statements, &mut desk.session);

    let claims = succeed(read_script(&project(&format!("tests/lessons/{name}.rgs"))));
    assert!(claims.text.contains("assert "), "nothing is claimed");
    run(&mut desk.session.clone(), &succeed(parse(&claims)));

    if posed.is_empty() {
        assert_eq!(name, "tour", "it has no exercise");
        return;
    }
    let wrong = wrong_answers(name);
    assert_eq!(wrong.len(), posed.len(), "a wrong answer for each exercise");
    for ((exercise, session), wrong) in posed.iter().zip(&wrong) {
        assert_tells_answers_apart(exercise, session, wrong);
    }
}

macro_rules! course {
    ($($name:ident),+) => {
        $(#[test]
        fn $name() {
            examine(stringify!($name));
        })+

        #[test]
        fn every_script_is_a_lesson_and_is_examined() {
            let names: Vec<&str> = LESSONS.iter().map(|lesson| lesson.name).collect();
            assert_eq!(names, [$(stringify!($name)),+]);
            assert_eq!(scripts(), names.len());
        }
    };
}

fn scripts() -> usize {
    let entries = std::fs::read_dir(project("scripts")).unwrap();
    entries
        .filter(|it| it.as_ref().unwrap().path().is_file())
        .count()
}

course!(
    tour,
    basics,
    inference,
    advertising,
    credit,
    diagnostics,
    heteroscedasticity,
    overfitting,
    regularisation,
    pca,
    nonlinear,
    classification,
    ensembles,
    groups
);

#[test]
fn without_a_terminal_a_lesson_runs_through_and_gives_nothing_away() {
    let folder = tempfile::tempdir().unwrap();
    let done = finish(binary(folder.path()).args(["lesson", "basics"]));
    assert_eq!(done.status, Some(0), "{}", done.err);
    assert_fits_screen(&done.out);
    assert!(done.out.contains("Exercise 2"), "{}", done.out);
    assert!(!done.out.contains("assert") && !done.out.contains("solution {"));
}
