//! Sets of terms, with the operations that a formula's operators stand for.

use crate::context::{Context, MAX_TERMS};
use crate::error::Result;
use crate::words::grouped;
use foldhash::HashSet;

/// Positions among a formula's variables, in the order typed.
pub type Term = Vec<usize>;

#[derive(Clone, Default)]
pub(super) struct TermSet {
    /// In order of appearance.
    pub list: Vec<Term>,
    /// `None` if nothing was said of it.
    pub intercept: Option<bool>,
    keys: HashSet<Term>,
}

/// A term's variables in sorted order, since `a:b` is `b:a`.
fn key(term: &Term) -> Term {
    let mut key = term.clone();
    key.sort_unstable();
    key
}

impl TermSet {
    pub fn of_intercept(is_present: bool) -> Self {
        Self {
            intercept: Some(is_present),
            ..Self::default()
        }
    }

    pub fn push(&mut self, term: Term) -> Result<()> {
        if self.keys.insert(key(&term)) {
            self.list.push(term);
        }
        if self.list.len() > MAX_TERMS {
            refuse!("the formula expands to more than {} terms", grouped(MAX_TERMS);
                "cross fewer variables, or lower the power");
        }
        Ok(())
    }

    pub fn contains(&self, term: &Term) -> bool {
        self.keys.contains(&key(term))
    }

    pub fn plus(mut self, other: TermSet) -> Result<Self> {
        for term in other.list {
            self.push(term)?;
        }
        self.intercept = other.intercept.or(self.intercept);
        Ok(self)
    }

    pub fn minus(mut self, other: &TermSet) -> Self {
        self.list.retain(|term| !other.keys.contains(&key(term)));
        self.keys.retain(|key| !other.keys.contains(key));
        if let Some(is_present) = other.intercept {
            self.intercept = Some(!is_present);
        }
        self
    }

    /// `left:right`: each term of one with each term of the other.
    pub fn interactions(left: &[Term], right: &[Term], context: &Context) -> Result<Self> {
        let mut products = Self::default();
        for a in left {
            context.checkpoint()?;
            for b in right {
                let new = b.iter().filter(|variable| !a.contains(variable));
                products.push(a.iter().chain(new).copied().collect())?;
            }
        }
        Ok(products)
    }

    /// `self * other`
    pub fn crossed(self, other: TermSet, context: &Context) -> Result<Self> {
        let products = Self::interactions(&self.list, &other.list, context)?;
        self.plus(other)?.plus(products)
    }

    /// `self / inner`: these terms, and each inner one within all their variables together.
    pub fn nesting(self, inner: &TermSet, context: &Context) -> Result<Self> {
        let mut seen = HashSet::default();
        let mut outer = Term::new();
        for &variable in self.list.iter().flatten() {
            if seen.insert(variable) {
                outer.push(variable);
            }
        }
        self.plus(Self::interactions(&[outer], &inner.list, context)?)
    }

    /// `self ^ degree`: all interactions of up to that many terms.
    pub fn power(&self, degree: usize, context: &Context) -> Result<Self> {
        let mut all = self.clone();
        let mut newest = 0;
        for _ in 1..degree {
            let products = Self::interactions(&all.list[newest..], &self.list, context)?;
            newest = all.list.len();
            all = all.plus(products)?;
            if all.list.len() == newest {
                break;
            }
        }
        Ok(all)
    }
}
