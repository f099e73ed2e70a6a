//! Grows one tree of a forest, trying a few columns at each node.
//!
//! A numeric column is cut into buckets afresh at each node, over the bins that the node's rows
//! span. Splits so become finer with depth, and nothing is sorted.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::ensemble::bins::Binned;
use crate::estimators::ensemble::nodes::Tree;
use crate::estimators::ensemble::split::{LEAST_SHARE, Rule, Split, SplitSearch, Sums, partition};
use crate::estimators::ensemble::training::UnitScale;
use crate::numeric::random::Random;
use std::ops::Range;

/// As many as a byte tells apart.
const BUCKETS: usize = 256;
const WORD_BITS: usize = u64::BITS as usize;

/// A row of the tree's sample.
#[derive(Clone, Copy)]
pub struct Member {
    pub row: u32,
    pub sums: Sums,
}

/// What the trees of a forest have in common.
pub struct Plan<'a> {
    pub columns: &'a [Binned],
    pub features: usize,
    /// In a leaf.
    pub fewest_observations: f64,
    pub scale: UnitScale,
}

pub struct Grown {
    pub tree: Tree,
    /// By column.
    pub gains: Vec<f64>,
}

struct Grower<'a> {
    plan: &'a Plan<'a>,
    /// The columns, of which each node shuffles as many as it needs.
    deck: Vec<usize>,
    random: &'a mut Random,
    /// The bins of the node's rows in the column that is being tried.
    codes: Vec<u16>,
    /// These two are zero between uses.
    buckets: [Sums; BUCKETS],
    by_level: Vec<Sums>,
    levels: Vec<(u16, Sums)>,
}

impl Plan<'_> {
    pub fn grow(
        &self,
        mut members: Vec<Member>,
        random: &mut Random,
        context: &Context,
    ) -> Result<Grown> {
        let mut grower = Grower::new(self, random);
        let mut spare = members.clone();
        let mut tree = Tree::of_one_leaf();
        let mut gains = vec![0.0; self.columns.len()];
        let mut buds: Vec<(usize, Range<usize>)> = vec![(0, 0..members.len())];
        while let Some((node, range)) = buds.pop() {
            context.checkpoint()?;
            let members = &mut members[range.clone()];
            let mut whole = Sums::ZERO;
            members.iter().for_each(|member| whole += member.sums);
            let Some(mut split) = grower.best_split(members, whole) else {
                tree.nodes[node].value = self.scale.undo(whole.mean());
                continue;
            };
            let binned = &self.columns[split.column];
            let middle = range.start + divide(members, &mut spare, &binned.codes, &mut split.rule);
            let first = tree.nodes.len();
            buds.extend([(first + 1, middle..range.end), (first, range.start..middle)]);
            gains[split.column] += split.gain;
            tree.fork(node, split.column, binned, split.rule);
        }
        tree.nodes.shrink_to_fit();
        Ok(Grown { tree, gains })
    }
}

/// Gives the length of the first side. A rule between buckets becomes one between the nearest bins
/// that have rows, so that its limit lies in the middle of the gap.
fn divide(members: &mut [Member], spare: &mut [Member], codes: &[u16], rule: &mut Rule) -> usize {
    let code = |member: &Member| codes[member.row as usize];
    match rule {
        Rule::Levels(levels) => {
            partition(members, spare, |it| levels.binary_search(&code(it)).is_ok())
        }
        Rule::Between { below, above } => {
            let start = *above;
            let first = partition(members, spare, |member| code(member) >= start);
            *below = members[..first].iter().map(code).fold(0, u16::max);
            *above = members[first..].iter().map(code).fold(u16::MAX, u16::min);
            first
        }
    }
}

/// The places of the bits that are set, ascending.
fn set_bits(mut words: [u64; BUCKETS / WORD_BITS]) -> impl Iterator<Item = usize> {
    let mut index = 0;
    std::iter::from_fn(move || {
        while *words.get(index)? == 0 {
            index += 1;
        }
        let bit = words[index].trailing_zeros() as usize;
        words[index] &= words[index] - 1;
        Some(index * WORD_BITS + bit)
    })
}

impl<'a> Grower<'a> {
    fn new(plan: &'a Plan<'a>, random: &'a mut Random) -> Self {
        let factors = plan.columns.iter().filter(|it| it.bounds.is_none());
        let most_levels = factors.map(|factor| factor.bins).max().unwrap_or(0);
        Self {
            plan,
            deck: (0..plan.columns.len()).collect(),
            random,
            codes: Vec::new(),
            buckets: [Sums::ZERO; BUCKETS],
            by_level: vec![Sums::ZERO; most_levels],
            levels: Vec::new(),
        }
    }

    /// A column that is constant in the node does not count as tried.
    fn best_split(&mut self, members: &[Member], whole: Sums) -> Option<Split> {
        let least_weight = LEAST_SHARE * whole.weight();
        let mut search = SplitSearch::new(whole, self.plan.fewest_observations, least_weight);
        if search.is_hopeless() {
            return None;
        }
        let mut tried = 0;
        for place in 0..self.deck.len() {
            let drawn = place + self.random.below(self.deck.len() - place);
            self.deck.swap(place, drawn);
            tried += usize::from(self.try_column(self.deck[place], members, &mut search));
            if tried == self.plan.features {
                break;
            }
        }
        search.best
    }

    /// Whether the column varies among the members.
    fn try_column(&mut self, column: usize, members: &[Member], search: &mut SplitSearch) -> bool {
        let binned = &self.plan.columns[column];
        self.codes.clear();
        let codes = members.iter().map(|it| binned.codes[it.row as usize]);
        self.codes.extend(codes);
        let widen = |(low, high): (u16, u16), &code: &u16| (low.min(code), high.max(code));
        let (low, high) = self.codes.iter().fold((u16::MAX, 0), widen);
        if low >= high {
            return false;
        }
        if binned.bounds.is_some() {
            self.try_buckets(column, members, (low, high), search);
        } else {
            self.sum_by_level(members);
            search.try_levels(column, &mut self.levels);
        }
        true
    }

    fn try_buckets(
        &mut self,
        column: usize,
        members: &[Member],
        (low, high): (u16, u16),
        search: &mut SplitSearch,
    ) {
        let shift = ((high - low).ilog2() + 1).saturating_sub(BUCKETS.ilog2());
        let mut occupied = [0; BUCKETS / WORD_BITS];
        for (member, code) in members.iter().zip(&self.codes) {
            let bucket = usize::from(((code - low) >> shift) as u8);
            self.buckets[bucket] += member.sums;
            occupied[bucket / WORD_BITS] |= 1 << (bucket % WORD_BITS);
        }
        let take = |bucket: usize| {
            let sums = std::mem::replace(&mut self.buckets[bucket], Sums::ZERO);
            (low + ((bucket as u16) << shift), sums)
        };
        search.try_numbers(column, set_bits(occupied).map(take));
    }

    fn sum_by_level(&mut self, members: &[Member]) {
        self.levels.clear();
        for (member, &level) in members.iter().zip(&self.codes) {
            let sums = &mut self.by_level[usize::from(level)];
            if sums.observations() == 0.0 {
                self.levels.push((level, Sums::ZERO));
            }
            *sums += member.sums;
        }
        for (level, sums) in &mut self.levels {
            std::mem::swap(sums, &mut self.by_level[usize::from(*level)]);
        }
    }
}
