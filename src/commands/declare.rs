//! How a command is declared.

use crate::expr::signature::{Param, signature};
use crate::session::{Check, Command, Effect, Run};

pub const fn command(
    name: &'static str,
    summary: &'static str,
    example: &'static str,
    params: &'static [Param],
    run: Run,
) -> Command {
    Command {
        signature: signature(name, summary, example, params),
        effect: Effect::Show,
        run,
        check: |_, _| Ok(()),
        is_lone_call: false,
        names_its_table: false,
        runs_a_script: false,
        fits_bare_formulas: false,
        yields_its_name: false,
        scans: false,
    }
}

/// A command whose table becomes the current one.
pub const fn verb(
    name: &'static str,
    summary: &'static str,
    example: &'static str,
    params: &'static [Param],
    run: Run,
) -> Command {
    Command {
        effect: Effect::Use,
        ..command(name, summary, example, params, run)
    }
}

/// A command that is left out of the history.
pub const fn aside(command: Command) -> Command {
    Command {
        effect: Effect::Aside,
        ..command
    }
}

/// A command that its name alone calls, even inside an expression.
pub const fn lone_call(command: Command) -> Command {
    Command {
        is_lone_call: true,
        ..command
    }
}

/// A command that also takes a scanned table.
pub const fn scanning(command: Command) -> Command {
    Command {
        scans: true,
        ..command
    }
}

/// A command with more to tell `rgs --check` than its parameters do.
pub const fn checked(check: Check, command: Command) -> Command {
    Command { check, ..command }
}
