//! Choosing columns by their position or by a piece of their names.

use crate::error::Result;
use crate::syntax::{BinaryOp, Expr, ExprKind, name_as_typed};
use crate::table::frame::Table;
use crate::table::vector::Vector;
use crate::words::{alternatives, listed, quoted};
use foldhash::HashSet;

pub enum Selection<'a> {
    /// `a:d`.
    Range(&'a Expr, &'a Expr),
    /// `starts("x")` and the like.
    Pieces(Place, &'a Expr),
}

impl<'a> Selection<'a> {
    pub fn of(expr: &'a Expr) -> Option<Self> {
        if let ExprKind::Binary(BinaryOp::Colon, first, last) = &expr.ungrouped().kind {
            return Some(Self::Range(first, last));
        }
        // With two arguments, `contains` is the function of text.
        let (name, [only]) = expr.as_call()? else {
            return None;
        };
        let place = Place::ALL.into_iter().find(|place| place.name() == name)?;
        let is_piece = matches!(only.name.as_deref(), None | Some("piece"));
        is_piece.then_some(Self::Pieces(place, &only.value))
    }
}

/// Where in a name a piece is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Start,
    End,
    Anywhere,
}

impl Place {
    const ALL: [Self; 3] = [Self::Start, Self::End, Self::Anywhere];

    /// Of the call that asks for it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Start => "starts",
            Self::End => "ends",
            Self::Anywhere => "contains",
        }
    }

    fn phrase(self) -> &'static str {
        match self {
            Self::Start => "starts with",
            Self::End => "ends with",
            Self::Anywhere => "contains",
        }
    }

    fn has(self, name: &str, piece: &str) -> bool {
        match self {
            Self::Start => name.starts_with(piece),
            Self::End => name.ends_with(piece),
            Self::Anywhere => name.contains(piece),
        }
    }

    /// In the table's order. A piece that no name has is probably mistyped, and is refused.
    pub fn names_in(self, table: &Table, pieces: &Vector) -> Result<Vec<String>> {
        let codes = pieces.distinct().into_iter();
        let pieces: Vec<String> = codes.filter_map(|code| pieces.spell(code)).collect();
        if pieces.is_empty() {
            refuse!("the list of pieces is empty"; "give at least one");
        }
        let is_unused = |piece: &&String| !table.names().any(|name| self.has(name, piece));
        let unused: Vec<&String> = pieces.iter().filter(is_unused).collect();
        if !unused.is_empty() {
            let unused = alternatives(unused.into_iter().map(|piece| quoted(piece)));
            refuse!("{} has no column whose name {} {unused}", table.name, self.phrase();
                "letter case counts; its columns are {}", listed(table.names().map(name_as_typed)));
        }
        let is_chosen = |name: &&str| pieces.iter().any(|piece| self.has(name, piece));
        Ok(table.names().filter(is_chosen).map(str::to_owned).collect())
    }
}

/// From one column to another, both included, and backwards if `last` comes first.
pub fn names_between(table: &Table, first: &str, last: &str) -> Vec<String> {
    let position = |wanted| table.names().take_while(|name| *name != wanted).count();
    let from = position(first);
    let to = position(last);
    let between = table.names().take(from.max(to) + 1).skip(from.min(to));
    let mut names: Vec<String> = between.map(str::to_owned).collect();
    if to < from {
        names.reverse();
    }
    names
}

/// The columns chosen so far. Where a selection overlaps another choice, a column counts once, in
/// its first place. One that is named twice outright is the command's to judge.
#[derive(Default)]
pub struct Chosen {
    named: HashSet<String>,
    selected: HashSet<String>,
}

impl Chosen {
    /// Whether the column is to be added.
    pub fn add_named(&mut self, name: &str) -> bool {
        self.named.insert(name.to_owned());
        !self.selected.contains(name)
    }

    /// Those of the columns that are to be added.
    pub fn add_selected(&mut self, names: Vec<String>) -> Vec<String> {
        let mut fresh = Vec::new();
        for name in names {
            if !self.named.contains(&name) && self.selected.insert(name.clone()) {
                fresh.push(name);
            }
        }
        fresh
    }
}
