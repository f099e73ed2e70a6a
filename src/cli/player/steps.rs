//! A script, run a step at a time. A step ends with prose, an exercise or a result of several
//! lines, so no statement runs before the reader has asked for it.

use super::pages::paginate;
use crate::cli::runner::{Pace, Runner};
use crate::error::{Error, ErrorKind, Result};
use crate::session::{Passage, Session, passages};
use crate::syntax::{Statement, StatementKind};

/// It runs once; going back to it shows its pages again.
pub struct Step {
    /// At least one.
    pub pages: Vec<String>,
    /// As the step left it.
    pub session: Session,
    /// How many of the script's statements have run by its end.
    pub end: usize,
    /// What stopped the script here.
    pub failure: Option<Error>,
}

/// Runs the step that starts at a statement, in the runner's session. Only an interruption is an
/// error, since the step can then be tried again.
pub fn run(runner: &mut Runner, statements: &[Statement], start: usize) -> Result<Step> {
    let console = runner.console.clone();
    runner.start_afresh();
    console.leave_gap();
    let mut end = start;
    let (outcome, pieces) = console.holding(|| run_to_pause(runner, statements, &mut end));
    let failure = match outcome {
        Err(error) if error.kind == ErrorKind::Interrupted => return Err(error),
        outcome => outcome.err(),
    };
    let mut pages = paginate(&pieces, &console.screen());
    if pages.is_empty() {
        pages.push(String::new());
    }
    Ok(Step {
        pages,
        session: runner.session.clone(),
        end,
        failure,
    })
}

fn run_to_pause(runner: &mut Runner, statements: &[Statement], end: &mut usize) -> Result<()> {
    while let Some(statement) = statements.get(*end) {
        if statement.is_prose()
            && let Some(Passage::Prose(lines)) = passages(&statements[*end..]).next()
        {
            *end += lines.len();
            runner.session.narrate(lines)?;
            // What leads up to an exercise is read with it.
            if statements.get(*end).and_then(Statement::exercise).is_some() {
                continue;
            }
            break;
        }
        *end += 1;
        // Whatever became of the exercises before it, this one is to be answered now.
        if statement.exercise().is_some() {
            runner.session.state.exercises.pass_over();
        }
        runner.run_statement(statement, Pace::Echo)?;
        // Prose in an `if` may come to nothing, and an empty step is not worth a key.
        let has_shown = runner.console.has_shown_a_block() && runner.console.holds_text();
        if has_shown || statement.exercise().is_some() {
            break;
        }
    }
    Ok(())
}

/// The last heading below the title.
pub fn heading(statements: &[Statement]) -> Option<&str> {
    statements.iter().rev().find_map(|it| match &it.kind {
        StatementKind::Prose(line) => line.strip_prefix("## "),
        _ => None,
    })
}
