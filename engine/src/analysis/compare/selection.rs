//! Which coefficients are shown, and in what order.

use super::terms::{TermGroup, line_up};
use crate::error::{Error, Result, Span};
use crate::model::Fit;
use foldhash::HashSet;

/// A term or a coefficient, as it was typed.
#[derive(Clone)]
pub struct Choice {
    pub text: String,
    pub span: Span,
}

#[derive(Default)]
pub struct Selection {
    /// `None` keeps all.
    pub keep: Option<Vec<Choice>>,
    pub drop: Vec<Choice>,
}

/// A coefficient, by its term's place in the line-up and its own in the term.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub group: usize,
    pub row: usize,
}

/// The terms and coefficients of some models, by name.
pub struct Vocabulary<'a> {
    pub(super) groups: Vec<TermGroup<'a>>,
}

/// The same however it is spaced or quoted, and for `a:b` as for `b:a`.
pub fn spelling(text: &str) -> Vec<String> {
    let plain = text.replace([' ', '`', '"'], "");
    let mut parts: Vec<String> = plain.split(':').map(str::to_owned).collect();
    parts.sort();
    parts
}

impl<'a> Vocabulary<'a> {
    pub fn of(models: &[&'a Fit]) -> Self {
        let groups = line_up(models);
        Self { groups }
    }

    pub fn has(&self, text: &str) -> bool {
        !self.named(text).is_empty()
    }

    /// By the exact name; or else by its spelling; or else as the column that a term is made from,
    /// as `year` is in `factor(year)`.
    pub(super) fn named(&self, text: &str) -> Vec<Place> {
        let exact = self.places(|group, label| group.label == text || label == text);
        if !exact.is_empty() {
            return exact;
        }
        let wanted = spelling(text);
        let alike = self
            .places(|group, label| spelling(&group.label) == wanted || spelling(label) == wanted);
        if !alike.is_empty() {
            return alike;
        }
        self.places(|group, _| is_made_from(group, text))
    }

    fn places(&self, is_wanted: impl Fn(&TermGroup, &str) -> bool) -> Vec<Place> {
        let mut places = Vec::new();
        for (group, term) in self.groups.iter().enumerate() {
            let rows = (0..term.rows.len()).filter(|&row| is_wanted(term, term.rows[row].label));
            places.extend(rows.map(|row| Place { group, row }));
        }
        places
    }

    fn require(&self, choice: &Choice) -> Result<Vec<Place>> {
        let places = self.named(&choice.text);
        if places.is_empty() {
            return Err(self.unknown(choice, &[]));
        }
        Ok(places)
    }

    /// `others` are names that would have been right too.
    pub(super) fn unknown(&self, choice: &Choice, others: &[&str]) -> Error {
        let terms: Vec<&str> = self.groups.iter().map(|it| it.label.as_str()).collect();
        let mut known = [&terms, others].concat();
        let rows = self.groups.iter().flat_map(|group| &group.rows);
        known.extend(rows.map(|row| row.label));
        let otherwise = if terms.is_empty() {
            "these models have no coefficients".to_owned()
        } else {
            format!("the terms are {}", crate::words::listed(terms))
        };
        error!("no model has a term or a coefficient {}", choice.text)
            .suggest(&choice.text, &known, otherwise)
            .at(&choice.span)
    }
}

fn is_made_from(group: &TermGroup, column: &str) -> bool {
    let [variable] = group.variables[..] else {
        return false;
    };
    let columns = variable.columns();
    !columns.is_empty() && columns.iter().all(|it| it.column_name() == Some(column))
}

impl Selection {
    pub(super) fn shown(&self, vocabulary: &Vocabulary) -> Result<Vec<Place>> {
        let mut shown = self.kept(vocabulary)?;
        let mut dropped = HashSet::default();
        for choice in &self.drop {
            let places: HashSet<Place> = vocabulary.require(choice)?.into_iter().collect();
            if !shown.iter().any(|place| places.contains(place)) {
                let error = error!("{} is not among the terms of keep=", choice.text;
                    "leave it out of drop=");
                return Err(error.at(&choice.span));
            }
            dropped.extend(places);
        }
        shown.retain(|place| !dropped.contains(place));
        Ok(shown)
    }

    fn kept(&self, vocabulary: &Vocabulary) -> Result<Vec<Place>> {
        let Some(keep) = &self.keep else {
            let mut all = vocabulary.places(|group, _| !group.is_smooth());
            all.sort_by_key(|place| !vocabulary.groups[place.group].is_intercept());
            return Ok(all);
        };
        let mut kept = Vec::new();
        for choice in keep {
            kept.extend(vocabulary.require(choice)?);
        }
        let mut seen = HashSet::default();
        kept.retain(|&place| seen.insert(place));
        Ok(kept)
    }
}
