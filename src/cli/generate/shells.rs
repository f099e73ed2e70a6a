//! Completions, which clap writes from a copy of the command line that suits its generators.

use crate::cli::arguments::Arguments;
use crate::lessons::LESSONS;
use clap::builder::Resettable;
use clap::{Arg, Command, CommandFactory, Id};
use clap_complete::Shell;

pub fn completions(shell: Shell) -> String {
    let mut bytes = Vec::new();
    let mut command = completable(&Arguments::command());
    clap_complete::generate(shell, &mut command, "rgs", &mut bytes);
    let script = String::from_utf8_lossy(&bytes).into_owned();
    match shell {
        Shell::Bash => script + include_str!("templates/files.bash"),
        Shell::Zsh => for_zsh(&script),
        Shell::Fish => for_fish(&script, &command),
        _ => script,
    }
}

/// The first word may as well be a script, after which the options go on.
fn for_zsh(script: &str) -> String {
    script
        .replace(r#"":: :_rgs_commands""#, r#"":: :{_rgs_commands; _files}""#)
        .replacen("case $line[1] in", "case $line[1] in\n(*.*) _rgs ;;", 1)
}

/// Offers files beside the subcommands. clap's own condition for the first options fails after a
/// script's name, and where a value is due.
fn for_fish(script: &str, command: &Command) -> String {
    let names: Vec<&str> = command.get_subcommands().map(Command::get_name).collect();
    let outside = format!(r#""not __fish_seen_subcommand_from {}""#, names.join(" "));
    let first = r#""__fish_rgs_needs_command""#;
    script
        .replace(&format!("{first} -f -a"), &format!("{first} -a"))
        .replace(&format!("{first} -s"), &format!("{outside} -s"))
        .replace(&format!("{first} -l"), &format!("{outside} -l"))
}

/// Without the hidden subcommands, which the generators would offer, and without the script, which
/// zsh's would take a subcommand for.
fn completable(original: &Command) -> Command {
    let visible = original.get_subcommands().filter(|it| !it.is_hide_set());
    let subcommands = visible.map(|subcommand| match subcommand.get_name() {
        "lesson" => with_lessons(subcommand),
        _ => subcommand.clone(),
    });
    Command::new("rgs")
        .version(env!("CARGO_PKG_VERSION"))
        .disable_help_subcommand(true)
        .args(options(original))
        .subcommands(subcommands)
}

/// As subcommands, since most generators offer no values by position.
fn with_lessons(original: &Command) -> Command {
    let lessons = LESSONS.iter().map(|lesson| {
        Command::new(lesson.name)
            .about(lesson.title())
            .args(options(original))
    });
    Command::new("lesson")
        .about(original.get_about().cloned().unwrap_or_default())
        .args(options(original))
        .subcommands(lessons)
}

/// Without their ties to the arguments that are left out.
fn options(command: &Command) -> impl Iterator<Item = Arg> {
    let options = command.get_arguments().filter(|it| !it.is_positional());
    options.map(|option| {
        let untied = option.clone().conflicts_with(Resettable::<Id>::Reset);
        untied.requires(Resettable::<Id>::Reset)
    })
}
