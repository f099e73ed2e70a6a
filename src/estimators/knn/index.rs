//! A k-d tree that finds the k nearest rows and all that tie with the k-th.

use crate::estimators::features::{canonical_order, point};
use crate::numeric::Matrix;
use crate::numeric::kernels::vectorised;
use std::ops::Range;

const TILE: usize = 16;
/// Distances that were equal before standardising differ afterwards by rounding.
const TIE: f64 = 1.0 + 1e-9;

/// All the rows at one point.
#[derive(Clone, Copy)]
pub struct Neighbour {
    pub squared_distance: f64,
    pub count: f64,
    pub total: f64,
}

pub fn ties_with(nearer: f64, further: f64) -> bool {
    further <= nearer * TIE
}

enum Node {
    /// The first child follows at once; this is the second.
    Fork(usize),
    Leaf(Range<usize>),
}

pub struct Index {
    features: usize,
    nodes: Vec<Node>,
    /// For each node, the middle and the half-width of its points' box, padded to fours.
    boxes: Vec<[[f64; 4]; 2]>,
    /// Feature by feature within a tile. Spare lanes are infinitely far away.
    tiles: Vec<[f64; TILE]>,
    /// For each lane, the number of rows there and the sum of their targets.
    contents: Vec<(f64, f64)>,
}

/// Reused from query to query.
#[derive(Default)]
pub struct Search {
    pub found: Vec<Neighbour>,
    pending: Vec<(f64, usize)>,
    query: Vec<[f64; 4]>,
}

impl Index {
    pub fn new(points: &Matrix, target: &[f64]) -> Self {
        let order = canonical_order(points, target);
        let sites = order
            .chunk_by(|&a, &b| point(points, a) == point(points, b))
            .map(|rows| {
                (
                    rows[0],
                    rows.len() as f64,
                    rows.iter().map(|&row| target[row]).sum(),
                )
            });
        let mut index = Self {
            features: points.nrows(),
            nodes: Vec::new(),
            boxes: Vec::new(),
            tiles: Vec::new(),
            contents: Vec::new(),
        };
        // In many dimensions boxes exclude almost nothing, so large leaves make the search a plain scan.
        index.grow(
            points,
            &mut sites.collect::<Vec<_>>(),
            if points.nrows() > 16 {
                64 * TILE
            } else {
                4 * TILE
            },
        );
        index
    }

    fn grow(&mut self, points: &Matrix, sites: &mut [(usize, f64, f64)], leaf_size: usize) {
        let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); self.features];
        for site in sites.iter() {
            ranges
                .iter_mut()
                .zip(point(points, site.0))
                .for_each(|(range, &value)| *range = (range.0.min(value), range.1.max(value)));
        }
        for group in ranges.chunks(4) {
            let each = |of: fn(f64, f64) -> f64| {
                std::array::from_fn(|lane| {
                    group.get(lane).map_or(0.0, |&(low, high)| of(low, high))
                })
            };
            // A little wider than it is, so that rounding never excludes a point on its edge.
            self.boxes.push([
                each(f64::midpoint),
                each(|low, high| (high - low) / 2.0 + 1e-15 * (low.abs() + high.abs())),
            ]);
        }
        if sites.len() <= leaf_size {
            let first = self.contents.len() / TILE;
            for tile in sites.chunks(TILE) {
                self.tiles.extend((0..self.features).map(|feature| {
                    std::array::from_fn(|lane| {
                        tile.get(lane)
                            .map_or(1e153, |site| point(points, site.0)[feature])
                    })
                }));
                self.contents.extend(
                    (0..TILE)
                        .map(|lane| tile.get(lane).map_or((0.0, 0.0), |site| (site.1, site.2))),
                );
            }
            return self
                .nodes
                .push(Node::Leaf(first..self.contents.len() / TILE));
        }
        let widest = (0..self.features)
            .max_by(|&a, &b| (ranges[a].1 - ranges[a].0).total_cmp(&(ranges[b].1 - ranges[b].0)))
            .unwrap_or(0);
        let (own, middle) = (self.nodes.len(), (sites.len() / 2).next_multiple_of(TILE));
        sites.select_nth_unstable_by(middle, |a, b| {
            point(points, a.0)[widest].total_cmp(&point(points, b.0)[widest])
        });
        let (first, second) = sites.split_at_mut(middle);
        self.nodes.push(Node::Fork(0));
        self.grow(points, first, leaf_size);
        self.nodes[own] = Node::Fork(self.nodes.len());
        self.grow(points, second, leaf_size);
    }

    #[inline(always)]
    fn distance_to_box(&self, node: usize, query: &[[f64; 4]]) -> f64 {
        let mut sums = [0.0; 4];
        for ([middle, half], own) in self.boxes[node * query.len()..].iter().zip(query) {
            for lane in 0..4 {
                let gap = (own[lane] - middle[lane]).abs() - half[lane];
                let gap = if gap > 0.0 { gap } else { 0.0 };
                sums[lane] += gap * gap;
            }
        }
        (sums[0] + sums[2]) + (sums[1] + sums[3])
    }

    /// The leaf that a point is nearest to. Queries sorted by it find their neighbours in the processor's cache.
    pub fn home(&self, point: &[f64], search: &mut Search) -> usize {
        search.start(point);
        let mut node = 0;
        while let Node::Fork(second) = self.nodes[node] {
            node = if self.distance_to_box(node + 1, &search.query)
                <= self.distance_to_box(second, &search.query)
            {
                node + 1
            } else {
                second
            };
        }
        node
    }

    /// Leaves the neighbours in `search.found`, nearest first.
    pub fn nearest(&self, point: &[f64], k: usize, search: &mut Search) {
        search.start(point);
        vectorised(
            #[inline(always)]
            || {
                let mut reach = 1e305;
                while let Some((distance, node)) = search.pending.pop() {
                    match &self.nodes[node] {
                        _ if distance > reach => {}
                        Node::Fork(second) => {
                            let (a, b) = (
                                (self.distance_to_box(node + 1, &search.query), node + 1),
                                (self.distance_to_box(*second, &search.query), *second),
                            );
                            search
                                .pending
                                .extend(if a.0 <= b.0 { [b, a] } else { [a, b] });
                        }
                        Node::Leaf(tiles) => {
                            for tile in tiles.clone() {
                                self.scan(tile, point, k as f64, &mut reach, &mut search.found);
                            }
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn scan(
        &self,
        tile: usize,
        point: &[f64],
        k: f64,
        reach: &mut f64,
        found: &mut Vec<Neighbour>,
    ) {
        let mut distances = [0.0; TILE];
        for (others, own) in self.tiles[tile * self.features..].iter().zip(point) {
            for lane in 0..TILE {
                distances[lane] += (others[lane] - own) * (others[lane] - own);
            }
        }
        let mut near = 0u32;
        for (lane, distance) in distances.iter().enumerate() {
            near |= u32::from(*distance <= *reach) << lane;
        }
        while near != 0 {
            let lane = near.trailing_zeros() as usize;
            near &= near - 1;
            let (count, total) = self.contents[tile * TILE + lane];
            if distances[lane] <= *reach && count > 0.0 {
                *reach = admit(
                    found,
                    Neighbour {
                        squared_distance: distances[lane],
                        count,
                        total,
                    },
                    k,
                )
                .unwrap_or(*reach);
            }
        }
    }
}

/// Adds a neighbour and drops those no longer needed. Gives how far the others may be, once there are k.
fn admit(found: &mut Vec<Neighbour>, neighbour: Neighbour, k: f64) -> Option<f64> {
    let place = found
        .iter()
        .rposition(|other| other.squared_distance <= neighbour.squared_distance)
        .map_or(0, |before| before + 1);
    found.insert(place, neighbour);
    let mut count = 0.0;
    let reach = found
        .iter()
        .find(|own| (count += own.count, count >= k).1)?
        .squared_distance
        * TIE;
    while found.pop_if(|last| last.squared_distance > reach).is_some() {}
    Some(reach)
}

impl Search {
    fn start(&mut self, point: &[f64]) {
        self.found.clear();
        self.pending.clear();
        self.pending.push((0.0, 0));
        self.query.clear();
        self.query.extend(
            point
                .chunks(4)
                .map(|group| std::array::from_fn(|lane| group.get(lane).copied().unwrap_or(0.0))),
        );
    }
}
