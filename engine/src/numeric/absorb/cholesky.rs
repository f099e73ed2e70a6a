//! An approximate Cholesky factor of each factor's own block of the Schur complement.
//!
//! That block is the Laplacian of a graph, in which groups join the levels that they visit.
//! Eliminating a vertex would join all its neighbours in pairs. A random tree with the same
//! expectation takes the place of that clique, so the edges never grow in number (Kyng and
//! Sachdeva, 2016; Gao, Kyng and Spielman, 2023). The stream has a fixed seed.

use super::schur::{LANES, Lanes, Schur, add_lanes, merge_equal, reciprocal};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::numeric::random::{DEFAULT_SEED, Random};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// An edge is held at both ends, in lists with room to grow, and some times over in the factor.
const NUMBERS_PER_EDGE: f64 = 16.0;

/// A neighbour, and the weight of the edge to it.
type Edge = (u32, f64);

struct Pivot {
    node: usize,
    /// Zero for the last node of a connected set, whose value is held at zero.
    inverse: f64,
    /// Where its entries end.
    end: usize,
}

/// L D Lᵀ, by columns in the order of elimination.
#[derive(Default)]
pub struct Cholesky {
    pivots: Vec<Pivot>,
    /// Each neighbour's share of the pivot.
    shares: Vec<Edge>,
}

struct Graph {
    /// They may repeat a neighbour, or name one that is eliminated.
    edges: Vec<Vec<Edge>>,
    /// How many of each node's edges lead to nodes that remain.
    degrees: Vec<u32>,
    random: Random,
    tails: Vec<f64>,
}

impl Graph {
    fn join(&mut self, a: u32, b: u32, weight: f64) {
        for (from, to) in [(a, b), (b, a)] {
            self.edges[from as usize].push((to, weight));
            self.degrees[from as usize] += 1;
        }
    }

    /// Joins each of an eliminated vertex's distinct neighbours to a heavier one. Gives the pivot.
    fn sample_clique(&mut self, star: &mut [Edge]) -> f64 {
        star.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.tails.clear();
        let mut total = 0.0;
        for &(_, weight) in star.iter() {
            total += weight;
            self.tails.push(total);
        }
        for (heavier, &(node, weight)) in star.iter().enumerate().skip(1) {
            let available = self.tails[heavier - 1];
            let target = self.random.uniform() * available;
            let chosen = self.tails[..heavier - 1].partition_point(|&sum| sum < target);
            self.join(node, star[chosen].0, weight * (available / total));
        }
        total
    }

    /// What is left when the groups are eliminated.
    fn of(schur: &Schur, context: &Context) -> Result<Self> {
        let mut graph = Self {
            edges: vec![Vec::new(); schur.size()],
            degrees: vec![0; schur.size()],
            random: Random::new(DEFAULT_SEED),
            tails: Vec::new(),
        };
        let mut star = Vec::new();
        for rows in schur.groups() {
            context.checkpoint()?;
            for factor in 0..schur.factors.len() {
                let edge = |row: usize| (schur.nodes_of(row)[factor], schur.weight(row));
                star.clear();
                star.extend(rows.clone().map(edge));
                merge_equal(&mut star);
                graph.sample_clique(&mut star);
            }
        }
        for (edges, degree) in graph.edges.iter_mut().zip(&mut graph.degrees) {
            merge_equal(edges);
            *degree = edges.len() as u32;
        }
        Ok(graph)
    }
}

impl Cholesky {
    /// Nodes with few edges go first, so that chains and trees are eliminated exactly.
    pub fn new(schur: &Schur, context: &Context) -> Result<Self> {
        let most_edges = (schur.row_count() * schur.factors.len()) as f64;
        require_memory(NUMBERS_PER_EDGE * most_edges, "absorbing these effects")?;
        let mut graph = Graph::of(schur, context)?;
        let entry = |graph: &Graph, node: usize| Reverse((graph.degrees[node], node));
        let mut queue: BinaryHeap<_> = (0..schur.size()).map(|node| entry(&graph, node)).collect();
        let mut is_eliminated = vec![false; schur.size()];
        let mut factor = Self::default();
        while let Some(Reverse((degree, node))) = queue.pop() {
            if is_eliminated[node] {
                continue;
            }
            if degree < graph.degrees[node] {
                queue.push(entry(&graph, node));
                continue;
            }
            context.checkpoint()?;
            is_eliminated[node] = true;
            let mut star = std::mem::take(&mut graph.edges[node]);
            star.retain(|&(other, weight)| !is_eliminated[other as usize] && weight > 0.0);
            let before: Vec<_> = star.iter().map(|&(other, _)| other as usize).collect();
            merge_equal(&mut star);
            let degrees: Vec<_> = star.iter().map(|e| entry(&graph, e.0 as usize)).collect();
            for other in before {
                graph.degrees[other] = graph.degrees[other].saturating_sub(1);
            }
            let inverse = reciprocal(graph.sample_clique(&mut star));
            // A node whose degree has risen is put back when its old entry comes up.
            for Reverse((degree, other)) in degrees {
                if graph.degrees[other] < degree {
                    queue.push(entry(&graph, other));
                }
            }
            let shares = star
                .iter()
                .map(|&(other, weight)| (other, weight * inverse));
            factor.shares.extend(shares);
            let end = factor.shares.len();
            factor.pivots.push(Pivot { node, inverse, end });
        }
        Ok(factor)
    }

    fn shares_of(&self, position: usize) -> &[Edge] {
        let start = position.checked_sub(1).map_or(0, |at| self.pivots[at].end);
        &self.shares[start..self.pivots[position].end]
    }

    pub fn solve(&self, values: &mut [Lanes]) {
        for (position, pivot) in self.pivots.iter().enumerate() {
            let own = values[pivot.node];
            for &(other, share) in self.shares_of(position) {
                add_lanes(&mut values[other as usize], share, own);
            }
        }
        for (position, pivot) in self.pivots.iter().enumerate().rev() {
            let mut own = [0.0; LANES];
            add_lanes(&mut own, pivot.inverse, values[pivot.node]);
            for &(other, share) in self.shares_of(position) {
                add_lanes(&mut own, share, values[other as usize]);
            }
            values[pivot.node] = own;
        }
    }
}
