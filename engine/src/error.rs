//! An error names its cause, its place in the source and a fix.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// One wrong, missing or extra letter makes another word of a shorter name: `lm` and `glm`.
const SHORTEST_FOR_ONE_SLIP: usize = 4;
/// Two slips leave a name recognisable only if it is this long.
const SHORTEST_FOR_TWO_SLIPS: usize = 8;
const DID_YOU_MEAN: &str = "did you mean";
/// Longer text is no mistyped name, and comparing takes the square of its length.
const LONGEST_TYPED: usize = 100;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A script, a notebook or one of its cells, or one entry at the prompt.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    Script,
    /// With its cells. Its own text is JSON.
    Notebook(Vec<Arc<Source>>),
    Code,
    /// With the name and the base64 of each image that is attached.
    Markdown(Vec<(String, String)>),
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text: text.into(),
            form: Form::Script,
        })
    }

    /// What is parsed apart: a notebook's cells, or else the whole.
    pub fn parts(self: &Arc<Self>) -> Vec<Arc<Self>> {
        match &self.form {
            Form::Notebook(cells) => cells.clone(),
            _ => vec![self.clone()],
        }
    }

    pub fn is_markdown(&self) -> bool {
        matches!(self.form, Form::Markdown(_))
    }
}

/// A range of bytes in a source.
#[derive(Clone, Debug)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
    /// If this is a call of the user's function, the place that is meant inside that.
    pub inner: Option<Arc<Span>>,
}

impl Span {
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        Self {
            source: source.clone(),
            range,
            inner: None,
        }
    }

    /// This place in a function, as it is reached through `call`.
    pub fn called_at(&self, call: &Span) -> Span {
        if call.contains(self) {
            return self.clone();
        }
        Span {
            inner: Some(Arc::new(self.clone())),
            ..call.clone()
        }
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// From the start of this span to the end of another.
    pub fn to(&self, end: &Span) -> Span {
        Span::new(&self.source, self.range.start..end.range.end)
    }

    pub fn contains(&self, other: &Span) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && self.range.start <= other.range.start
            && other.range.end <= self.range.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Failure,
    /// The text ends in the middle of a statement, so a prompt can ask for more.
    Incomplete,
    Interrupted,
    /// `quit`, or a reader that closed the pipe: stop, and say nothing.
    Quit,
}

/// A reason for failing that some caller acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It would take too much memory.
    Size,
    /// It needs the rows of a scanned table.
    ScannedTable,
    /// It needs the rows of a scanned fit. The message begins with "this", in place of the command.
    ScannedFit,
    /// A hand-in was refused a file or the network, which its author's computer may have allowed.
    Confinement,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub cause: Option<Cause>,
    pub message: String,
    pub hint: Option<String>,
    pub span: Option<Span>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            kind: ErrorKind::Failure,
            cause: None,
            message: message.into(),
            hint: None,
            span: None,
        }
    }

    pub fn because(self, cause: Cause) -> Self {
        let cause = Some(cause);
        Self { cause, ..self }
    }

    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self {
            hint: Some(hint.into()),
            ..self
        }
    }

    /// Places the error, unless it has a more exact place already.
    pub fn at(self, span: &Span) -> Self {
        Self {
            span: self.span.or_else(|| Some(span.clone())),
            ..self
        }
    }

    /// Adds the call through which the error's place in a function was reached.
    pub fn called_at(self, call: &Span) -> Self {
        let span = self.span.map(|place| place.called_at(call));
        Self { span, ..self }.at(call)
    }

    /// Says where a failure happened: "in fold 3: …".
    pub fn within(self, place: impl fmt::Display) -> Self {
        match self.kind {
            ErrorKind::Failure => Self {
                message: format!("{place}: {}", self.message),
                ..self
            },
            _ => self,
        }
    }

    /// Offers the nearest of `known` to `typed`, or else `otherwise`.
    pub fn suggest<S: AsRef<str>>(
        self,
        typed: &str,
        known: &[S],
        otherwise: impl Into<String>,
    ) -> Self {
        match nearest(typed, known) {
            Some(name) => self.hint(format!("{DID_YOU_MEAN} {name}?")),
            None => self.hint(otherwise),
        }
    }

    /// Whether [`Error::suggest`] found a name to offer.
    pub fn is_slip(&self) -> bool {
        let hint = self.hint.as_deref();
        hint.is_some_and(|hint| hint.starts_with(DID_YOU_MEAN))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// [`Error::at`] for a result.
pub trait Located<T> {
    fn at(self, span: &Span) -> Result<T>;
}

impl<T> Located<T> for Result<T> {
    fn at(self, span: &Span) -> Result<T> {
        self.map_err(|error| error.at(span))
    }
}

/// The known name of which `typed` is the likeliest slip of the fingers, if it is one of any.
///
/// Letter case and punctuation do not count. Beyond them a slip is a swap of neighbours, or a wrong,
/// missing or extra letter in a name long enough to survive it. It leaves the first letter and the
/// digits alone, for those are what tell `dnorm` from `pnorm`, and `m1` from `m2`.
pub fn nearest<'a, S: AsRef<str>>(typed: &str, known: &'a [S]) -> Option<&'a str> {
    if typed.chars().count() > LONGEST_TYPED {
        return None;
    }
    let typed = letters(typed);
    let names = known.iter().map(AsRef::as_ref);
    let near = names.filter_map(|name| Some((Slip::between(&typed, &letters(name))?, name)));
    let (_, name) = near.min_by_key(|&(slip, _)| slip)?;
    Some(name)
}

/// With the digits, and in lower case.
fn letters(name: &str) -> Vec<char> {
    let letters = name.chars().filter(|it| it.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// How a name was mistyped. The lesser is the likelier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slip {
    edits: usize,
    /// Among equals, swapped letters are the likelier slip.
    changes_letters: bool,
}

impl Slip {
    fn between(typed: &[char], name: &[char]) -> Option<Self> {
        // A single letter has nothing left to be recognised by.
        let ([first, second, ..], [own_first, own_second, ..]) = (typed, name) else {
            return None;
        };
        let starts_alike = first == own_first || (first == own_second && second == own_first);
        let is_digit = |letter: &&char| letter.is_numeric();
        let has_same_digits = typed
            .iter()
            .filter(is_digit)
            .eq(name.iter().filter(is_digit));
        let length = typed.len().max(name.len());
        let allowed = usize::from(length >= SHORTEST_FOR_ONE_SLIP)
            + usize::from(typed.len().min(name.len()) >= SHORTEST_FOR_TWO_SLIPS);
        if !starts_alike || !has_same_digits || typed.len().abs_diff(name.len()) > allowed {
            return None;
        }
        let edits = strsim::osa_distance(&String::from_iter(typed), &String::from_iter(name));
        let changes_letters = sorted(typed) != sorted(name);
        let is_one_swap = edits == 1 && !changes_letters;
        (edits <= allowed || is_one_swap).then_some(Self {
            edits,
            changes_letters,
        })
    }
}

fn sorted(letters: &[char]) -> Vec<char> {
    let mut sorted = letters.to_vec();
    sorted.sort_unstable();
    sorted
}

/// `error!("cause {x}"; "fix {y}")`: both parts are format strings.
#[macro_export]
macro_rules! error {
    ($($message:expr),+ $(; $($hint:expr),+)?) => {
        $crate::error::Error::new(format!($($message),+))$(.hint(format!($($hint),+)))?
    };
}

/// Returns `error!(…)` from the enclosing function.
#[macro_export]
macro_rules! refuse {
    ($($arguments:tt)+) => { return Err($crate::error!($($arguments)+)) };
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn slips_of_the_fingers_are_found() {
        for (typed, meant) in [
            ("Radoi", "Radio"),
            ("Aeg", "Age"),
            ("VT", "TV"),
            ("Agee", "Age"),
            ("Incme", "Income"),
            ("Balanse", "Balance"),
            ("Edcuaton", "Education"),
            ("unit_price", "`Unit price`"),
            ("\"Yse\"", "\"Yes\""),
        ] {
            assert_eq!(nearest(typed, &["other", meant]), Some(meant));
        }
    }

    #[test]
    fn another_word_is_no_slip() {
        for (typed, other) in [
            ("qt", "Q"),
            ("q", "Q"),
            ("lm", "glm"),
            ("std", "sd"),
            ("dnorm", "pnorm"),
            ("kmeans", "means"),
            ("model3", "model2"),
            ("as.factor", "factor"),
            ("\"No\"", "\"N\""),
            ("Budget", "Radio"),
        ] {
            assert_eq!(nearest(typed, &[other]), None, "{typed}");
        }
    }
}
