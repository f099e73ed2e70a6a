//! How many of the effects are free: the rank of all the factors' dummies.
//!
//! Effects that change no fitted value give all rows of a group the same sum over their nodes.
//! Where two such rows differ in one factor alone, that makes two nodes equal, and they are merged
//! into a *class*. This settles two factors, and most cases of more. What is left is eliminated
//! exactly, modulo a prime.

use super::schur::Schur;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::levels::DisjointSets;

/// 2³¹ − 1. The rank modulo a prime is less only if the prime divides every largest minor.
const PRIME: u64 = (1 << 31) - 1;
/// Each pass merges what the last made possible; the elimination does any that are left.
const MERGING_PASSES: usize = 4;
/// The entries that the elimination may handle: about a twentieth of a second, and then for each row
/// about as long as the fit takes.
const LEAST_BUDGET: usize = 20_000_000;
const BUDGET_PER_ROW: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rank {
    /// The constant is among them.
    pub count: usize,
    /// If not, the count may be too high, which makes tests cautious.
    pub is_exact: bool,
}

/// The classes in which two rows differ.
fn find_differences(
    schur: &Schur,
    classes: &mut DisjointSets,
    rows: [usize; 2],
    out: &mut Vec<[u32; 2]>,
) {
    out.clear();
    for (&a, &b) in schur.nodes_of(rows[0]).iter().zip(schur.nodes_of(rows[1])) {
        if a != b {
            let pair = [classes.find(a), classes.find(b)];
            if pair[0] != pair[1] {
                out.push(pair);
            }
        }
    }
}

/// One pass, which stops at `most` merges. Says whether it accounted for every row.
fn merge_equal_nodes(schur: &Schur, classes: &mut DisjointSets, most: usize) -> bool {
    let mut is_settled = true;
    let mut differences = Vec::new();
    for rows in schur.groups() {
        if classes.merges() == most {
            return true;
        }
        for row in rows.start + 1..rows.end {
            find_differences(schur, classes, [row - 1, row], &mut differences);
            match differences[..] {
                [] => {}
                [[a, b]] => classes.merge(a, b),
                _ => is_settled = false,
            }
        }
    }
    is_settled
}

/// Classes, descending, with their coefficients.
type Equation = Vec<(u32, u64)>;

fn inverse(value: u64) -> u64 {
    // By Fermat's little theorem.
    let bits = (0..u64::BITS).rev().map(|bit| (PRIME - 2) >> bit & 1);
    bits.fold(1, |power, bit| {
        power * power % PRIME * if bit == 1 { value } else { 1 } % PRIME
    })
}

/// Writes `equation` less the multiple of `pivot`, which leads with 1, that cancels its first term.
fn cancel(equation: &Equation, pivot: &Equation, out: &mut Equation) {
    let multiple = PRIME - equation[0].1;
    let mut own = equation.iter().copied().peekable();
    out.clear();
    for &(class, coefficient) in pivot {
        while let Some(term) = own.next_if(|term| term.0 > class) {
            out.push(term);
        }
        let present = own.next_if(|term| term.0 == class).map_or(0, |term| term.1);
        let sum = (present + multiple * coefficient) % PRIME;
        if sum != 0 {
            out.push((class, sum));
        }
    }
    out.extend(own);
}

/// The rank, up to `most`, of the equations among the classes; `None` if that takes too long.
fn eliminate(
    schur: &Schur,
    classes: &mut DisjointSets,
    most: usize,
    context: &Context,
) -> Result<Option<usize>> {
    let budget = LEAST_BUDGET + BUDGET_PER_ROW * schur.row_count();
    let mut pivots = vec![Equation::new(); schur.size()];
    let mut differences = Vec::new();
    let mut equation = Equation::new();
    let mut reduced = Equation::new();
    let mut rank = 0;
    let mut work = 0;
    for rows in schur.groups() {
        context.checkpoint()?;
        for row in rows.start + 1..rows.end {
            if rank == most || work > budget {
                return Ok((rank == most).then_some(rank));
            }
            find_differences(schur, classes, [rows.start, row], &mut differences);
            equation.clear();
            equation.extend(
                differences
                    .iter()
                    .flat_map(|&[a, b]| [(a, 1), (b, PRIME - 1)]),
            );
            equation.sort_unstable_by(|a, b| b.cmp(a));
            while let Some(&(class, leading)) = equation.first() {
                let pivot = &mut pivots[class as usize];
                if pivot.is_empty() {
                    let scale = inverse(leading);
                    pivot.extend(equation.iter().map(|term| (term.0, term.1 * scale % PRIME)));
                    rank += 1;
                    break;
                }
                work += equation.len() + pivot.len();
                cancel(&equation, pivot, &mut reduced);
                std::mem::swap(&mut equation, &mut reduced);
            }
        }
    }
    Ok(Some(rank))
}

/// The sum of the ranks that the factors would have, each alone beside the leading one.
fn separate_ranks(schur: &Schur) -> usize {
    let mut classes = DisjointSets::new(schur.size());
    for rows in schur.groups() {
        for row in rows.start + 1..rows.end {
            for (&a, &b) in schur.nodes_of(row - 1).iter().zip(schur.nodes_of(row)) {
                classes.merge(a, b);
            }
        }
    }
    classes.merges()
}

pub fn rank(schur: &Schur, context: &Context) -> Result<Rank> {
    let used = |weights: &[f64]| weights.iter().filter(|&&weight| weight > 0.0).count();
    let with_groups = |count: usize, is_exact: bool| Rank {
        count: used(&schur.group_weights) + count,
        is_exact,
    };
    // Each factor repeats the constant.
    let most = used(&schur.node_weights).saturating_sub(schur.factors.len());
    let mut classes = DisjointSets::new(schur.size());
    for _ in 0..MERGING_PASSES {
        context.checkpoint()?;
        let before = classes.merges();
        if merge_equal_nodes(schur, &mut classes, most) {
            return Ok(with_groups(classes.merges(), true));
        }
        if classes.merges() == before {
            break;
        }
    }
    let bound = separate_ranks(schur);
    let merges = classes.merges();
    let further = eliminate(schur, &mut classes, bound - merges, context)?;
    Ok(match further {
        Some(further) => with_groups(merges + further, true),
        None => with_groups(bound, false),
    })
}
