//! Drawing rows at random in one pass, from a table of any length.
//!
//! Each row has a ticket, a hash of the seed and its place in the files. Those with the lowest
//! tickets, in that order, are a simple random sample, whichever machines read them.

use super::draw::piece_of;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::random::{Random, mix};
use crate::scan::{ColumnSet, Merge, Statistic};
use crate::table::{Rows, Table, verbs};
use serde::{Deserialize, Serialize};

/// Tickets are looked at up to a bound that leaves this many standard deviations more rows than are
/// wanted. The chance of too few is then below 10⁻²⁰.
const SPARE_DEVIATIONS: f64 = 10.0;
/// Small tables take far more room than their rows do, so no more are held apart.
const MAX_PIECES: usize = 256;

#[derive(Serialize, Deserialize)]
pub(super) struct Lottery {
    names: Vec<String>,
    seed: u64,
    wanted: usize,
    /// No higher ticket can win.
    bound: u64,
}

/// The rows that may yet win.
#[derive(Serialize, Deserialize)]
pub(super) struct Pool {
    wanted: usize,
    bound: u64,
    /// All the rows that have been seen.
    row_count: usize,
    pieces: Vec<Table>,
    /// Of the pieces' rows, end to end.
    tickets: Vec<u64>,
}

/// `count` rows, or without `replace` all if there are fewer. The table has `least_rows` at least.
pub fn draw_by_lot(
    table: &Table,
    count: usize,
    replace: bool,
    least_rows: usize,
    random: &mut Random,
    context: &Context,
) -> Result<Table> {
    let expected =
        count as f64 + SPARE_DEVIATIONS * (count as f64).sqrt() + SPARE_DEVIATIONS.powi(2);
    let lottery = Lottery {
        names: table.names().map(str::to_owned).collect(),
        seed: random.seed(),
        wanted: count,
        // A share above one comes to the highest ticket.
        bound: (expected / least_rows as f64 * u64::MAX as f64) as u64,
    };
    let rows = Rows::all(table);
    let mut pool = rows.pass(&lottery, context)?;
    rows.known_to_be(pool.row_count);
    pool.keep_lowest()?;
    let mut winners = pool.pieces.remove(0);
    if replace {
        winners = winners.take(with_repeats(count, pool.row_count, random))?;
    }
    Ok(winners.derived_from(table))
}

/// Draws with replacement, as positions among the winners. Each is of a row that came before, or
/// else of the next winner.
fn with_repeats(count: usize, row_count: usize, random: &mut Random) -> Vec<u32> {
    let mut distinct = 0;
    let mut draw = |_| {
        let position = random.below(row_count).min(distinct);
        distinct = distinct.max(position + 1);
        position as u32
    };
    (0..count).map(&mut draw).collect()
}

impl Statistic for Lottery {
    type State = Pool;

    const LABEL: &'static str = "sampling";

    fn columns(&self) -> ColumnSet {
        self.names.iter().map(String::as_str).collect()
    }

    fn of(&self, rows: &Rows, _: &Context) -> Result<Pool> {
        let ticket_of = |id: usize| {
            let numbering = rows.table.numbering().expect("a batch is numbered");
            let (part, position) = numbering.identity(id);
            mix(mix(self.seed, part as u64), position as u64)
        };
        let entries = rows.ids().map(ticket_of).enumerate();
        let (positions, tickets): (Vec<usize>, Vec<u64>) =
            entries.filter(|(_, ticket)| *ticket <= self.bound).unzip();
        Ok(Pool {
            wanted: self.wanted,
            bound: self.bound,
            row_count: rows.len(),
            pieces: vec![piece_of(rows, &self.names, positions.into_iter())?],
            tickets,
        })
    }
}

impl Pool {
    /// Leaves one piece, of as many rows as are wanted at most, in the order of their tickets.
    fn keep_lowest(&mut self) -> Result<()> {
        let mut order: Vec<u32> = (0..self.tickets.len() as u32).collect();
        order.sort_by_key(|&at| self.tickets[at as usize]);
        order.truncate(self.wanted);
        self.tickets = order.iter().map(|&at| self.tickets[at as usize]).collect();
        if self.tickets.len() == self.wanted {
            self.bound = self.tickets.last().copied().unwrap_or(0);
        }
        let pieces = std::mem::take(&mut self.pieces);
        self.pieces.push(verbs::stack(&pieces)?.take(order)?);
        Ok(())
    }
}

impl Merge for Pool {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.row_count += later.row_count;
        let bound = self.bound;
        let mut rest = &later.tickets[..];
        for piece in later.pieces {
            let (tickets, others) = rest.split_at(piece.height());
            rest = others;
            let left = verbs::filter(&piece, |row| tickets[row] <= bound)?;
            if left.height() > 0 {
                self.pieces.push(left);
                self.tickets
                    .extend(tickets.iter().filter(|&&it| it <= bound));
            }
        }
        if self.tickets.len() > 2 * self.wanted || self.pieces.len() > MAX_PIECES {
            self.keep_lowest()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_with_replacement_miss_a_share_of_one_over_e() {
        let draws = with_repeats(10_000, 10_000, &mut Random::new(1));
        let distinct = draws.iter().max().unwrap() + 1;
        assert!((6200..6450).contains(&distinct), "{distinct}");
    }
}
