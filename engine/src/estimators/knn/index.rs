//! A k-d tree that finds the k nearest observations and all that tie with the k-th.
//!
//! A fork stands for four rounds of splitting, so that the distances to its children's boxes are
//! measured at once, as those to a tile's sites are. All distances here are squared.

use crate::estimators::features::{canonical_order, point, weight_of};
use crate::numeric::Matrix;
use crate::numeric::kernels::vectorised;
use crate::numeric::stats::argmin;
use std::ops::Range;

/// The sites, or the boxes, whose distances are measured at once.
const TILE: usize = 16;
/// Distances that were equal before standardising differ afterwards by rounding.
const TIE: f64 = 1.0 + 1e-9;
/// Beyond this many features boxes exclude almost nothing, so large leaves make the search a plain
/// scan.
const MANY_FEATURES: usize = 16;
const SMALL_LEAF: usize = TILE;
const LARGE_LEAF: usize = 64 * TILE;
/// The reach before k observations are found: beyond any point that a `Scaler` gives.
const UNLIMITED_REACH: f64 = 1e305;
/// The coordinates of a tile's spare lanes. Their square is finite, but out of any reach.
const FAR_AWAY: f64 = 1e153;

/// Sums over the rows at one point.
#[derive(Clone, Copy, Default)]
pub struct Contents {
    pub observations: f64,
    pub weight: f64,
    /// Of the weighted targets.
    pub total: f64,
}

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub squared_distance: f64,
    pub contents: Contents,
}

pub fn ties_with(nearer: f64, further: f64) -> bool {
    further <= nearer * TIE
}

/// A distinct point.
struct Site {
    /// One of the rows that are there.
    row: usize,
    contents: Contents,
}

#[derive(Clone)]
enum Node {
    Fork {
        children: Range<usize>,
        /// Where their boxes start.
        boxes: usize,
    },
    Leaf {
        tiles: Range<usize>,
    },
}

/// The extent of a node's sites along one feature.
#[derive(Clone, Copy)]
struct Interval {
    low: f64,
    high: f64,
}

/// A tile's sites along one feature. Aligned, it takes the fewest lines of the cache.
#[repr(align(64))]
struct Coordinates([f64; TILE]);

/// The boxes of a fork's children, along one feature.
#[derive(Clone)]
#[repr(align(64))]
struct Intervals {
    low: [f64; TILE],
    high: [f64; TILE],
}

pub struct Index {
    features: usize,
    nodes: Vec<Node>,
    /// Feature by feature within a fork.
    boxes: Vec<Intervals>,
    /// Feature by feature within a tile.
    tiles: Vec<Coordinates>,
    /// For each lane of each tile.
    contents: Vec<Contents>,
}

/// Buffers that are reused from query to query.
#[derive(Default)]
pub struct Lookup {
    found: Vec<Neighbour>,
    /// Nodes to visit, each after the distance to its box.
    pending: Vec<(f64, usize)>,
}

fn distinct_sites(
    points: &Matrix,
    target: &[f64],
    frequencies: Option<&[f64]>,
    weights: Option<&[f64]>,
) -> Vec<Site> {
    let order = canonical_order(points, target);
    let mut sites = Vec::new();
    for rows in order.chunk_by(|&a, &b| point(points, a) == point(points, b)) {
        let weighted_target = |&row: &usize| weight_of(weights, row) * target[row];
        let contents = Contents {
            observations: rows.iter().map(|&row| weight_of(frequencies, row)).sum(),
            weight: rows.iter().map(|&row| weight_of(weights, row)).sum(),
            total: rows.iter().map(weighted_target).sum(),
        };
        sites.push(Site {
            row: rows[0],
            contents,
        });
    }
    sites
}

impl Interval {
    const EMPTY: Self = Self {
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
    };

    fn width(self) -> f64 {
        self.high - self.low
    }
}

fn bounding_box(points: &Matrix, sites: &[Site]) -> Vec<Interval> {
    let mut intervals = vec![Interval::EMPTY; points.nrows()];
    for site in sites {
        for (interval, &value) in intervals.iter_mut().zip(point(points, site.row)) {
            interval.low = interval.low.min(value);
            interval.high = interval.high.max(value);
        }
    }
    intervals
}

/// Cuts the sites into parts of `size`, of which the last may be smaller, each time across the widest
/// feature.
fn cut_into_parts(points: &Matrix, sites: &mut [Site], size: usize) {
    if sites.len() <= size {
        return;
    }
    let intervals = bounding_box(points, sites);
    let widest = (0..intervals.len())
        .max_by(|&a, &b| intervals[a].width().total_cmp(&intervals[b].width()))
        .unwrap_or(0);
    let coordinate = |site: &Site| point(points, site.row)[widest];
    let middle = sites.len().div_ceil(size) / 2 * size;
    sites.select_nth_unstable_by(middle, |a, b| coordinate(a).total_cmp(&coordinate(b)));
    let (first, second) = sites.split_at_mut(middle);
    cut_into_parts(points, first, size);
    cut_into_parts(points, second, size);
}

impl Index {
    pub fn new(
        points: &Matrix,
        target: &[f64],
        frequencies: Option<&[f64]>,
        weights: Option<&[f64]>,
    ) -> Self {
        let sites = distinct_sites(points, target, frequencies, weights);
        Self::build(points, sites)
    }

    /// The very index whose [`Self::sites`] these are.
    pub fn of_sites(points: &Matrix, contents: &[Contents]) -> Self {
        let site = |(row, &contents)| Site { row, contents };
        Self::build(points, contents.iter().enumerate().map(site).collect())
    }

    /// The distinct points with what is at each, in the order in which they were indexed.
    pub fn sites(&self) -> (Matrix, Vec<Contents>) {
        let lanes = Matrix::from_fn(self.features, self.contents.len(), |feature, lane| {
            self.tiles[lane / TILE * self.features + feature].0[lane % TILE]
        });
        let mut order = canonical_order(&lanes, &vec![0.0; lanes.ncols()]);
        order.retain(|&lane| self.contents[lane].observations > 0.0);
        let contents = order.iter().map(|&lane| self.contents[lane]).collect();
        (lanes.select_columns(&order), contents)
    }

    fn build(points: &Matrix, mut sites: Vec<Site>) -> Self {
        let mut index = Self {
            features: points.nrows(),
            nodes: vec![Node::Leaf { tiles: 0..0 }],
            boxes: Vec::new(),
            tiles: Vec::new(),
            contents: Vec::new(),
        };
        index.nodes[0] = index.add_subtree(points, &mut sites);
        index
    }

    fn leaf_size(&self) -> usize {
        if self.features > MANY_FEATURES {
            LARGE_LEAF
        } else {
            SMALL_LEAF
        }
    }

    /// Adds all that lies below a node of these sites, and gives the node.
    fn add_subtree(&mut self, points: &Matrix, sites: &mut [Site]) -> Node {
        let mut size = self.leaf_size();
        if sites.len() <= size {
            return self.add_leaf(points, sites);
        }
        // The lowest forks, which are nearly all of them, are then full.
        while size * TILE < sites.len() {
            size *= TILE;
        }
        cut_into_parts(points, sites, size);
        let (first, boxes) = (self.nodes.len(), self.boxes.len());
        let children = first..first + sites.len().div_ceil(size);
        self.nodes.resize(children.end, Node::Leaf { tiles: 0..0 });
        let spare = Intervals {
            low: [FAR_AWAY; TILE],
            high: [FAR_AWAY; TILE],
        };
        self.boxes.resize(boxes + self.features, spare);
        for (lane, part) in sites.chunks_mut(size).enumerate() {
            for (all, own) in self.boxes[boxes..]
                .iter_mut()
                .zip(bounding_box(points, part))
            {
                (all.low[lane], all.high[lane]) = (own.low, own.high);
            }
            self.nodes[first + lane] = self.add_subtree(points, part);
        }
        Node::Fork { children, boxes }
    }

    fn add_leaf(&mut self, points: &Matrix, sites: &[Site]) -> Node {
        let first_tile = self.contents.len() / TILE;
        for tile in sites.chunks(TILE) {
            for feature in 0..self.features {
                let mut coordinates = [FAR_AWAY; TILE];
                for (coordinate, site) in coordinates.iter_mut().zip(tile) {
                    *coordinate = point(points, site.row)[feature];
                }
                self.tiles.push(Coordinates(coordinates));
            }
            self.contents.extend(tile.iter().map(|site| site.contents));
        }
        let lanes = self.contents.len().next_multiple_of(TILE);
        self.contents.resize(lanes, Contents::default());
        let tiles = first_tile..lanes / TILE;
        Node::Leaf { tiles }
    }

    /// Each is rounded as the distance to a site in that box is, and so is never the larger.
    #[inline(always)]
    fn distances_to_boxes(&self, boxes: usize, query: &[f64]) -> [f64; TILE] {
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let mut distances = [0.0; TILE];
        for (Intervals { low, high }, coordinate) in self.boxes[boxes..].iter().zip(query) {
            for lane in 0..TILE {
                let gap = larger(larger(low[lane] - coordinate, coordinate - high[lane]), 0.0);
                distances[lane] += gap * gap;
            }
        }
        distances
    }

    /// The leaf that a point is nearest to. Queries sorted by it find their neighbours in the
    /// processor's cache.
    pub fn home(&self, query: &[f64]) -> usize {
        let mut node = 0;
        while let Node::Fork { children, boxes } = &self.nodes[node] {
            let distances = self.distances_to_boxes(*boxes, query);
            let nearest = argmin(distances.into_iter().take(children.len()));
            node = children.start + nearest.unwrap_or(0);
        }
        node
    }

    /// The neighbours, nearest first.
    pub fn nearest<'a>(&self, query: &[f64], k: f64, lookup: &'a mut Lookup) -> &'a [Neighbour] {
        lookup.found.clear();
        lookup.pending.push((0.0, 0));
        vectorised(
            #[inline(always)]
            || self.descend(query, k, lookup),
        );
        &lookup.found
    }

    #[inline(always)]
    fn descend(&self, query: &[f64], k: f64, lookup: &mut Lookup) {
        let Lookup { found, pending } = lookup;
        let mut reach = UNLIMITED_REACH;
        while let Some((distance, node)) = pending.pop() {
            match &self.nodes[node] {
                _ if distance > reach => {}
                Node::Fork { children, boxes } => {
                    let distances = self.distances_to_boxes(*boxes, query);
                    let known = pending.len();
                    let near = lanes_within(&distances, reach);
                    for lane in near.take_while(|&lane| lane < children.len()) {
                        pending.push((distances[lane], children.start + lane));
                    }
                    // The nearest go first. Among leaves, that repays sorting only at the start.
                    let has_forks = matches!(self.nodes[children.start], Node::Fork { .. });
                    if has_forks || reach == UNLIMITED_REACH {
                        pending[known..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
                    }
                }
                Node::Leaf { tiles } => {
                    for tile in tiles.clone() {
                        self.scan(tile, query, k, &mut reach, found);
                    }
                }
            }
        }
    }

    /// Admits the tile's sites that are within reach, which narrows it.
    #[inline(always)]
    fn scan(
        &self,
        tile: usize,
        query: &[f64],
        k: f64,
        reach: &mut f64,
        found: &mut Vec<Neighbour>,
    ) {
        let mut distances = [0.0; TILE];
        for (sites, coordinate) in self.tiles[tile * self.features..].iter().zip(query) {
            for (distance, site) in distances.iter_mut().zip(&sites.0) {
                let gap = site - coordinate;
                *distance += gap * gap;
            }
        }
        for lane in lanes_within(&distances, *reach) {
            let neighbour = Neighbour {
                squared_distance: distances[lane],
                contents: self.contents[tile * TILE + lane],
            };
            // With no features even a spare lane is at distance zero.
            if neighbour.squared_distance <= *reach && neighbour.contents.observations > 0.0 {
                *reach = admit(found, neighbour, k).unwrap_or(*reach);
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
