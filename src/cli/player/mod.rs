//! Plays a lesson or a script a page at a time, with the prompt at every pause.

mod pages;
mod steps;
mod work;

use super::console::Console;
use super::repl::Prompt;
use super::runner::{Pace, Runner};
use crate::error::{Error, ErrorKind, Result, Source};
use crate::syntax::Statement;
use std::collections::VecDeque;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use steps::Step;
use work::Work;

/// Moves up over the prompt and the empty line above it, and clears from there.
const ERASE_PAUSE: &str = "\x1b[2A\r\x1b[J";
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Whether there is someone to read the pages and to turn them.
pub fn has_reader() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

/// Without a reader the script runs through.
pub fn play(runner: &mut Runner, source: &Arc<Source>) -> Result<()> {
    runner.console.show_prose(true);
    let outcome = if has_reader() {
        runner.console.expect_prompt();
        Player::start(runner, source).and_then(Player::play)
    } else {
        runner.run(source, Pace::Echo)
    };
    runner.console.show_prose(false);
    outcome
}

enum Request {
    /// Enter.
    More,
    Next,
    Back,
    Quit,
    Run(Arc<Source>),
}

struct Player<'a> {
    /// Its session is the student's.
    runner: &'a mut Runner,
    console: Arc<Console>,
    prompt: Prompt,
    name: String,
    statements: Vec<Statement>,
    /// Those that have run.
    steps: Vec<Step>,
    step: usize,
    page: usize,
    work: Work,
    /// The pages still to come of a result that the student asked for.
    unread: VecDeque<String>,
    /// Whether Enter has just failed to get past an exercise.
    is_held_up: bool,
}

impl<'a> Player<'a> {
    fn start(runner: &'a mut Runner, source: &Arc<Source>) -> Result<Self> {
        let statements = runner.session.parse(source)?;
        let stem = Path::new(&source.name).file_stem().unwrap_or_default();
        Ok(Self {
            prompt: Prompt::new(runner.console.screen().colour)?,
            console: runner.console.clone(),
            name: stem.to_string_lossy().into_owned(),
            steps: vec![steps::run(runner, &statements, 0)?],
            statements,
            runner,
            step: 0,
            page: 0,
            work: Work::default(),
            unread: VecDeque::new(),
            is_held_up: false,
        })
    }

    fn play(mut self) -> Result<()> {
        self.enter(0);
        self.show_page()?;
        loop {
            match self.pause()? {
                Request::Run(entry) => self.run_entry(&entry)?,
                Request::More if let Some(page) = self.unread.pop_front() => self.write(&page)?,
                Request::Next | Request::Quit if !self.unread.is_empty() => self.unread.clear(),
                Request::Quit => return Err(quit()),
                Request::Back => self.go_back()?,
                Request::More if self.has_more_pages() => {
                    self.page += 1;
                    self.show_page()?;
                }
                _ if let Some(error) = &self.present().failure => return Err(error.clone()),
                Request::More if !self.may_pass()? => self.is_held_up = true,
                Request::More | Request::Next if self.is_last_step() => break,
                Request::More | Request::Next => self.go_on()?,
            }
        }
        self.keep_work();
        self.runner.session = self.work.added_to(&self.steps[self.step].session);
        Ok(())
    }

    fn present(&self) -> &Step {
        &self.steps[self.step]
    }

    /// The statements up to the end of the present step.
    fn past(&self) -> &[Statement] {
        &self.statements[..self.present().end]
    }

    fn has_more_pages(&self) -> bool {
        self.page + 1 < self.present().pages.len()
    }

    fn is_last_step(&self) -> bool {
        self.present().end == self.statements.len()
    }

    fn is_at_exercise(&self) -> bool {
        self.past().last().and_then(Statement::exercise).is_some()
    }

    fn waits_for_answer(&self) -> bool {
        let present = self.runner.session.state.exercises.present();
        self.is_at_exercise() && present.is_ok_and(|posed| !posed.progress.is_right)
    }

    /// An answer that is waited for is judged now, as by `done`.
    fn may_pass(&mut self) -> Result<bool> {
        if self.waits_for_answer() {
            self.run_entry(&Source::new("Enter", "done()"))?;
        }
        Ok(!self.waits_for_answer())
    }

    fn write(&self, text: &str) -> Result<()> {
        self.console.write_page(text)
    }

    /// A step that failed ends the script, once all that it showed has been read.
    fn show_page(&self) -> Result<()> {
        self.write(&self.present().pages[self.page])?;
        match &self.present().failure {
            Some(error) if !self.has_more_pages() => Err(error.clone()),
            _ => Ok(()),
        }
    }

    fn keep_work(&mut self) {
        let script = &self.steps[self.step].session;
        self.work.keep(&self.runner.session, script);
    }

    /// Gives the student the session of this step, at its first page.
    fn enter(&mut self, step: usize) {
        self.step = step;
        self.page = 0;
        self.runner.session = self.work.added_to(&self.present().session);
        // As at the prompt, paths start from the working folder.
        self.runner.session.folder = PathBuf::new();
    }

    fn go_on(&mut self) -> Result<()> {
        self.keep_work();
        if self.step + 1 == self.steps.len() {
            let script = self.present().session.clone();
            let student = std::mem::replace(&mut self.runner.session, script);
            let start = self.present().end;
            match steps::run(self.runner, &self.statements, start) {
                Ok(step) => self.steps.push(step),
                Err(interruption) => {
                    self.runner.session = student;
                    self.console.error(&interruption);
                    return Ok(());
                }
            }
        }
        self.enter(self.step + 1);
        self.show_page()
    }

    fn go_back(&mut self) -> Result<()> {
        self.unread.clear();
        if self.page > 0 {
            self.page -= 1;
        } else {
            self.keep_work();
            let was_first = self.step == 0;
            self.enter(self.step.saturating_sub(1));
            if !was_first {
                self.page = self.present().pages.len() - 1;
            }
        }
        if self.console.can_erase() {
            self.write(CLEAR_SCREEN)?;
        }
        self.write(&self.last_screenful())
    }

    /// The present page, below as many of those before it as there is room for.
    fn last_screenful(&self) -> String {
        let screen = self.console.screen();
        let earlier_steps = self.steps[..self.step].iter().flat_map(|step| &step.pages);
        let earlier = earlier_steps.chain(&self.present().pages[..self.page]);
        let mut text = self.present().pages[self.page].clone();
        for page in earlier.rev() {
            if pages::rows(page, &screen) + pages::rows(&text, &screen) > pages::room(&screen) {
                break;
            }
            text.insert_str(0, page);
        }
        text
    }

    /// An error is shown with the results, and ends nothing.
    fn run_entry(&mut self, entry: &Arc<Source>) -> Result<()> {
        self.runner.start_afresh();
        let (has_quit, pieces) = self.console.holding(|| {
            let error = self.runner.run(entry, Pace::Quiet).err();
            if let Some(error) = &error {
                self.console.error(error);
            }
            error.is_some_and(|error| error.kind == ErrorKind::Quit)
        });
        if has_quit {
            self.write(&pieces.concat())?;
            return Err(quit());
        }
        self.unread = pages::paginate(&pieces, &self.console.screen()).into();
        let first = self.unread.pop_front();
        self.write(&first.unwrap_or_default())
    }

    fn pause(&mut self) -> Result<Request> {
        self.write("\n")?;
        let status = format!("[{}]  {}", self.keys(), self.place());
        self.is_held_up = false;
        let session = &self.runner.session;
        let Some(entry) = self.prompt.read_entry(session, &self.console, &status)? else {
            return Err(quit());
        };
        // A value of the same name hides a short form, and a sourced sheet has its own use for `next`.
        let is_free = |word: &str| !session.has_own(word);
        let request = match entry.text.trim() {
            "" => Request::More,
            "next" | "next()" if !session.state.exercises.has_later() => Request::Next,
            "back" => Request::Back,
            "b" if is_free("b") => Request::Back,
            "q" if is_free("q") => Request::Quit,
            _ => return Ok(Request::Run(entry)),
        };
        if self.console.can_erase() {
            self.write(ERASE_PAUSE)?;
        }
        Ok(request)
    }

    fn keys(&self) -> &'static str {
        if !self.unread.is_empty() {
            "Enter for more, next skips it"
        } else if self.has_more_pages() {
            "Enter for more, back, quit"
        } else if self.is_held_up {
            "try again, or type next to skip"
        } else if self.waits_for_answer() {
            "answer, then Enter; next, back"
        } else if self.is_last_step() {
            "Enter ends, back"
        } else {
            "Enter goes on, back, quit"
        }
    }

    fn place(&self) -> String {
        let percent = 100 * self.past().len() / self.statements.len().max(1);
        let place = format!("{} {percent}%", self.name);
        let exercises =
            |within: &[Statement]| within.iter().filter_map(Statement::exercise).count();
        if self.is_at_exercise() {
            let (number, all) = (exercises(self.past()), exercises(&self.statements));
            return format!("{place} · exercise {number} of {all}");
        }
        match steps::heading(self.past()) {
            Some(heading) => format!("{place} · {heading}"),
            None => place,
        }
    }
}

fn quit() -> Error {
    Error::new("stopped").of_kind(ErrorKind::Quit)
}
