//! Runs a hand-in past its errors. Each answer is judged as it comes, so that the mark stands if the
//! process is then stopped, and again at the end.

use super::hand_in::{self, Entry, Part};
use super::key::{self, Question};
use super::protocol::{Brief, Event};
use super::rubric::{Rubric, TableOf};
use super::worksheet::{Fixture, fixture};
use super::{loan, names};
use crate::context::Context;
use crate::error::{Cause, Error, ErrorKind};
use crate::numeric::random::Random;
use crate::session::{Session, State, Verdict};
use crate::syntax::Statement;
use crate::table::confinement::Untrusted;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// A message can quote the hand-in's own text, which has any length.
const LONGEST_MESSAGE: usize = 300;

pub struct Attempt<'a> {
    brief: &'a Brief,
    questions: &'a [Question],
    report: fn(&Event),
    session: Session,
    standings: Vec<Standing>,
    /// While a notebook is at an exercise: what its `resume` puts back.
    before_answer: Option<State>,
    /// The exercises whose answers `resume` has replaced, and which keep the verdict from before.
    settled: BTreeSet<usize>,
    /// The latest cell whose remaining statements did not run in Jupyter.
    ended_cell: Option<usize>,
}

/// In the order of the last judging. The time may run out during it, so the answers that can only
/// gain come first, and those that may never end come last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Wrong,
    Right,
    /// Its function took more than its share of the time, and waits for what is left at the end.
    Slow,
}

impl<'a> Attempt<'a> {
    pub fn new(brief: &'a Brief, questions: &'a [Question], report: fn(&Event)) -> Self {
        let mut session = key::silent_session(&brief.folder);
        let seed = questions[0].session.state.seed;
        session.state.seed = seed;
        session.state.random = Random::new(seed);
        Self {
            brief,
            questions,
            report,
            session,
            standings: vec![Standing::Wrong; questions.len()],
            before_answer: None,
            settled: BTreeSet::new(),
            ended_cell: None,
        }
    }

    pub fn run(mut self, parts: &[Part]) {
        let entries: Vec<Entry> = parts.iter().flat_map(hand_in::entries).collect();
        let in_hand = loan::exercises_in_hand(&entries, &self.brief.rubrics);
        for (entry, exercise) in entries.iter().zip(in_hand) {
            match &entry.statement {
                Ok(_) if entry.cell.is_some() && entry.cell == self.ended_cell => {}
                Ok(statement) => match fixture(statement, &self.session) {
                    None => self.step(entry, statement, exercise),
                    Some(Fixture::Start(number)) => self.start_answer(number),
                    Some(Fixture::Resume) => self.resume(),
                    Some(Fixture::Other) => {}
                },
                Err(error) => self.report_error(entry.place(), error),
            }
        }
        let mut order: Vec<usize> = (0..self.questions.len()).collect();
        order.retain(|exercise| !self.settled.contains(exercise));
        order.sort_by_key(|&exercise| self.standings[exercise]);
        for exercise in order {
            self.judge(exercise, &Context::default());
        }
    }

    /// The notebook's own cells have just made what the lesson has here, so the key lends nothing
    /// but the names to keep.
    fn start_answer(&mut self, number: usize) {
        let question = self.questions.iter().find(|it| it.posed.number == number);
        let (Some(question), None) = (question, &self.before_answer) else {
            return;
        };
        let mut state = self.session.state.clone();
        let lessons = names::held_by(&question.session.state);
        state.variables.retain(|name| lessons.contains(name));
        state.functions.retain(|name| lessons.contains(name));
        self.before_answer = Some(state);
    }

    fn resume(&mut self) {
        let Some(lesson) = self.before_answer.take() else {
            return;
        };
        let replaced = names::held_by(&lesson);
        for (exercise, rubric) in self.brief.rubrics.iter().enumerate() {
            if !rubric.answers.is_disjoint(&replaced) && self.settled.insert(exercise) {
                self.judge(exercise, &Context::default());
            }
        }
        self.session.state.put_back(&lesson);
    }

    fn step(&mut self, entry: &Entry, statement: &Statement, in_hand: usize) {
        (self.report)(&Event::At(format!("on {}", entry.place())));
        let before = self.session.state.clone();
        let untrusted = Untrusted::begin();
        let rubric = &self.brief.rubrics[in_hand];
        let question = &self.questions[in_hand];
        let outcome = loan::execute(&mut self.session, statement, question, rubric);
        drop(untrusted);
        let Err(error) = outcome else {
            return self.judge_what_changed(statement, &before);
        };
        if error.cause != Some(Cause::Confinement) {
            self.ended_cell = entry.cell;
        }
        if error.kind != ErrorKind::Quit {
            self.report_error(entry.place(), &error);
        }
    }

    fn judge_what_changed(&mut self, statement: &Statement, before: &State) {
        // `source` and `default` make names too.
        let new = &names::held_by(&self.session.state) - &names::held_by(before);
        let made = &names::made_by([statement]) | &new;
        for (exercise, rubric) in self.brief.rubrics.iter().enumerate() {
            let after = &self.session.state;
            let is_changed =
                !rubric.answers.is_disjoint(&made) || changes_unnamed_answer(rubric, before, after);
            if !rubric.calls_into(after) {
                if is_changed {
                    self.judge(exercise, &Context::default());
                }
                continue;
            }
            // A function may have lacked a name that is set only now.
            let may_now_work = !made.is_empty() && self.standings[exercise] == Standing::Wrong;
            if is_changed || may_now_work {
                let share = self.brief.limits.time / (2 * self.questions.len() as u32);
                with_deadline(share, |context| self.judge(exercise, context));
            }
        }
    }

    fn judge(&mut self, exercise: usize, context: &Context) {
        let rubric = &self.brief.rubrics[exercise];
        if rubric.is_transient && self.standings[exercise] == Standing::Right {
            return;
        }
        let place = format!("while exercise {} was judged", exercise + 1);
        (self.report)(&Event::At(place));
        let verdict = rubric.judge(&self.questions[exercise], &self.session.state, context);
        let (standing, fault) = match verdict {
            Ok(Verdict::Right) => (Standing::Right, None),
            Ok(Verdict::Wrong { reason, cause }) => {
                let cause = cause.map_or(String::new(), |cause| format!(" ({cause})"));
                (Standing::Wrong, Some(shortened(&(reason + &cause))))
            }
            Err(error) if error.kind == ErrorKind::Interrupted => {
                (Standing::Slow, Some("The answer takes too long.".into()))
            }
            Err(error) => (Standing::Wrong, Some(shortened(&error.message))),
        };
        self.standings[exercise] = standing;
        (self.report)(&Event::Verdict { exercise, fault });
    }

    fn report_error(&self, place: String, error: &Error) {
        let message = shortened(&hand_in::with_hint(error));
        (self.report)(&Event::Error { place, message });
    }
}

fn changes_unnamed_answer(rubric: &Rubric, before: &State, after: &State) -> bool {
    let [old, new] = [before, after].map(|state| rubric.columns.candidates(state));
    let has_same_tables = new.iter().all(|table| old.iter().any(|it| it.is(table)));
    let model = |state: &State| state.last_model.as_ref().map(Arc::as_ptr);
    (rubric.table == TableOf::HandIn && !has_same_tables)
        || (rubric.takes_last_model && model(before) != model(after))
}

/// Interrupts `work` once it has had this much time.
fn with_deadline(time: Duration, work: impl FnOnce(&Context)) {
    let context = Context::default();
    let watched = context.clone();
    let (_until_done, done) = channel::<()>();
    std::thread::spawn(move || {
        if done.recv_timeout(time) == Err(RecvTimeoutError::Timeout) {
            watched.interrupt();
        }
    });
    work(&context);
}

fn shortened(message: &str) -> String {
    match message.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => format!("{}…", &message[..end]),
        None => message.to_owned(),
    }
}
