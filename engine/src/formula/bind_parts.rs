//! From the brackets of a formula to its random terms and its instruments.

use super::algebra;
use super::bars::{self, Bracket};
use super::bound::{Formula, Instruments, Parts, RandomTerm};
use super::terms::Term;
use super::variable::Variable;
use crate::error::{Error, Located, Result};
use crate::expr::Binder;
use crate::syntax::{Expr, ExprKind};

/// The parts of a formula whose other terms are not yet known.
#[derive(Default)]
pub(super) struct Pending {
    /// Its instruments are instrumenting nothing yet.
    pub parts: Parts,
    /// The terms that they are to instrument, if those were typed and not handed on.
    typed: Option<Formula>,
    /// Those that were handed on, which `.` brings among the other terms.
    inherited: Option<Formula>,
}

impl Pending {
    /// The random terms and the instruments of a formula that `.` stands for.
    pub fn inherit(&mut self, previous: &Formula) {
        self.parts.random = previous.parts.random.clone();
        self.parts.instruments = previous.parts.instruments.clone();
        let instruments = previous.parts.instruments.as_ref();
        self.inherited = instruments.map(|it| previous.with_terms(&it.instrumented));
    }

    pub fn read(&mut self, bracket: &Bracket, binder: &mut Binder) -> Result<()> {
        let inner = bracket.inner;
        match (&inner.kind, inner.as_bar()) {
            (ExprKind::Formula(Some(terms), instruments), _) if bracket.is_added => {
                self.read_instruments(terms, instruments, binder)
            }
            (ExprKind::Formula(Some(terms), _), _) => {
                refuse!("instruments cannot be subtracted";
                    "subtract {terms} to leave it out, or write the formula without the bracket")
            }
            (_, Some((effects, groups, is_double))) => {
                let effects = bind_plain(effects, binder)?;
                for grouping in bars::nested(groups, binder)? {
                    let term = RandomTerm {
                        effects: effects.clone(),
                        grouping,
                        is_correlated: !is_double,
                    };
                    self.change_random(term, bracket.is_added)?;
                }
                Ok(())
            }
            _ => refuse!("nothing is instrumented here"; "write (d ~ z), where z instruments d"),
        }
    }

    fn change_random(&mut self, term: RandomTerm, is_added: bool) -> Result<()> {
        let typed = term.typed();
        if term.effects.terms.is_empty() && !term.effects.intercept {
            refuse!("{typed} has no effects"; "write (1 | {}) for an intercept in each group",
                term.grouping.typed());
        }
        let random = &mut self.parts.random;
        match (random.iter().position(|it| it.typed() == typed), is_added) {
            (None, true) => random.push(term),
            (Some(index), false) => drop(random.remove(index)),
            (Some(_), true) => {}
            (None, false) => {
                refuse!("the formula has no {typed} to remove"; "write the bracket as it stands")
            }
        }
        Ok(())
    }

    fn read_instruments(&mut self, terms: &Expr, by: &Expr, binder: &mut Binder) -> Result<()> {
        if self.typed.is_some() {
            refuse!("a formula has one bracket of instruments";
                "join them, as in (d1 + d2 ~ z1 + z2)");
        }
        let (terms, excluded) = (bind_plain(terms, binder)?, bind_plain(by, binder)?);
        if [&terms, &excluded]
            .iter()
            .any(|it| it.terms.is_empty() || !it.intercept)
        {
            refuse!("each side of this ~ needs a term, and neither takes a 0";
                "write (d ~ z), where z instruments d; a 0 goes outside the bracket");
        }
        self.typed = Some(terms);
        self.parts.instruments = Some(Instruments {
            instrumented: Vec::new(),
            excluded: Box::new(excluded),
        });
        Ok(())
    }

    /// The columns that `.` must leave out.
    pub fn column_names(&self) -> Vec<&str> {
        let instrumented = self.typed.iter().flat_map(|terms| &terms.variables);
        let variables = self.parts.variables().into_iter().chain(instrumented);
        variables.flat_map(Variable::column_names).collect()
    }

    /// `formula` has its other terms. In an update, one of those may become instrumented.
    pub fn add_to(mut self, formula: &mut Formula, is_update: bool) -> Result<()> {
        formula.intercept |= !self.parts.absorbed.is_empty();
        let instruments = self.parts.instruments.take();
        formula.parts = self.parts;
        let mut instrumented = Vec::new();
        // A bracket that is typed takes the place of one that is handed on.
        if let Some(source) = self.typed.as_ref().or(self.inherited.as_ref()) {
            for term in &source.terms {
                match formula.position_of(source, term) {
                    Some(_) if !is_update => return Err(instrumented_and_not(source, term)),
                    Some(position) => instrumented.push(position),
                    None if self.typed.is_some() => {
                        instrumented.push(formula.push_term(source, term))
                    }
                    None => {}
                }
            }
        }
        if let Some(instruments) = instruments.filter(|_| !instrumented.is_empty()) {
            formula.instrument(instrumented, instruments.excluded)?;
        }
        formula.require_parts_agree()?;
        formula.require_lags_within_units()
    }
}

fn instrumented_and_not(source: &Formula, term: &Term) -> Error {
    let error = error!("{} is instrumented, and also a term of its own", source.term_as_typed(term);
        "remove it outside the bracket");
    error.at(&source.variables[term[0]].span)
}

/// Terms in a bracket, where there are no further parts.
fn bind_plain(expr: &Expr, binder: &mut Binder) -> Result<Formula> {
    if expr.as_bar().is_some() || expr.is_formula() {
        let error = error!("a bracket holds one | or one ~";
            "write (1 | g) + (1 | h) for two groupings, (d ~ z) | id to absorb effects beside \
             instruments, or I(a or b) for a condition");
        return Err(error.at(&expr.span));
    }
    if algebra::has_dot(expr) {
        return Err(error!("`.` cannot stand in this bracket"; "name the terms").at(&expr.span));
    }
    let expansion = algebra::expand(Some(expr), binder, &[], None)?;
    let mut formula = expansion.into_formula(None)?;
    if let Some(other) = formula.offsets.iter().chain(&formula.required).next() {
        let error = error!("{} has no coefficient, so it cannot stand in this bracket", other.typed;
            "move it outside");
        return Err(error.at(&other.span));
    }
    formula.forbid_smooths("a bracket", "").at(&expr.span)?;
    formula.respell();
    Ok(formula)
}

impl Formula {
    /// Moves these terms to the end, and gives them their instruments.
    fn instrument(&mut self, instrumented: Vec<usize>, excluded: Box<Formula>) -> Result<()> {
        let mut order: Vec<usize> = (0..self.terms.len()).collect();
        order.retain(|term| !instrumented.contains(term));
        let exogenous = order.len();
        order.extend(instrumented);
        let text = std::mem::take(&mut self.text);
        *self = Formula {
            text,
            ..self.with_terms(&order)
        };
        for term in &excluded.terms {
            if self.position_of(&excluded, term).is_some() {
                let error = error!("{} is an instrument, and also a term", excluded.term_as_typed(term);
                    "remove it from the instruments: terms outside the bracket instrument \
                     themselves, and those inside cannot");
                return Err(error.at(&excluded.variables[term[0]].span));
            }
        }
        let (own, instrumented) = self.terms.split_at(exogenous);
        for inner in instrumented.iter().filter(|term| term.len() == 1) {
            if let Some(outer) = own.iter().find(|term| term.contains(&inner[0])) {
                let (outer, name) = (self.term_as_typed(outer), self.term_as_typed(inner));
                refuse!("{name} is instrumented, so {outer} must be too";
                    "move it into the bracket, with the same product of an instrument");
            }
        }
        self.require_endogenous_apart(exogenous, &excluded)?;
        self.parts.instruments = Some(Instruments {
            instrumented: (exogenous..order.len()).collect(),
            excluded,
        });
        Ok(())
    }

    fn require_parts_agree(&self) -> Result<()> {
        let parts = &self.parts;
        if let Some(response) = &self.response {
            let main_effects = self.terms.iter().filter(|term| term.len() == 1);
            let mut used = parts.variables();
            used.extend(main_effects.map(|term| &self.variables[term[0]]));
            if let Some(again) = used.iter().find(|it| it.typed == response.typed) {
                return Err(algebra::on_both_sides(again));
            }
        }
        let Some(random) = parts.random.first().map(RandomTerm::typed) else {
            return Ok(());
        };
        if let Some(absorbed) = parts.absorbed.first().map(|it| it.typed()) {
            refuse!("a model cannot both absorb {absorbed} and have the random effects {random}";
                "write C({absorbed}) or (1 | {absorbed}) among the terms, and no | outside \
                 brackets; in an update, | 0 takes absorbed effects away");
        }
        if parts.instruments.is_some() {
            refuse!("a model cannot have both instruments and the random effects {random}";
                "absorb the groups, as in y ~ (d ~ z) | g, or use cluster=");
        }
        Ok(())
    }
}
