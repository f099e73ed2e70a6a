//! What is known of a script so far, and the faults found in it.

use crate::error::{Error, Source, Span};
use crate::session::types::{Section, Session, Silence};
use crate::syntax::{Definition, Statement};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Linter {
    pub(super) session: Session,
    /// All of each name, since a branch or a later line may define it again.
    pub(super) definitions: BTreeMap<String, Vec<Arc<Definition>>>,
    /// Functions and exercises, which may use what is made below them.
    pub(super) postponed: Vec<Statement>,
    pub(super) doubts: Doubts,
    pub(super) sourced: BTreeSet<PathBuf>,
    /// The files that commands other than `source` name, and so may write.
    pub(super) named_files: BTreeSet<PathBuf>,
    /// Each script as it was parsed, and as it was written.
    pub(super) scripts: Vec<(Arc<Source>, Arc<Source>)>,
    /// The statement in hand.
    pub(super) statement: Option<Span>,
    pub(super) errors: Vec<Error>,
}

/// What only a run could tell. Nothing that may be right is reported.
#[derive(Default)]
pub(super) struct Doubts {
    /// There may be columns or tables of any name.
    pub has_unseen_data: bool,
    /// A script that cannot be read may make any function or variable.
    pub has_unseen_script: bool,
    /// A saved model's labels may name functions of another script.
    pub has_unseen_model: bool,
    /// Those that an unreadable statement defines, or an exercise asks for.
    pub functions: BTreeSet<String>,
    /// The words of the unreadable statements.
    pub variables: BTreeSet<String>,
}

impl Linter {
    /// `folder` is where relative paths start.
    pub fn new(sections: &'static [Section], folder: &Path) -> Self {
        let mut session = Session::new(sections, Arc::new(Silence));
        session.folder = folder.to_owned();
        Self {
            session,
            definitions: BTreeMap::new(),
            postponed: Vec::new(),
            doubts: Doubts::default(),
            sourced: BTreeSet::new(),
            named_files: BTreeSet::new(),
            scripts: Vec::new(),
            statement: None,
            errors: Vec::new(),
        }
    }

    /// The faults of scripts that would run one after the other, each script's from its top.
    pub fn faults(mut self, scripts: &[Arc<Source>]) -> Vec<Error> {
        for script in scripts {
            self.script(script);
        }
        self.finish_postponed();
        let mut errors = std::mem::take(&mut self.errors);
        errors.sort_by_cached_key(|error| {
            let span = error.span.as_ref()?;
            Some((self.script_of(span), span.range.start))
        });
        for span in errors.iter_mut().flat_map(|error| &mut error.span) {
            if let Some(index) = self.script_of(span) {
                span.source = self.scripts[index].1.clone();
            }
        }
        errors
    }

    fn script_of(&self, span: &Span) -> Option<usize> {
        let is_its = |source| Arc::ptr_eq(source, &span.source);
        let mut scripts = self.scripts.iter();
        scripts.position(|(parsed, written)| is_its(parsed) || is_its(written))
    }

    /// Records an error, with the hint for another system's habit if that explains it.
    pub(super) fn report(&mut self, error: Error) {
        let (Some(statement), Some(place)) = (&self.statement, &error.span) else {
            return self.errors.push(error);
        };
        if !statement.contains(place) {
            return self.errors.push(error);
        }
        // Alone, or each hint would read the script from its top.
        let alone = Source::new("", statement.text());
        let offset = statement.range.start;
        let range = place.range.start - offset..place.range.end - offset;
        let hinted = self.session.hint_at_habit(Error {
            span: Some(Span::new(&alone, range)),
            ..error.clone()
        });
        let hint = hinted.hint;
        self.errors.push(Error { hint, ..error });
    }
}
