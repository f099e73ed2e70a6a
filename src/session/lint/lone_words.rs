//! A word that is a whole statement, and so may be a command, a variable or a column.

use super::linter::Linter;
use crate::error::{Result, Span, nearest};
use crate::session::types::Effect;

/// A shorter command's neighbours are words, and so may be columns: `store` and `score`.
const SHORTEST_UNLIKE_A_COLUMN: usize = 7;

impl Linter {
    pub(super) fn lone_word(&mut self, word: &str, span: &Span) {
        if let Err(error) = self.judge_word(word) {
            self.report(error.at(span));
        }
    }

    fn judge_word(&mut self, word: &str) -> Result<()> {
        let is_value = self.session.is_known(word)
            || self.may_be_variable(word)
            || self.session.state.loaded.find(word).is_some();
        let may_be_column = self.doubts.has_unseen_data && !self.is_slip_of_a_command(word);
        if is_value || may_be_column || self.doubts.functions.contains(word) {
            return Ok(());
        }
        if let Some(command) = self.session.command(word) {
            self.doubts.has_unseen_data |= command.effect == Effect::Use;
            return command.signature.sort(&[]).map(drop);
        }
        let own = self.sort_for_own(word, &[]);
        own.unwrap_or_else(|| Err(self.session.unknown_word(word)))
    }

    /// `sumary` is, but not `effect` or `compared`.
    fn is_slip_of_a_command(&self, word: &str) -> bool {
        let names = self.session.commands().map(|it| it.signature.name);
        let long: Vec<&str> = names
            .filter(|name| name.len() >= SHORTEST_UNLIKE_A_COLUMN)
            .collect();
        let lower = word.to_lowercase();
        let is_akin = |name: &str| lower.starts_with(name) || name.starts_with(&lower);
        word.chars().all(char::is_alphabetic)
            && self.session.signature(word).is_none()
            && nearest(word, &long).is_some_and(|name| !is_akin(name))
    }
}
