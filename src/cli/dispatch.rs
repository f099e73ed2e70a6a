//! Does what the arguments ask for: scripts, a lesson, a report or the prompt.

use super::arguments::{Arguments, KernelAction, Subcommand};
use super::console::Console;
use super::runner::{Pace, Runner};
use super::{kernel, lesson_notebook, mark, player, repl, report, spark};
use crate::commands::SECTIONS;
use crate::error::{ErrorKind, Result, Source};
use crate::lessons::{self, LESSONS};
use crate::report::{Cell, Grid, Report};
use crate::session::{Session, read_piped_script, read_script};
use crate::words::counted;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub fn run(arguments: &Arguments, console: &Arc<Console>) -> Result<()> {
    match &arguments.subcommand {
        Some(Subcommand::Report(arguments)) => report::write(arguments, console),
        Some(Subcommand::Lesson(options)) => match &options.name {
            None => list_lessons(console),
            Some(name) if options.notebook => {
                lesson_notebook::write(&lesson_or_sheet(name)?, options, console)
            }
            Some(name) => run_session(arguments, Some(lesson_or_sheet(name)?), console),
        },
        Some(Subcommand::Mark(arguments)) => mark::mark(arguments, console),
        Some(Subcommand::Kernel(action)) => match action {
            KernelAction::Install { prefix } => kernel::install(prefix.as_deref(), console),
            KernelAction::Run { connection_file } => kernel::serve(connection_file, console),
        },
        Some(Subcommand::MarkOne) => mark::work(),
        Some(Subcommand::SparkTask) => spark::work(),
        None => run_session(arguments, None, console),
    }
}

fn lesson_or_sheet(name: &str) -> Result<Arc<Source>> {
    let path = Path::new(name);
    if lessons::means_a_file(name, path) && (path.exists() || lessons::find(name).is_err()) {
        read_script(path)
    } else {
        lessons::find(name)
    }
}

fn list_lessons(console: &Console) -> Result<()> {
    let rows = LESSONS
        .iter()
        .map(|lesson| vec![Cell::text(lesson.name), Cell::text(lesson.title())]);
    let report = Report::default()
        .grid(Grid::new(["lesson", "about"], rows))
        .text("`rgs lesson NAME` steps through one, and `rgs report NAME` makes a page of it.");
    console.narrate(|screen| screen.render(&report))
}

fn run_session(
    arguments: &Arguments,
    lesson: Option<Arc<Source>>,
    console: &Arc<Console>,
) -> Result<()> {
    let has_script = arguments.has_script();
    let has_typist = match lesson {
        Some(_) => player::has_reader(),
        None => std::io::stdin().is_terminal(),
    };
    // A lesson ends at the prompt too, with all that it made.
    let wants_prompt = arguments.interactive || (!has_script && has_typist);
    let mut session = Session::new(&SECTIONS, console.clone());
    session.clusters = Some(Arc::new(spark::Spark));
    let mut runner = Runner::new(session, console.clone(), wants_prompt);

    let outcome = match &lesson {
        Some(lesson) => {
            let path = Path::new(&lesson.name);
            runner.session.folder = path.parent().unwrap_or(path).to_owned();
            player::play(&mut runner, lesson)
        }
        None => run_scripts(arguments, &mut runner, wants_prompt),
    };
    if !wants_prompt {
        return outcome;
    }
    match outcome {
        Err(error) if error.kind == ErrorKind::Quit => return Err(error),
        Err(error) => console.error(&error),
        Ok(()) if let Some(lesson) = &lesson => take_leave(lesson, &runner)?,
        Ok(()) => {}
    }

    // At the prompt, paths start from the working folder and not the script's.
    runner.session.folder = PathBuf::new();
    let is_fresh = !has_script && lesson.is_none();
    repl::run(&mut runner, is_fresh)
}

fn take_leave(lesson: &Source, runner: &Runner) -> Result<()> {
    let sheet = &runner.session.state.exercises;
    let mut text = String::from("That is the end of the lesson");
    if !sheet.all().is_empty() {
        let exercises = counted(sheet.all().len(), "exercise");
        text += &format!(", with {} of {exercises} right", sheet.right());
    }
    text += ". What it made is here to work with (`ls`), and Ctrl-D leaves.";
    if let Some(following) = lessons::after(lesson) {
        text += &format!(" The course goes on with `rgs lesson {}`.", following.name);
    }
    let report = Report::default().text(text);
    runner
        .console
        .narrate(|screen| format!("\n{}", screen.render(&report)))
}

fn run_scripts(arguments: &Arguments, runner: &mut Runner, wants_prompt: bool) -> Result<()> {
    let pace = if arguments.echo {
        Pace::Echo
    } else {
        Pace::Quiet
    };
    arguments.preamble.run(runner)?;
    let mut scripts = Vec::new();
    for text in &arguments.texts {
        scripts.push(Source::new("-e", text));
    }
    if let Some(path) = &arguments.file {
        scripts.push(read_script(path)?);
        runner.session.folder = path.parent().unwrap_or(path).to_owned();
    }
    if !arguments.has_script() && !wants_prompt {
        scripts.push(read_piped_script()?);
    }
    if !wants_prompt {
        arguments.preamble.check_used(&scripts, &runner.console)?;
    }
    for script in &scripts {
        if arguments.step {
            player::play(runner, script)?;
        } else {
            runner.run(script, pace)?;
        }
    }
    Ok(())
}
