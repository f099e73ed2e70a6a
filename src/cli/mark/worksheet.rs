//! What a hand-in may have kept of its sheet or of its notebook. None of it is run.

use crate::session::Session;
use crate::syntax::{Argument, ExprKind, Statement, StatementKind};

pub enum Fixture {
    /// `exercise 2, of=…`, with its number.
    Start(usize),
    Resume,
    /// An exercise's block, `done` and the like.
    Other,
}

pub fn fixture(statement: &Statement, session: &Session) -> Option<Fixture> {
    let (name, arguments) = match &statement.kind {
        StatementKind::Exercise(_) => return Some(Fixture::Other),
        StatementKind::Show(expr) => match &expr.kind {
            ExprKind::Name(name) => (name.as_str(), &[][..]),
            _ => expr.as_call()?,
        },
        _ => return None,
    };
    // A function of the student's may have taken the name.
    session.command(name)?;
    match (name, arguments) {
        ("exercise", [number, _]) => Some(whole(number).map_or(Fixture::Other, Fixture::Start)),
        ("resume", [_, _]) => Some(Fixture::Resume),
        ("exercise" | "hint" | "solution" | "done" | "next", _) => Some(Fixture::Other),
        _ => None,
    }
}

fn whole(argument: &Argument) -> Option<usize> {
    match argument.value.kind {
        ExprKind::Whole(number) => number.try_into().ok(),
        _ => None,
    }
}
