//! What a student keeps from one step to the next. The script itself runs in a session that the
//! student never touches, so nothing that is typed can break it.

use crate::model::Value;
use crate::session::{Progress, Session};
use crate::syntax::{Definition, Exercise};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Work {
    variables: BTreeMap<String, Value>,
    functions: BTreeMap<String, Arc<Definition>>,
    progress: Vec<(Arc<Exercise>, Progress)>,
}

impl Work {
    /// Takes in what the student has added to the script's session.
    pub fn keep(&mut self, student: &Session, script: &Session) {
        for (name, value) in student.state.variables.iter() {
            if !script.state.variables.contains_key(name) {
                self.variables.insert(name.clone(), value.clone());
            }
        }
        for (name, definition) in student.state.functions.iter() {
            if !script.state.functions.contains_key(name) {
                self.functions.insert(name.clone(), definition.clone());
            }
        }
        for posed in student.state.exercises.all() {
            let progress = &mut self.progress;
            progress.retain(|(exercise, _)| !Arc::ptr_eq(exercise, &posed.exercise));
            progress.push((posed.exercise.clone(), posed.progress));
        }
    }

    /// The script's session with the student's names, wherever it has no use for them itself.
    pub fn added_to(&self, script: &Session) -> Session {
        let mut session = script.clone();
        let state = &mut session.state;
        for (name, value) in &self.variables {
            if !script.has_own(name) {
                state.variables.insert(name.clone(), value.clone());
            }
        }
        for (name, definition) in &self.functions {
            if !script.has_own(name) {
                state.functions.insert(name.clone(), definition.clone());
            }
        }
        for posed in script.state.exercises.all() {
            let mut known = self.progress.iter();
            if let Some((_, progress)) = known.find(|(it, _)| Arc::ptr_eq(it, &posed.exercise)) {
                *state.exercises.progress_mut(posed.number) = *progress;
            }
        }
        session
    }
}
