//! Finds the k nearest observations in an index, and all that tie with the k-th. All distances here
//! are squared.
//!
//! They are summed with explicit vector instructions. Left to itself, the compiler moves the sums
//! between registers in the innermost loop.

use super::index::{Contents, Index, Intervals, Node, TILE};
use crate::numeric::stats::argmin;
use pulp::{Arch, Scalar, Simd, WithSimd};
use std::ops::Range;

/// Distances that were equal before standardising differ afterwards by rounding.
const TIE: f64 = 1.0 + 1e-9;
/// The reach before k observations are found: beyond any point that a `Scaler` gives.
const UNLIMITED_REACH: f64 = 1e305;

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub squared_distance: f64,
    pub contents: Contents,
}

pub fn ties_with(nearer: f64, further: f64) -> bool {
    further <= nearer * TIE
}

/// Buffers that are reused from query to query.
#[derive(Default)]
pub struct Lookup {
    found: Vec<Neighbour>,
    /// Nodes to visit, each after the distance to its box.
    pending: Vec<(f64, usize)>,
}

impl Index {
    /// The leaf that a point is nearest to. Queries sorted by it find their neighbours in the
    /// processor's cache.
    pub fn home(&self, query: &[f64]) -> usize {
        let mut node = 0;
        while let Node::Fork { children, boxes } = &self.nodes[node] {
            let distances = self.distances_to_boxes(Scalar::new(), *boxes, query);
            let nearest = argmin(distances.into_iter().take(children.len()));
            node = children.start + nearest.unwrap_or(0);
        }
        node
    }

    /// The neighbours, nearest first.
    pub fn nearest<'a>(&self, query: &[f64], k: f64, lookup: &'a mut Lookup) -> &'a [Neighbour] {
        lookup.found.clear();
        lookup.pending.push((0.0, 0));
        Arch::new().dispatch(Search {
            index: self,
            query,
            k,
            reach: UNLIMITED_REACH,
            lookup,
        });
        &lookup.found
    }

    /// Each is rounded as the distance to a site in that box is, and so is never the larger.
    #[inline(always)]
    fn distances_to_boxes<S: Simd>(&self, simd: S, boxes: usize, query: &[f64]) -> [f64; TILE] {
        let mut distances = [0.0; TILE];
        let sums = S::as_mut_simd_f64s(&mut distances).0;
        for (Intervals { low, high }, &coordinate) in self.boxes[boxes..].iter().zip(query) {
            let coordinate = simd.splat_f64s(coordinate);
            let ends = S::as_simd_f64s(low).0.iter().zip(S::as_simd_f64s(high).0);
            for (sum, (&low, &high)) in sums.iter_mut().zip(ends) {
                let nearest = simd.max_f64s(low, simd.min_f64s(high, coordinate));
                let gap = simd.sub_f64s(nearest, coordinate);
                *sum = simd.mul_add_e_f64s(gap, gap, *sum);
            }
        }
        distances
    }

    #[inline(always)]
    fn distances_to_sites<S: Simd>(&self, simd: S, tile: usize, query: &[f64]) -> [f64; TILE] {
        let mut distances = [0.0; TILE];
        let sums = S::as_mut_simd_f64s(&mut distances).0;
        for (sites, &coordinate) in self.tiles[tile * self.features..].iter().zip(query) {
            let coordinate = simd.splat_f64s(coordinate);
            for (sum, &site) in sums.iter_mut().zip(S::as_simd_f64s(&sites.0).0) {
                let gap = simd.sub_f64s(site, coordinate);
                *sum = simd.mul_add_e_f64s(gap, gap, *sum);
            }
        }
        distances
    }
}

struct Search<'a> {
    index: &'a Index,
    query: &'a [f64],
    k: f64,
    /// How far a neighbour may yet be.
    reach: f64,
    lookup: &'a mut Lookup,
}

impl WithSimd for Search<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let index = self.index;
        while let Some((distance, node)) = self.lookup.pending.pop() {
            match &index.nodes[node] {
                _ if distance > self.reach => {}
                Node::Fork { children, boxes } => {
                    self.put_off(
                        children,
                        &index.distances_to_boxes(simd, *boxes, self.query),
                    );
                }
                Node::Leaf { tiles } => {
                    for tile in tiles.clone() {
                        self.admit_near(tile, &index.distances_to_sites(simd, tile, self.query));
                    }
                }
            }
        }
    }
}

impl Search<'_> {
    /// Lists the children that are within reach, to be visited.
    #[inline(always)]
    fn put_off(&mut self, children: &Range<usize>, distances: &[f64; TILE]) {
        let pending = &mut self.lookup.pending;
        let known = pending.len();
        for lane in lanes_within(distances, self.reach).take_while(|&lane| lane < children.len()) {
            pending.push((distances[lane], children.start + lane));
        }
        // The nearest go first. Among leaves, that repays sorting only at the start.
        let has_forks = matches!(self.index.nodes[children.start], Node::Fork { .. });
        if has_forks || self.reach == UNLIMITED_REACH {
            pending[known..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        }
    }

    /// Admits the tile's sites that are within reach, which narrows it.
    #[inline(always)]
    fn admit_near(&mut self, tile: usize, distances: &[f64; TILE]) {
        for lane in lanes_within(distances, self.reach) {
            let neighbour = Neighbour {
                squared_distance: distances[lane],
                contents: self.index.contents[tile * TILE + lane],
            };
            // With no features even a spare lane is at distance zero.
            if neighbour.squared_distance <= self.reach && neighbour.contents.observations > 0.0 {
                self.reach = admit(&mut self.lookup.found, neighbour, self.k).unwrap_or(self.reach);
            }
        }
    }
}

/// By a mask, so that a tile with none in reach costs one branch.
#[inline(always)]
fn lanes_within(distances: &[f64; TILE], reach: f64) -> impl Iterator<Item = usize> + use<> {
    let mut mask = 0u32;
    for (lane, distance) in distances.iter().enumerate() {
        mask |= u32::from(*distance <= reach) << lane;
    }
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}

/// Adds a neighbour and drops those no longer needed. Gives how far the others may be, once there
/// are k.
fn admit(found: &mut Vec<Neighbour>, neighbour: Neighbour, k: f64) -> Option<f64> {
    let place = found
        .iter()
        .rposition(|other| other.squared_distance <= neighbour.squared_distance)
        .map_or(0, |before| before + 1);
    found.insert(place, neighbour);
    let reach = kth_distance(found, k)? * TIE;
    while found.last()?.squared_distance > reach {
        found.pop();
    }
    Some(reach)
}

fn kth_distance(found: &[Neighbour], k: f64) -> Option<f64> {
    let mut observations = 0.0;
    for neighbour in found {
        observations += neighbour.contents.observations;
        if observations >= k {
            return Some(neighbour.squared_distance);
        }
    }
    None
}
