//! An error names its cause, its place in the source and a fix.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// With more slips than this, a name is another name.
const MOST_EDITS: usize = 3;
/// A short name is allowed fewer: about one slip in this many characters.
const CHARACTERS_PER_EDIT: usize = 3;
/// Longer text is no mistyped name, and comparing takes the square of its length.
const LONGEST_TYPED: usize = 100;

pub type Result<T> = std::result::Result<T, Error>;

/// A script, or one entry at the prompt.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text: text.into(),
        })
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

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<String>,
    pub span: Option<Span>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            kind: ErrorKind::Failure,
            message: message.into(),
            hint: None,
            span: None,
        }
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
            Some(name) => self.hint(format!("did you mean {name}?")),
            None => self.hint(otherwise),
        }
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

/// The known name that is the fewest edits from `typed`, whatever its case, if any is near.
pub fn nearest<'a, S: AsRef<str>>(typed: &str, known: &'a [S]) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    if typed.chars().count() > LONGEST_TYPED {
        return None;
    }
    let names = known.iter().map(AsRef::as_ref);
    let near = names.filter_map(|name| Some((Slip::between(&typed, name)?, name)));
    let (_, name) = near.min_by_key(|&(slip, _)| slip)?;
    Some(name)
}

/// How a name was mistyped. The lesser is the likelier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slip {
    edits: usize,
    /// Among equals, swapped letters are the likelier slip.
    misses_a_letter: bool,
}

impl Slip {
    /// `None` if they are too far apart. `typed` is in lower case.
    fn between(typed: &str, name: &str) -> Option<Self> {
        let length = typed.chars().count();
        if name.chars().count().abs_diff(length) > MOST_EDITS {
            return None;
        }
        let name = name.to_lowercase();
        let edits = strsim::osa_distance(typed, &name);
        let allowed = ((length + 1) / CHARACTERS_PER_EDIT).min(MOST_EDITS);
        if edits > allowed {
            return None;
        }
        Some(Self {
            edits,
            misses_a_letter: name.contains(|letter| !typed.contains(letter)),
        })
    }
}

/// `error!("cause {x}"; "fix {y}")`: both parts are format strings.
macro_rules! error {
    ($($message:expr),+ $(; $($hint:expr),+)?) => {
        $crate::error::Error::new(format!($($message),+))$(.hint(format!($($hint),+)))?
    };
}

/// Returns `error!(…)` from the enclosing function.
macro_rules! refuse {
    ($($arguments:tt)+) => { return Err(error!($($arguments)+)) };
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn near_misses_are_found_and_far_ones_are_not() {
        assert_eq!(nearest("Radoi", &["TV", "Radio"]), Some("Radio"));
        assert_eq!(nearest("Budget", &["TV", "Radio"]), None);
        assert_eq!(nearest("z", &["x", "y"]), None);
    }
}
