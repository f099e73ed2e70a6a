//! Made-up statements and damaged files must give a result or an error, never a fault.
//!
//! The cases are seeded and few. For a long run:
//! `RGS_FUZZ_CASES=1000000 RGS_FUZZ_SEED=2 cargo test --release fuzzing`.

mod dice;
mod statements;

use crate::support::{Desk, assert_mentions, explain};
use dice::{Dice, case_count};
use rgs::commands::SECTIONS;
use rgs::error::{Error, Source};
use rgs::session::Linter;
use rgs::syntax::parse;
use rgs::syntax::tokens::tokens;
use statements::{SETUP, StatementGenerator};
use std::path::Path;

/// Enough to see a pattern in, of what may be thousands.
const MOST_FAULTS_SHOWN: usize = 60;

/// Enough for all of a damaged text file.
const MOST_BYTES_SHOWN: usize = 300;

const SCRIPTS: [&str; 6] = [
    "for i in v { if i > 1 and not b[i] { print i, \"a\" } else { w = [i, -i]^2 } }",
    "a = repeat 3 { use table(q=normal(5)); table(s=sd(q)) }\nassert nrow(a) == 3, \"three\"",
    "f = log(z) ~ (x + g + n)^2 - x:n + poly(y, 2) / b - 1; f.coef[\"x\"].p; update f, ~ . - g",
    "#' prose {m.r2}\n\
     derive `a b` = ifelse(u in [1, NA], lag(x), x % 2), e = d + 1 # note\n\
     sort -e, g",
    "tune(ols(y ~ poly(x, j)), j=[1, 2], folds=row() % 3).results[2]; \
     test m, 2 * x == Intercept / 3",
    "summarize a = mean(x), by=g; predict m, table(x=[1, 2], g=g[1]), level=0.9; \
     t.x[t.z > 3]; undo",
];

const TEXT_FILES: [&str; 4] = [
    "",
    "Title\n\nday;price;share\n25/01/2024;\"1.200,50 €\";10%\n;;\n3 Feb 2024 1:05 PM;(9);?\n\
     Total;1.191,50;\n\nSource: x",
    "\"a\" \"b\"\r\"1\" 2 x\r\"2\" 3 y\r",
    "sep=|\n,a\n1,2\n",
];

/// Bytes that mean something to a reader of files.
const FILE_FRAGMENTS: &[&[u8]] = &[
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b"\"",
    b" ",
    b"\n\n",
    b"-",
    b"1",
    b".",
    b":",
    b"Total",
    b"NA",
    b"\xff\xfe",
    b"\xef\xbb\xbf",
    b"\0",
    b"\xc3\xa9",
    b"1e999",
    b"x\x9c",
];

const LOAD_OPTIONS: &[&str] = &[
    "",
    "",
    "",
    "",
    ", header=false",
    ", skip=1",
    ", sep=\";\"",
    ", sep=blank",
    ", decimal=\",\"",
    ", units=true",
    ", na=1",
];

/// The message of an error that is a bug in rgs.
fn fault_in(desk: &mut Desk, script: &str) -> Option<String> {
    let error = desk.attempt(script).err()?;
    let is_fault =
        !explain(&error).starts_with("error") || error.message.contains("internal fault");
    is_fault.then_some(error.message)
}

#[track_caller]
fn assert_no_faults(faults: &[String]) {
    let shown = &faults[..faults.len().min(MOST_FAULTS_SHOWN)];
    assert!(faults.is_empty(), "{}", shown.join("\n"));
}

/// Runs each script from the session that `desk` has now.
#[track_caller]
fn assert_no_script_faults(mut desk: Desk, mut next_script: impl FnMut() -> String) {
    let start = desk.session.clone();
    let mut faults = Vec::new();
    for _ in 0..case_count(6000) {
        let script = next_script();
        desk.session = start.clone();
        if let Some(fault) = fault_in(&mut desk, &script) {
            faults.push(format!("{script}\n    {fault}"));
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn no_statement_faults() {
    let desk = Desk::after(SETUP);
    let mut generator = StatementGenerator::new(&desk.session);
    assert_no_script_faults(desk, || generator.statement());
}

/// Each token with the blanks after it.
fn split_into_tokens(script: &str) -> Vec<&str> {
    let mut bounds: Vec<usize> = tokens(script).map(|token| token.range.start).collect();
    bounds.push(script.len());
    let pairs = bounds.windows(2);
    pairs.map(|pair| &script[pair[0]..pair[1]]).collect()
}

/// One of the scripts, with a few tokens removed or put in from `vocabulary`.
fn garbled(scripts: &[Vec<&str>], vocabulary: &[&str], dice: &mut Dice) -> String {
    let mut script = scripts[dice.below(scripts.len())].clone();
    let edits = dice.pick(&[1, 1, 1, 2, 4]);
    for _ in 0..edits {
        let position = dice.below(script.len());
        let added_count = dice.pick(&[0, 1, 1, 1, 3]);
        let added: Vec<&str> = (0..added_count).map(|_| dice.pick(vocabulary)).collect();
        let removed_count = dice.below(2);
        script.splice(position..position + removed_count, added);
    }
    script.concat()
}

#[test]
fn no_garbled_script_faults() {
    let scripts = SCRIPTS.map(split_into_tokens);
    let vocabulary = scripts.concat();
    let mut dice = Dice::new();
    assert_no_script_faults(Desk::after(SETUP), || {
        garbled(&scripts, &vocabulary, &mut dice)
    });
}

fn checked(script: &str) -> Vec<Error> {
    Linter::new(&SECTIONS, Path::new("")).faults(&[Source::new("test", script)])
}

#[test]
fn a_check_finds_no_fault_in_a_statement_that_runs() {
    let mut desk = Desk::after(SETUP);
    let start = desk.session.clone();
    let mut generator = StatementGenerator::new(&start);
    let mut alarms = Vec::new();
    for _ in 0..case_count(400) {
        let statement = generator.statement();
        desk.session = start.clone();
        if desk.attempt(&statement).is_ok() {
            alarms.extend(
                checked(&format!("{SETUP}\n{statement}"))
                    .iter()
                    .map(explain),
            );
        }
    }
    assert_no_faults(&alarms);
}

#[test]
fn a_check_goes_on_past_a_garbled_script() {
    let scripts = SCRIPTS.map(split_into_tokens);
    let vocabulary = [
        &scripts.concat()[..],
        &["é ", "\n", "exercise 'q' ", "solution "],
    ]
    .concat();
    let mut dice = Dice::new();
    for _ in 0..case_count(400) {
        let script = garbled(&scripts, &vocabulary, &mut dice);
        let faults = checked(&format!("{script}\n;\nabsent(1)"));
        let shown: String = faults.iter().map(explain).collect();
        let is_sound = parse(&Source::new("test", &script)).is_ok();
        assert!(shown.contains("function absent"), "{script}\n{shown}");
        assert!(is_sound || faults.len() > 1, "{script}\n{shown}");
    }
}

fn sound_files(desk: &mut Desk) -> Vec<Vec<u8>> {
    let mut files = Vec::new();
    for name in ["a.csv", "a.xlsx", "a.parquet"] {
        desk.text(&format!("save {name:?}"));
        files.push(std::fs::read(desk.path(name)).unwrap());
    }
    // Twice, because the reader of text has the most ways to go wrong.
    for text in TEXT_FILES.repeat(2) {
        files.push(text.into());
    }
    files
}

/// One of the files, with a few stretches of bytes replaced.
fn damaged(files: &[Vec<u8>], dice: &mut Dice) -> Vec<u8> {
    let mut bytes = files[dice.below(files.len())].clone();
    let edits = dice.pick(&[1, 1, 2, 5, 25]);
    for _ in 0..edits {
        let start = dice.below(bytes.len() + 1);
        let any_byte = [dice.below(256) as u8];
        let end = bytes.len().min(start + dice.pick(&[0, 0, 1, 1, 4, 60]));
        let replacement = if dice.one_in(3) {
            &any_byte
        } else {
            dice.pick(FILE_FRAGMENTS)
        };
        bytes.splice(start..end, replacement.iter().copied());
    }
    bytes
}

#[test]
fn no_file_faults() {
    let mut desk = Desk::after(SETUP);
    let files = sound_files(&mut desk);
    let mut dice = Dice::new();
    let mut faults = Vec::new();
    for _ in 0..case_count(3000) {
        let bytes = damaged(&files, &mut dice);
        desk.write("file", &bytes);
        let options = dice.pick(LOAD_OPTIONS);
        let script = format!("load \"file\"{options}; head; describe");
        if let Some(fault) = fault_in(&mut desk, &script) {
            let shown = bytes[..bytes.len().min(MOST_BYTES_SHOWN)].escape_ascii();
            faults.push(format!("{shown}{options}\n    {fault}"));
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn components_of_values_too_large_to_square_are_refused() {
    let refusal = Desk::after(SETUP).refusal("pca(y, huge * huge, scale=false, data=head(2))");
    assert_mentions(&refusal, &["too large to square"]);
}

#[test]
fn a_parquet_page_of_negative_length_is_refused() {
    /// In Thrift's compact encoding: a data page's header, and its count of values, 2.
    const COUNT_OF_TWO: [u8; 3] = [0x2c, 0x15, 4];
    const MINUS_ONE: u8 = 1;
    let mut desk = Desk::after("save table(a=[1.5, 2.5]), \"a.parquet\"");
    let mut bytes = std::fs::read(desk.path("a.parquet")).unwrap();
    let header = bytes.windows(3).position(|field| field == COUNT_OF_TWO);
    bytes[header.unwrap() + 2] = MINUS_ONE;
    desk.write("a.parquet", bytes);
    assert_mentions(
        &desk.refusal("load \"a.parquet\""),
        &["cut short or damaged"],
    );
}
