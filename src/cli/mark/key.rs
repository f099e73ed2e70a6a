//! Runs a key, and keeps its session as it stood at each exercise.

use super::names::{self, Names};
use crate::commands::SECTIONS;
use crate::error::{ErrorKind, Result, Source};
use crate::session::{History, Posed, Session, Silence};
use crate::syntax::tokens::is_name_part;
use crate::syntax::{Statement, StatementKind, parse};
use std::path::Path;
use std::sync::Arc;

pub struct Question {
    pub posed: Posed,
    /// Without the history and the exercises, through which a hand-in could read the key.
    pub session: Session,
    /// The variables that the key has set by `load`.
    pub loaded: Names,
    /// What the rest of the key sets.
    pub made_later: Names,
}

/// Stops once `most` exercises are posed.
pub fn pose(key: &Arc<Source>, folder: &Path, most: usize) -> Result<Vec<Question>> {
    let statements = parse(key)?;
    let mut session = silent_session(folder);
    let mut questions = Vec::new();
    let mut loaded = Names::new();
    for (index, statement) in statements.iter().enumerate() {
        match session.execute(statement) {
            Err(error) if error.kind == ErrorKind::Quit => break,
            outcome => outcome?,
        }
        let made = names::made_by([statement]);
        loaded.retain(|name| !made.contains(name));
        loaded.extend(name_loaded_by(statement));
        for posed in &session.state.exercises.all()[questions.len()..] {
            refuse_if_sourced(statement)?;
            questions.push(Question {
                posed: posed.clone(),
                session: without_secrets(&session, &posed.folder),
                loaded: loaded.clone(),
                made_later: names::made_by(&statements[index + 1..]),
            });
        }
        if questions.len() >= most {
            break;
        }
    }
    Ok(questions)
}

/// The session could be kept only as it stands at the sourced sheet's end.
fn refuse_if_sourced(poser: &Statement) -> Result<()> {
    let mut statements = poser.with_nested().into_iter();
    if let Some(source) = statements.find(|it| matches!(it.call(), Some(("source", _)))) {
        let error = error!("a key's exercises must stand in the key itself";
            "give rgs mark the sheet that has them; nothing was marked");
        return Err(error.at(&source.span));
    }
    Ok(())
}

/// Nothing that it shows is even laid out, so no amount of output costs anything.
pub fn silent_session(folder: &Path) -> Session {
    let mut session = Session::new(&SECTIONS, Arc::new(Silence));
    session.folder = folder.to_owned();
    session
}

fn without_secrets(session: &Session, folder: &Path) -> Session {
    let mut copy = session.clone();
    copy.history = History::default();
    copy.state.exercises = Default::default();
    copy.folder = folder.to_owned();
    copy
}

fn name_loaded_by(statement: &Statement) -> Option<String> {
    let StatementKind::Assign { name, value, .. } = &statement.kind else {
        return None;
    };
    matches!(value.as_call(), Some(("load", _))).then(|| name.clone())
}

impl Question {
    pub fn solution(&self) -> &[Statement] {
        let solution = self.posed.exercise.solution.as_ref();
        solution.map_or(&[], |solution| &solution.statements)
    }

    pub fn checks(&self) -> &[Statement] {
        &self.posed.exercise.checks
    }

    /// All that the checks may name.
    pub fn checked(&self) -> Names {
        names::used_by(self.checks(), &self.session.state)
    }

    /// All that the question may name.
    pub fn words(&self) -> Names {
        let text = &self.posed.exercise.question.text;
        let words = text.split(|character| !is_name_part(character));
        let starts = words.flat_map(names::starts_of);
        starts.map(str::to_owned).collect()
    }

    /// The session, once it has loaded what the solution does.
    pub fn after_loads(&self) -> Session {
        let mut session = self.session.clone();
        for statement in self.solution() {
            if matches!(statement.call(), Some(("load", _))) {
                // One that needs the solution's variables fails, and the checks then do without it.
                let _ = session.execute(statement);
            }
        }
        session
    }
}
