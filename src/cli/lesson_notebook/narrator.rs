//! Works out a lesson's prose, for as long as its numbers are the same on every computer.

use crate::commands::SECTIONS;
use crate::datasets;
use crate::error::{ErrorKind, Result, Source};
use crate::session::{Session, Silence};
use crate::syntax::Statement;
use crate::syntax::tokens::{TokenKind, tokens};
use std::path::Path;
use std::sync::Arc;

pub struct Narrator {
    pub session: Session,
    /// Until the lesson reads or writes a file, or the clock. No statement runs from there on.
    is_certain: bool,
}

impl Narrator {
    pub fn of(lesson: &Source) -> Self {
        let mut session = Session::new(&SECTIONS, Arc::new(Silence));
        let path = Path::new(&lesson.name);
        session.folder = path.parent().unwrap_or(path).to_owned();
        Self {
            session,
            is_certain: true,
        }
    }

    pub fn follow(&mut self, statement: &Statement) -> Result<()> {
        self.is_certain &= !reaches_outside(statement.span.text());
        if !self.is_certain {
            return Ok(());
        }
        match self.session.execute(statement) {
            Err(error) if error.kind == ErrorKind::Quit => Ok(()),
            outcome => outcome,
        }
    }

    /// Whether this prose must be worked out where the notebook runs.
    pub fn cannot_tell(&self, prose: &str) -> bool {
        let mut quoted = prose.split('{').skip(1);
        if self.is_certain {
            return quoted.any(|rest| reaches_outside(rest.split('}').next().unwrap_or(rest)));
        }
        quoted.next().is_some() || prose.contains("![")
    }
}

/// By the words alone, so a column called `source` errs on the safe side.
fn reaches_outside(code: &str) -> bool {
    let words = tokens(code).filter(|token| token.kind != TokenKind::Symbol('('));
    let mut words = words.map(|token| &code[token.range]).peekable();
    while let Some(word) = words.next() {
        let dataset = words.peek().and_then(|name| datasets::find(name));
        match word {
            "load" if dataset.is_some_and(|dataset| dataset.is_bundled()) => {}
            "load" | "source" | "save" | "history" | "file" | "clock" => return true,
            _ => {}
        }
    }
    false
}
