//! The table, which is read when it is first needed. Its own head says how it is written.

use super::pattern::{ELLIPSIS, Element, Pattern, Place};
use super::pieces::Kind;
use std::sync::LazyLock;

const TABLE: &str = include_str!("table.txt");
/// Between two spellings, and before a note.
const GAP: &str = "  ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    R,
    Python,
    Stata,
}

impl System {
    pub const ALL: [Self; 3] = [Self::R, Self::Python, Self::Stata];

    pub fn name(self) -> &'static str {
        match self {
            Self::R => "R",
            Self::Python => "Python",
            Self::Stata => "Stata",
        }
    }
}

/// One thing to do, as rgs and the others write it.
#[derive(Debug)]
pub struct Habit {
    pub section: &'static str,
    /// Empty if nothing need be typed, or rgs cannot do it; the note then says which.
    pub statement: &'static str,
    pub note: &'static str,
    pub spellings: Vec<Spelling>,
}

#[derive(Debug)]
pub struct Spelling {
    pub system: System,
    pub(super) text: &'static str,
    pub(super) pattern: Pattern,
    /// The name, method, option or operator by which it is known.
    pub key: String,
}

impl Spelling {
    fn new(system: System, text: &'static str, statement: &'static str) -> Self {
        let pattern = Pattern::new(text, statement);
        Self {
            system,
            text,
            key: key_of(&pattern),
            pattern,
        }
    }

    /// As the user types it: an option without the rgs command that it is kept to.
    pub fn typed(&self) -> &'static str {
        let option = self.text.split_once("(…, ").filter(|_| self.is_option());
        option.map_or(self.text, |(_, option)| &option[..option.len() - ")".len()])
    }

    pub fn is_option(&self) -> bool {
        matches!(self.pattern.place, Place::Option(_))
    }

    /// Python's names are also known without their module, which has many aliases.
    pub(super) fn is_known_as(&self, name: &str) -> bool {
        let last_part = |name: &'_ str| name.rsplit('.').next().map(str::to_owned);
        self.system == System::Python && last_part(&self.key) == last_part(name)
    }
}

/// The first of a pattern's own names, dots and all, or else its first operator.
fn key_of(pattern: &Pattern) -> String {
    const PUNCTUATION: [&str; 8] = [".", ",", "(", ")", "[", "]", "=", ELLIPSIS];
    let mut key = String::new();
    for element in &pattern.elements {
        match element {
            Element::Literal(piece) if key.is_empty() && piece.is_symbol(&PUNCTUATION) => {}
            Element::Literal(piece) if key.is_empty() && piece.kind == Kind::Symbol => {
                return piece.text.to_owned();
            }
            Element::Literal(piece)
                if key.is_empty() || key.ends_with('.') || piece.text == "." =>
            {
                if piece.kind != Kind::Word && piece.text != "." {
                    break;
                }
                key += piece.text;
            }
            _ if key.is_empty() => {}
            _ => break,
        }
    }
    key
}

static HABITS: LazyLock<Vec<Habit>> = LazyLock::new(|| {
    let mut habits: Vec<Habit> = Vec::new();
    let mut section = "";
    for line in TABLE.lines() {
        if let Some(title) = line.strip_prefix("## ") {
            section = title;
        } else if let Some(spellings) = line.strip_prefix(GAP) {
            let habit = habits.last_mut().expect("spellings follow a statement");
            add_spellings(habit, spellings);
        } else if !line.is_empty() && !line.starts_with('#') {
            let (statement, note) = line.split_once("  # ").unwrap_or((line, ""));
            habits.push(Habit {
                section,
                statement: if statement == "-" { "" } else { statement },
                note,
                spellings: Vec::new(),
            });
        }
    }
    habits
});

fn add_spellings(habit: &mut Habit, line: &'static str) {
    let (name, texts) = line.split_once(": ").expect("the system is named");
    let system = System::ALL.into_iter().find(|it| it.name() == name);
    let system = system.expect("it is one of the three");
    for text in texts.split(GAP) {
        habit
            .spellings
            .push(Spelling::new(system, text, habit.statement));
    }
}

pub fn habits() -> &'static [Habit] {
    &HABITS
}

pub(super) fn spellings() -> impl Iterator<Item = (&'static Habit, &'static Spelling)> {
    let pairs = |habit: &'static Habit| habit.spellings.iter().map(move |it| (habit, it));
    habits().iter().flat_map(pairs)
}

/// Whether another system has a command or a function of this name.
pub fn is_known(name: &str) -> bool {
    spellings().any(|(_, it)| it.key == name && !it.is_option())
}

/// The spellings of exactly this name, or else those that Python also calls by it.
pub(super) fn named(name: &str) -> Vec<(&'static Habit, &'static Spelling)> {
    let exact: Vec<_> = spellings().filter(|(_, it)| it.key == name).collect();
    if !exact.is_empty() {
        return exact;
    }
    spellings().filter(|(_, it)| it.is_known_as(name)).collect()
}
