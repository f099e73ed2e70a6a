//! The prompt, through a real terminal.
#![cfg(unix)]

use crate::support::{Desk, assert_mentions, assert_omits, isolated};
use rexpect::session::{PtySession, spawn_command};
use std::io::Write;
use std::net::TcpListener;
use std::process::{Command, Stdio};

/// Long enough for a busy machine; only a failing test waits for it.
const TIMEOUT_MILLISECONDS: u64 = 60_000;

const CONTROL_C: &str = "\x03";
const CONTROL_D: &str = "\x04";
const UP_ARROW: &str = "\x1b[A";
const BRACKETED_PASTE_ON: &str = "\x1b[?2004h";
const PASTE_START: &str = "\x1b[200~";
const PASTE_END: &str = "\x1b[201~";
const BOLD: &str = "\x1b[1m";
const BLUE: &str = "\x1b[34m";
const MAGENTA: &str = "\x1b[35m";

#[derive(PartialEq)]
enum Colour {
    On,
    Off,
}

struct Terminal(PtySession);

impl Terminal {
    fn open(desk: &Desk, arguments: &[&str], colour: Colour) -> Self {
        Self::start(
            isolated(Command::new("sh"), desk.folder()),
            arguments,
            colour,
        )
    }

    fn start(mut command: Command, arguments: &[&str], colour: Colour) -> Self {
        command.stdin(Stdio::inherit()).env("TERM", "xterm");
        if colour == Colour::Off {
            command.env("NO_COLOR", "1");
        }
        let resize_and_run = r#"stty cols 80 rows 24; exec "$0" "$@""#;
        command.args(["-c", resize_and_run, env!("CARGO_BIN_EXE_rgs")]);
        command.args(arguments);
        Self(spawn_command(command, Some(TIMEOUT_MILLISECONDS)).unwrap())
    }

    /// All that came before the process ended.
    #[track_caller]
    fn expect_exit(&mut self) -> String {
        self.0.exp_eof().unwrap()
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
        self.expect(BRACKETED_PASTE_ON);
        self.press(keys);
    }
}

#[test]
fn it_greets_fits_survives_errors_and_remembers() {
    let desk = Desk::after("");
    let mut terminal = Terminal::open(&desk, &[], Colour::On);
    terminal.expect("load credit");
    terminal.type_in("load credit\r");
    terminal.expect(&format!("{BLUE}load"));
    terminal.type_in("Balance ~ Ratng\r");
    terminal.expect("did you mean Rating?");
    terminal.type_in("Balance ~ Rating +\r");
    terminal.type_in("Student\r");
    terminal.expect(&format!("{BOLD}Least squares: Balance ~ Rating + Student"));
    terminal.type_in("600 + 54\r");
    terminal.type_in(CONTROL_D);
    terminal.expect_exit();
    let mut again = Terminal::open(&desk, &[], Colour::Off);
    again.type_in(&format!("{UP_ARROW}\r"));
    let shown = again.expect("654");
    assert_omits(&shown, &[BOLD, MAGENTA]);
}

#[test]
fn tab_completes_commands_data_columns_options_fields_and_paths() {
    let desk = Desk::after("");
    desk.write("quarterly.csv", "a\n8765\n");
    let mut terminal = Terminal::open(&desk, &[], Colour::Off);
    for (keys, expected) in [
        ("loa\t cre\t\r", "from credit"),
        ("fitted_model = ols Bal\t ~ eth\t, clus\tAge\r", ""),
        ("fitted_m\t\r", "clustered by Age"),
        ("fitted_model.df_r\t\r", "397"),
        ("ols Balance ~ Age, se=ha\t\r", "(HAC)"),
        ("load \"quar\t\"\r", "from quarterly.csv"),
        ("nrow(cred\t) + 1000\r", "1400"),
        ("max(credit.Bala\t)\r", "1999"),
    ] {
        terminal.type_in(keys);
        terminal.expect(expected);
    }
}

#[test]
fn several_pasted_lines_all_run() {
    let desk = Desk::after("");
    let mut terminal = Terminal::open(&desk, &[], Colour::Off);
    let lines = "a = 0\rfor k in [1, 2] {\r  a = a + 100 * k\r}\ra + 21";
    terminal.type_in(&format!("{PASTE_START}{lines}{PASTE_END}\r"));
    terminal.expect("321");
    terminal.type_in("b = 400\rb + 56\r");
    terminal.expect("456");
}

#[test]
fn control_c_cancels_a_line_or_a_statement_and_keeps_the_session() {
    let desk = Desk::after("");
    let mut terminal = Terminal::open(&desk, &["-i", "-e", "a = 700"], Colour::Off);
    terminal.type_in("a = (1 +\r");
    terminal.type_in(&format!("2{CONTROL_C}"));
    terminal.type_in("for k in seq(1, 1e4) { a = 0; for j in seq(1, 1e5) { a = j } }\r");
    terminal.expect("looping [");
    terminal.press(CONTROL_C);
    terminal.expect("interrupted");
    terminal.type_in("a + 77\r");
    terminal.expect("777");
}

/// `--step` on a script, without colours.
fn stepping(desk: &Desk, script: &str) -> Terminal {
    desk.write("s.rgs", script);
    Terminal::open(desk, &["--step", "s.rgs"], Colour::Off)
}

#[test]
fn stepping_shows_prose_and_runs_nothing_before_it_is_asked_for() {
    let desk = Desk::after("");
    let script = "a = 5\n#' ## Size\n#' Is {a} *enough*?\na * 111\n\
                  if a > 1 {\n#' It is {a + 1} less one.\n}\nhistory \"never.rgs\"";
    let mut terminal = stepping(&desk, script);
    terminal.expect("Is 5 enough?");
    terminal.expect("s 50%");
    terminal.expect("Size");
    terminal.press("\r");
    terminal.expect("555");
    assert_omits(&terminal.expect("It is 6 less one."), &["#'", "if a"]);
    terminal.type_in("q\r");
    terminal.expect_exit();
    assert!(!desk.path("never.rgs").exists());
}

#[test]
fn a_pause_runs_what_is_typed_and_cannot_break_the_script() {
    let desk = Desk::after("");
    let script = "amount = 100\n#' First.\namount = amount + 11\n#' Now {amount}.";
    let mut terminal = stepping(&desk, script);
    for (keys, expected) in [
        ("amont\r", "did you mean amount?"),
        ("mine = amou\t + 600; amount = \"lost\"; mine\r", "700"),
        ("\r", "Now 111."),
        ("mine + amount\r", "811"),
        ("back\r", "First."),
        ("mine + amount\r", "800"),
        ("\r", "Now 111."),
    ] {
        terminal.type_in(keys);
        terminal.expect(expected);
    }
    terminal.type_in("\r");
    terminal.expect_exit();
}

#[test]
fn long_results_are_paged_whoever_asked_for_them() {
    let desk = Desk::after("");
    let mut terminal = stepping(&desk, "for k in seq(1001, 1030) { k }");
    let first = terminal.expect("Enter for more");
    assert_mentions(&first, &["1001", "1020"]);
    assert_omits(&first, &["1022"]);
    terminal.press("\r");
    assert_mentions(&terminal.expect("Enter ends"), &["1022", "1030"]);
    terminal.press("for k in seq(1, 30) { 2000 + k }\r");
    terminal.expect("2020");
    assert_omits(&terminal.expect("Enter for more"), &["2023"]);
    terminal.press("\r");
    terminal.expect("2030");
}

#[test]
fn an_exercise_waits_for_its_answer_or_for_next() {
    let desk = Desk::after("");
    let script = r#"
        exercise "A dozen as n?" { hint "Eggs."; solution { n = 6 + 6 }; assert n == 12, "too few" }
        exercise "A score as k?" { assert k == 20 }
        exercise "A gross as g?" { hint "Square it."; assert g == 144 }"#;
    let mut terminal = stepping(&desk, script);
    assert_omits(&terminal.expect("A dozen"), &["6 + 6", "assert", "Eggs"]);
    terminal.expect("Type your answer");
    terminal.type_in("\r");
    terminal.expect("type next to skip");
    terminal.press("hint\r");
    assert_omits(&terminal.expect("Eggs."), &["A score"]);
    for (keys, expected) in [
        ("n = 10; done\r", "too few"),
        ("solution\r", "6 + 6"),
        ("n = 12; done\r", "Exercise 1: right"),
        ("\r", "A score"),
        ("next\r", "A gross"),
        ("hint\r", "Square it."),
        ("back\r", "A score"),
        ("k = n + 8; k\r", "20"),
        ("\r", "A gross"),
    ] {
        terminal.type_in(keys);
        terminal.expect(expected);
    }
}

#[test]
fn an_error_in_the_script_ends_the_stepping() {
    let desk = Desk::after("");
    let mut terminal = stepping(&desk, "#' Ready?\nprint 1, lacking\n#' Never reached.");
    terminal.type_in("\r");
    let shown = terminal.expect_exit();
    assert_mentions(&shown, &["there is no variable lacking"]);
    assert_omits(&shown, &["Never"]);
}

#[test]
fn a_function_is_typed_over_several_lines_and_then_completes() {
    let desk = Desk::after("");
    let mut terminal = Terminal::open(&desk, &[], Colour::On);
    for line in [
        "function tripled(v, extra=0) {",
        "w = 3 * v",
        "w + extra",
        "}",
    ] {
        terminal.type_in(&format!("{line}\r"));
    }
    terminal.type_in("tripl\t(200, ext\t54)\r");
    terminal.expect(&format!("{BLUE}tripled"));
    terminal.expect("654");
}

#[test]
fn control_c_ends_a_stalled_download_and_the_prompt_goes_on() {
    let desk = Desk::after("");
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut shell = isolated(Command::new("sh"), desk.folder());
    shell.env_remove("RGS_OFFLINE").env("NO_PROXY", "127.0.0.1");
    let mut terminal = Terminal::start(shell, &[], Colour::Off);
    let address = server.local_addr().unwrap();
    terminal.type_in(&format!("load \"http://{address}/t.csv\"\r"));
    let (mut stream, _) = server.accept().unwrap();
    write!(
        stream,
        "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\na\n1\n"
    )
    .unwrap();
    terminal.press(CONTROL_C);
    terminal.expect("interrupted");
    terminal.type_in("600 + 54\r");
    terminal.expect("654");
}
