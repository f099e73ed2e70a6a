//! The expressions that prose quotes, found without working any out.

use super::draft::Draft;
use super::maths::names_a_field;
use super::values::Quoter;
use crate::error::{Result, Span};
use crate::render::prose::Figures;
use crate::session::types::Session;
use crate::syntax::{Expr, Statement};
use std::cell::RefCell;

pub struct Quotation {
    pub expr: Expr,
    /// Its braces.
    pub place: Span,
}

#[derive(Default)]
struct Collector(RefCell<Vec<Quotation>>);

impl Quoter for Collector {
    fn quoted(&self, expr: &Expr, place: Span, _: bool) -> Result<String> {
        let expr = expr.clone();
        self.0.borrow_mut().push(Quotation { expr, place });
        Ok(String::new())
    }

    /// Any other may be TeX.
    fn quoted_number(&self, expr: &Expr, place: Span) -> Result<Option<Figures>> {
        if names_a_field(place.text()) {
            self.quoted(expr, place, false)?;
        }
        Ok(Some(Figures::fixed(1.0, 0)))
    }
}

impl Session {
    /// With the fault in the mathematics that ended the search, if one did.
    pub(in crate::session) fn quotations(
        &self,
        lines: &[Statement],
    ) -> (Vec<Quotation>, Result<()>) {
        self.collect(&Draft::of_lines(lines))
    }

    /// For text that was typed in quotes at `span`.
    pub(in crate::session) fn quotations_in(
        &self,
        text: &str,
        span: &Span,
    ) -> (Vec<Quotation>, Result<()>) {
        self.collect(&Draft::of_text(text, span))
    }

    fn collect(&self, draft: &Draft) -> (Vec<Quotation>, Result<()>) {
        let collector = Collector::default();
        let outcome = self.pieces(draft, &collector);
        (collector.0.into_inner(), outcome.map(drop))
    }
}
