//! The prompt, through a real terminal.
#![cfg(unix)]

use crate::support::{Desk, isolated};
use rexpect::session::{PtySession, spawn_command};
use std::process::Command;

struct Terminal(PtySession);

impl Terminal {
    fn open(desk: &Desk, arguments: &[&str], has_colour: bool) -> Self {
        let mut command = isolated(Command::new("sh"), &desk.path(""));
        command
            .stdin(std::process::Stdio::inherit())
            .env("TERM", "xterm")
            .envs((!has_colour).then_some(("NO_COLOR", "1")));
        command
            .args([
                "-c",
                "stty cols 80 rows 40; exec \"$0\" \"$@\"",
                env!("CARGO_BIN_EXE_rgs"),
            ])
            .args(arguments);
        Self(spawn_command(command, Some(60_000)).unwrap())
    }

    /// All that came before the text.
    #[track_caller]
    fn expect(&mut self, text: &str) -> String {
        self.0.exp_string(text).unwrap()
    }

    fn press(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    /// Waits until the editor has the terminal, which it shows by turning bracketed paste on.
    #[track_caller]
    fn type_in(&mut self, keys: &str) {
        self.expect("\x1b[?2004h");
        self.press(keys);
    }
}

#[test]
fn it_greets_fits_survives_errors_and_remembers() {
    let desk = Desk::after("");
    let mut terminal = Terminal::open(&desk, &[], true);
    terminal.expect("load credit");
    terminal.type_in("load credit\r");
    terminal.expect("\x1b[34mload");
    terminal.type_in("Balance ~ Ratng\r");
    terminal.expect("did you mean Rating?");
    terminal.type_in("Balance ~ Rating +\r");
    terminal.type_in("Student\r");
    terminal.expect("\x1b[1mLeast squares: Balance ~ Rating + Student");
    terminal.type_in("600 + 54\r");
    terminal.type_in("\x04");
    terminal.0.exp_eof().unwrap();
    let mut again = Terminal::open(&desk, &[], false);
    again.type_in("\x1b[A\r");
    let shown = again.expect("654");
    assert!(!shown.contains("\x1b[1m") && !shown.contains("\x1b[35m"));
}

#[test]
fn tab_completes_commands_data_columns_options_fields_and_paths() {
    let desk = Desk::after("");
    desk.write("quarterly.csv", "a\n8765\n");
    let mut terminal = Terminal::open(&desk, &[], false);
    for (keys, expected) in [
        ("loa\t cre\t\r", "from credit"),
        ("fitted_model = ols Bal\t ~ eth\t, clus\tAge\r", ""),
        ("fitted_m\t\r", "clustered by Age"),
        ("fitted_model.df_r\t\r", "397"),
        ("ols Balance ~ Age, se=ha\t\r", "(HAC)"),
        ("load \"quar\t\"\r", "from quarterly.csv"),
    ] {
        terminal.type_in(keys);
        terminal.expect(expected);
    }
}

#[test]
fn several_pasted_lines_all_run() {
    let desk = Desk::after("");
    let mut terminal = Terminal::open(&desk, &[], false);
    terminal.type_in("\x1b[200~a = 0\rfor k in [1, 2] {\r  a = a + 100 * k\r}\ra + 21\x1b[201~\r");
    terminal.expect("321");
    terminal.type_in("b = 400\rb + 56\r");
    terminal.expect("456");
}

#[test]
fn control_c_cancels_a_line_or_a_statement_and_keeps_the_session() {
    let desk = Desk::after("");
    let mut terminal = Terminal::open(&desk, &["-i", "-e", "a = 700"], false);
    terminal.type_in("a = (1 +\r");
    terminal.type_in("2\x03");
    terminal.type_in("for k in seq(1, 1e4) { a = 0; for j in seq(1, 1e5) { a = j } }\r");
    terminal.expect("looping [");
    terminal.press("\x03");
    terminal.expect("interrupted");
    terminal.type_in("a + 77\r");
    terminal.expect("777");
}

#[test]
fn stepping_shows_prose_and_waits() {
    let desk = Desk::after("");
    desk.write(
        "s.rgs",
        "a = 5\n#' Is {a} *enough*?\na * 111\n#' Never reached.\n",
    );
    let mut terminal = Terminal::open(&desk, &["--step", "s.rgs"], false);
    terminal.type_in("\r");
    terminal.type_in("\r");
    terminal.expect("Is 5 enough?");
    terminal.type_in("\r");
    terminal.expect("555");
    terminal.type_in("q\r");
    assert!(!terminal.0.exp_eof().unwrap().contains("Never"));
}
