//! From lines of prose to a passage with its values, mathematics and images.

use super::dollars::{bracketed_at, mathematics_at};
use super::draft::{Draft, final_command};
use super::header::header_of;
use super::images;
use super::values::Quoter;
use crate::error::{Error, Result, Span};
use crate::render::prose::{Piece, Prose, parser};
use crate::session::types::Session;
use crate::syntax::Statement;
use pulldown_cmark::{Event, Tag};
use std::ops::Range;
use std::sync::Arc;

const CURRENCIES: [char; 3] = ['$', '€', '£'];

pub enum Passage<'a> {
    Prose(&'a [Statement]),
    Code(&'a [Statement]),
}

impl<'a> Passage<'a> {
    fn of(run: &'a [Statement]) -> Self {
        if run[0].is_prose() {
            Self::Prose(run)
        } else {
            Self::Code(run)
        }
    }
}

/// Each Markdown cell of a notebook is a passage of its own.
pub fn passages(statements: &[Statement]) -> impl Iterator<Item = Passage<'_>> {
    let are_one = |a: &Statement, b: &Statement| match (a.is_prose(), b.is_prose()) {
        (true, true) => Arc::ptr_eq(&a.span.source, &b.span.source),
        (first, second) => first == second,
    };
    statements.chunk_by(are_one).map(Passage::of)
}

impl Session {
    /// Shows these lines, if the output wants prose. The lines before a faulty one are shown too,
    /// so that its error is seen in its setting.
    pub fn narrate(&mut self, lines: &[Statement]) -> Result<()> {
        if self.is_quiet || !self.output.wants_prose() {
            return Ok(());
        }
        let error = match self.prose(lines) {
            Ok(prose) => return self.output.prose(&prose),
            Err(error) => error,
        };
        if let Ok(prose) = self.prose(lines_before(&error, lines)) {
            self.output.prose(&prose)?;
        }
        Err(error)
    }

    pub fn prose(&self, lines: &[Statement]) -> Result<Prose> {
        self.fill_in(&Draft::of_lines(lines))
    }

    /// For text that was typed in quotes at `span`.
    pub fn prose_of_text(&self, text: &str, span: &Span) -> Result<Prose> {
        self.fill_in(&Draft::of_text(text, span))
    }

    fn fill_in(&self, draft: &Draft) -> Result<Prose> {
        let mut prose = Prose::new(self.pieces(draft, self)?);
        for (index, name) in prose.image_names().into_iter().enumerate() {
            let attached = draft.cell().and_then(|cell| images::attached(&name, cell));
            match attached.unwrap_or_else(|| images::embedded(&name, &self.folder)) {
                Ok(image) => drop(prose.images.insert(name, image)),
                Err(error) => {
                    self.make_do(draft, error, "only its words are shown")
                        .map_err(|error| error.at(&image_place(draft, index)))?;
                }
            }
        }
        Ok(prose)
    }

    /// A Markdown cell was written for Jupyter, which fetches images and knows more TeX. So what is
    /// an error in a script's prose is only a caution there.
    fn make_do(&self, draft: &Draft, error: Error, outcome: &str) -> Result<()> {
        let Some(cell) = draft.cell() else {
            return Err(error);
        };
        self.receipt(&[format!("In {}, {error}; {outcome}.", cell.name)]);
        Ok(())
    }

    pub(super) fn pieces(&self, draft: &Draft, quoter: &dyn Quoter) -> Result<Vec<Piece>> {
        let header = header_of(draft)?;
        let mut pieces = Vec::new();
        for (opening, value) in header.fields {
            pieces.push(Piece::Markdown(opening.into()));
            pieces.extend(self.pieces_in(draft, value, quoter)?);
            pieces.push(Piece::Markdown("\n\n".into()));
        }
        pieces.extend(self.pieces_in(draft, header.end..draft.text.len(), quoter)?);
        Ok(pieces)
    }

    fn pieces_in(
        &self,
        draft: &Draft,
        range: Range<usize>,
        quoter: &dyn Quoter,
    ) -> Result<Vec<Piece>> {
        let text = &draft.text[..range.end];
        let code = draft.code();
        let mut pieces = Vec::new();
        let (mut taken, mut at) = (range.start, range.start);
        while at < text.len() {
            self.context.checkpoint()?;
            if let Some(&end) = code.get(&at) {
                at = end;
            } else if let Some((piece, end)) = self.piece_at(draft, at, quoter)?
                && end <= range.end
            {
                pieces.extend([Piece::Markdown(text[taken..at].to_owned()), piece]);
                (taken, at) = (end, end);
            } else {
                let is_pair = text[at..].starts_with('\\') || text[at..].starts_with("$$");
                at = text.ceil_char_boundary(at + if is_pair { 2 } else { 1 });
            }
        }
        pieces.push(Piece::Markdown(text[taken..].to_owned()));
        Ok(pieces)
    }

    /// The value or the mathematics that starts here, and where it ends.
    fn piece_at(
        &self,
        draft: &Draft,
        at: usize,
        quoter: &dyn Quoter,
    ) -> Result<Option<(Piece, usize)>> {
        let (before, rest) = draft.text.split_at(at);
        if rest.starts_with(['$', '\\']) {
            let enclosed = match rest.starts_with('$') {
                true => mathematics_at(&draft.text, at),
                false => bracketed_at(&draft.text, at),
            };
            if let Some(enclosed) = enclosed {
                let piece = match self.maths(draft, &enclosed, quoter) {
                    Ok(maths) => Piece::Maths(maths),
                    Err(error) => {
                        self.make_do(draft, error, "it is shown as it was typed")?;
                        Piece::Value(draft.text[at..enclosed.end].to_owned())
                    }
                };
                return Ok(Some((piece, enclosed.end)));
            }
            if draft.cell().is_none() && (rest.starts_with("$$\n") || rest.starts_with("$$\\")) {
                let error = error!("this mathematics is never closed";
                    "end it with $$ before the next empty line");
                return Err(error.at(&draft.place(at..at + "$$".len())));
            }
        } else if let Some((expr, end)) = draft.braced_expression(at)
            && !awaits_tex(before)
        {
            let is_money = before.ends_with(CURRENCIES);
            let value = quoter.quoted(&expr, draft.place(at..end), is_money)?;
            return Ok(Some((Piece::Value(value), end)));
        }
        Ok(None)
    }
}

/// Even without dollars, braces after `^`, `_` or a command are TeX's, though not in the name of
/// an image: `![](fit_{g}.png)`.
fn awaits_tex(before: &str) -> bool {
    let last_word = before.rsplit([' ', '\n', ')']).next().unwrap_or_default();
    let is_in_address = last_word.contains("](");
    let opens_emphasis =
        !last_word.is_empty() && last_word.trim_matches('_').is_empty() && !before.ends_with(")_");
    !is_in_address
        && !opens_emphasis
        && (before.ends_with(['^', '_']) || final_command(before).is_some())
}

fn lines_before<'a>(error: &Error, lines: &'a [Statement]) -> &'a [Statement] {
    let start = error.span.as_ref().map_or(0, |span| span.range.start);
    &lines[..lines.partition_point(|line| line.span.range.end < start)]
}

fn image_place(draft: &Draft, index: usize) -> Span {
    let events = parser(&draft.text).into_offset_iter();
    let mut images = events.filter(|(event, _)| matches!(event, Event::Start(Tag::Image { .. })));
    draft.place(images.nth(index).map_or(0..0, |(_, range)| range))
}
