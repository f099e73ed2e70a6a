//! Exercises that are posed by their lesson's name, as in a notebook. Its cells run in any order,
//! and share their session with the answers. So the lesson is run again out of sight, and where it
//! stands at an exercise depends on nothing that the student has done.

use super::bookmark::Bookmark;
use super::execute::MAX_SOURCE_DEPTH;
use super::exercise::{name_made_by, names_in};
use super::state::State;
use super::types::{Session, Silence};
use crate::error::{Result, Source};
use crate::syntax::{Statement, name_as_typed};
use crate::table::confinement::without_writing;
use crate::words::{counted, listed};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

impl Session {
    /// Whether the cells of a notebook lead from one exercise to the next.
    pub fn follows_a_notebook(&self) -> bool {
        self.bookmark.is_some()
    }

    /// Poses the exercise if need be, and changes nothing else.
    pub fn recall_exercise(&mut self, lesson: &Arc<Source>, number: usize) -> Result<()> {
        let posed = self.state.exercises.all().get(number - 1);
        let text = posed.map(|posed| &posed.exercise.span.source.text);
        if !lesson.parts().iter().any(|part| Some(&part.text) == text) {
            let bookmark = self.replay(lesson, number, None)?;
            self.state.exercises.adopt(&bookmark.state.exercises);
        }
        Ok(())
    }

    /// Poses the exercise, with the data that the lesson has there. One that directly follows
    /// another may build on the answer to that, so the student's data then stay.
    pub fn enter_exercise(&mut self, lesson: &Arc<Source>, number: usize) -> Result<()> {
        // Going back starts afresh, since a file may have changed.
        let earlier = self.bookmark_in(lesson).filter(|it| it.number() < number);
        let bookmark = self.replay(lesson, number, earlier.as_deref())?;
        if !earlier.is_some_and(|earlier| bookmark.adjoins(&earlier)) {
            self.tell_what_is_replaced(lesson, number);
            self.state.put_back(&bookmark.state);
        }
        self.keep(bookmark);
        Ok(())
    }

    /// Undoes whatever an answer did that the rest of the lesson could feel.
    pub fn leave_exercise(&mut self, lesson: &Arc<Source>, number: usize) -> Result<()> {
        let earlier = self.bookmark_in(lesson).filter(|it| it.number() <= number);
        let bookmark = self.replay(lesson, number, earlier.as_deref())?;
        self.tell_what_is_replaced(lesson, number);
        self.state.put_back(&bookmark.state);
        self.clear_the_way(&bookmark);
        self.keep(bookmark);
        Ok(())
    }

    /// Names what the student has changed of the lesson's, since it was last put back at this exercise.
    fn tell_what_is_replaced(&self, lesson: &Source, number: usize) {
        let Some(bookmark) = self.bookmark_in(lesson).filter(|it| it.number() == number) else {
            return;
        };
        let (own, lessons) = (&self.state, &bookmark.state);
        let mut replaced = Vec::new();
        for (name, value) in lessons.variables.iter() {
            if own.variables.get(name).is_some_and(|it| !it.is(value)) {
                replaced.push(name_as_typed(name));
            }
        }
        if let (Some(own), Some(lessons)) = (&own.table, &lessons.table)
            && !own.is(lessons)
        {
            replaced.push("table".into());
        }
        if !replaced.is_empty() {
            self.receipt(&[format!("put back the lesson's {}", listed(&replaced))]);
        }
    }

    fn bookmark_in(&self, lesson: &Source) -> Option<Arc<Bookmark>> {
        self.bookmark.clone().filter(|it| it.is_in(lesson))
    }

    fn keep(&mut self, bookmark: Bookmark) {
        self.state.exercises.adopt(&bookmark.state.exercises);
        self.state.exercises.turn_to(bookmark.number());
        self.bookmark = Some(Arc::new(bookmark));
    }

    fn replay(
        &self,
        lesson: &Arc<Source>,
        number: usize,
        earlier: Option<&Bookmark>,
    ) -> Result<Bookmark> {
        let mut copy = self.understudy(lesson)?;
        let mut bookmark = match earlier {
            Some(earlier) => earlier.clone(),
            None => Bookmark {
                lesson: lesson.clone(),
                statements: self.parse(lesson)?.into(),
                end: 0,
                state: copy.state.clone(),
            },
        };
        while bookmark.number() < number {
            let Some(statement) = bookmark.rest().first() else {
                refuse!("{} has {}", lesson.name, counted(bookmark.number(), "exercise");
                    "if it has changed, write the notebook again");
            };
            copy.state = bookmark.state.clone();
            without_writing(|| copy.execute(statement))?;
            // Those of a script that it sources have no number in the notebook.
            if statement.exercise().is_none() {
                copy.state.exercises = bookmark.state.exercises.clone();
            }
            bookmark.state = copy.state.clone();
            bookmark.end += 1;
        }
        Ok(bookmark)
    }

    /// A silent session that has only the parameters, which `--set` may have given.
    fn understudy(&self, lesson: &Source) -> Result<Session> {
        if self.scripts_open >= MAX_SOURCE_DEPTH {
            refuse!("{} poses its exercises by its own name", lesson.name;
                "after of=, name the sheet that holds their blocks");
        }
        let mut copy = Session::new(self.sections, Arc::new(Silence));
        let path = Path::new(&lesson.name);
        copy.folder = path.parent().unwrap_or(path).to_owned();
        copy.context = self.context.clone();
        copy.clusters = self.clusters.clone();
        copy.scripts_open = self.scripts_open + 1;
        let parameters = &self.state.parameters;
        copy.state.parameters = parameters.clone();
        copy.state.variables = self.state.variables.clone();
        copy.state
            .variables
            .retain(|name| parameters.contains_key(name));
        Ok(copy)
    }

    /// Drops the student's variables that could hide a word of the lesson's, as `fit` would in
    /// `kind=fit`. The answers that it asks for stay.
    fn clear_the_way(&mut self, bookmark: &Bookmark) {
        let is_code = |it: &&Statement| it.exercise().is_none() && !it.is_prose();
        let code = || bookmark.rest().iter().filter(is_code);
        let exercises = bookmark.statements.iter().filter_map(Statement::exercise);
        let solutions = exercises.filter_map(|it| it.solution.as_ref());
        let answers = names_made_by(solutions.flat_map(|it| &it.statements));
        let made_later = names_made_by(code());
        let mut lost = Vec::new();
        for name in code().flat_map(|it| names_in(it.span.text())) {
            if !answers.contains(name)
                && !bookmark.state.variables.contains_key(name)
                && self.state.variables.remove(name)
                && !made_later.contains(name)
            {
                lost.push(name_as_typed(name));
            }
        }
        if !lost.is_empty() {
            let names = listed(&lost);
            self.receipt(&[format!("dropped your {names}: the lesson uses that word")]);
        }
    }
}

fn names_made_by<'a>(statements: impl Iterator<Item = &'a Statement>) -> BTreeSet<&'a str> {
    let all = statements.flat_map(Statement::with_nested);
    all.filter_map(name_made_by).collect()
}

impl State {
    /// Takes the lesson's tables, names, last model, random stream and settings. Names that the
    /// lesson does not have stay, and so do the exercises.
    pub fn put_back(&mut self, lesson: &State) {
        let own = std::mem::replace(self, lesson.clone());
        self.variables.fill_in_from(&own.variables);
        self.functions.fill_in_from(&own.functions);
        for (name, table) in own.loaded.tables() {
            if self.loaded.find(name).is_none() {
                self.loaded.add(name, table);
            }
        }
        self.exercises = own.exercises;
        self.checksums = own.checksums;
    }
}
