//! Dealing observations out to folds. The copies that a frequency stands for are dealt as the rows
//! of the expanded table would be, without making that table.

use crate::numeric::random::Random;
use crate::table::Rows;

/// From this many copies to a fold, their number is drawn at once from a normal distribution, which
/// is then close to the hypergeometric. Time so grows with the rows, not with the frequencies.
const MANY_PER_FOLD: f64 = 20.0;

/// So many copies in a row go to one fold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share {
    pub fold: u32,
    pub copies: f64,
}

/// The part of one row that is in one fold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Portion {
    pub position: u32,
    pub fold: u32,
    pub frequency: f64,
}

impl Portion {
    pub fn whole(rows: &Rows, position: usize, fold: u32) -> Self {
        Self {
            position: position as u32,
            fold,
            frequency: rows.frequency(position),
        }
    }
}

/// A fractional frequency ends in one lighter copy.
pub fn copies_of(rows: &Rows, positions: &[u32]) -> f64 {
    let frequencies = positions.iter().map(|&at| rows.frequency(at as usize));
    frequencies.map(f64::ceil).sum()
}

/// The folds' places, drawn without replacement, so that the folds end up of equal size.
pub struct Urn {
    places: Vec<f64>,
    places_left: f64,
    random: Random,
}

impl Urn {
    pub fn new(copies: f64, folds: usize, seed: u64) -> Self {
        let each = (copies / folds as f64).floor();
        let larger_folds = copies - each * folds as f64;
        let size = |fold: usize| each + f64::from((fold as f64) < larger_folds);
        Self {
            places: (0..folds).map(size).collect(),
            places_left: copies,
            random: Random::new(seed),
        }
    }

    /// Replaces `shares` by the folds of the next `copies`.
    pub fn draw(&mut self, copies: f64, shares: &mut Vec<Share>) {
        shares.clear();
        if copies > MANY_PER_FOLD * self.places.len() as f64 {
            self.draw_at_once(copies, shares);
            return;
        }
        for _ in 0..copies as usize {
            let fold = self.draw_one();
            shares.push(Share { fold, copies: 1.0 });
        }
        // The copies are alike, so only how many go to each fold matters.
        shares.sort_unstable_by_key(|share| share.fold);
    }

    fn draw_one(&mut self) -> u32 {
        let mut place = (self.random.uniform() * self.places_left).floor();
        let mut fold = 0;
        while fold + 1 < self.places.len() && place >= self.places[fold] {
            place -= self.places[fold];
            fold += 1;
        }
        self.places[fold] -= 1.0;
        self.places_left -= 1.0;
        fold as u32
    }

    fn draw_at_once(&mut self, copies: f64, shares: &mut Vec<Share>) {
        let mut undealt = copies;
        let mut open_places = self.places_left;
        for (fold, places) in (0..).zip(&mut self.places) {
            let chance = *places / open_places.max(1.0);
            let finite_correction = (open_places - undealt) / (open_places - 1.0).max(1.0);
            let variance = undealt * chance * (1.0 - chance) * finite_correction;
            let drawn = undealt * chance + variance.max(0.0).sqrt() * self.random.normal();
            open_places -= *places;
            let fewest = (undealt - open_places).max(0.0);
            let taken = drawn.round().max(fewest).min(undealt.min(*places));
            shares.push(Share {
                fold,
                copies: taken,
            });
            *places -= taken;
            undealt -= taken;
        }
        self.places_left -= copies;
    }
}

/// Gives the rows' copies, in order, to the shares, in order. No fold may recur after another.
pub fn hand_out(rows: &Rows, positions: &[u32], shares: &[Share], portions: &mut Vec<Portion>) {
    let mut shares = shares.iter().copied();
    let mut share = Share {
        fold: 0,
        copies: 0.0,
    };
    for &position in positions {
        let mut undealt = rows.frequency(position as usize);
        while undealt > 0.0 {
            if share.copies <= 0.0 {
                // Beyond 2⁵³ the copies cannot be counted exactly, so the last share takes the rest.
                let rest = Share {
                    copies: f64::INFINITY,
                    ..share
                };
                share = shares.next().unwrap_or(rest);
                continue;
            }
            let frequency = undealt.min(share.copies);
            undealt -= frequency;
            share.copies -= frequency.ceil();
            match portions.last_mut() {
                Some(last) if last.position == position && last.fold == share.fold => {
                    last.frequency += frequency;
                }
                _ => portions.push(Portion {
                    position,
                    fold: share.fold,
                    frequency,
                }),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Table;

    #[test]
    fn folds_end_up_equal_however_the_copies_are_drawn() {
        let runs = [1.0, 5.0, 1e12, 400.0, 3.0, 2.0];
        let mut urn = Urn::new(runs.iter().sum(), 3, 1);
        let mut sizes = [0.0; 3];
        let mut shares = Vec::new();
        for copies in runs {
            urn.draw(copies, &mut shares);
            assert_eq!(shares.iter().map(|share| share.copies).sum::<f64>(), copies);
            for share in &shares {
                sizes[share.fold as usize] += share.copies;
            }
        }
        assert_eq!(sizes, [333333333471.0, 333333333470.0, 333333333470.0]);
    }

    #[test]
    fn a_row_is_split_where_a_share_ends_among_its_copies() {
        let rows = Rows::all(&Table::empty(2)).with_frequencies(Some(vec![2.5, 2.0]));
        let shares = [(0, 1.0), (1, 3.0), (2, 1.0)].map(|(fold, copies)| Share { fold, copies });
        let mut portions = Vec::new();
        hand_out(&rows, &[0, 1], &shares, &mut portions);
        let found: Vec<_> = portions
            .iter()
            .map(|portion| (portion.position, portion.fold, portion.frequency))
            .collect();
        assert_eq!(found, [(0, 0, 1.0), (0, 1, 1.5), (1, 1, 1.0), (1, 2, 1.0)]);
    }
}
