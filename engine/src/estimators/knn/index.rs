//! A k-d tree that finds the k nearest observations and all that tie with the k-th.
//!
//! All distances here are squared.

use crate::estimators::features::{canonical_order, point, weight_of};
use crate::numeric::Matrix;
use crate::numeric::kernels::vectorised;
use std::array;
use std::ops::Range;

/// The sites whose distances are measured at once.
const TILE: usize = 16;
/// The features of a box that are measured at once.
const LANES: usize = 4;
/// Distances that were equal before standardising differ afterwards by rounding.
const TIE: f64 = 1.0 + 1e-9;
/// Beyond this many features boxes exclude almost nothing, so large leaves make the search a plain
/// scan.
const MANY_FEATURES: usize = 16;
const SMALL_LEAF: usize = 4 * TILE;
const LARGE_LEAF: usize = 64 * TILE;
/// A box is wider than its points by a few roundings, so that none on its edge is excluded.
const BOX_MARGIN: f64 = 1e-15;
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

enum Node {
    /// The first child is the next node.
    Fork {
        second_child: usize,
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

/// A node's bounding box along [`LANES`] features, padded with zeros.
#[derive(Default)]
struct BoxPart {
    middle: [f64; LANES],
    half_width: [f64; LANES],
}

pub struct Index {
    features: usize,
    nodes: Vec<Node>,
    /// Node by node.
    boxes: Vec<BoxPart>,
    /// Feature by feature within a tile.
    tiles: Vec<[f64; TILE]>,
    /// For each lane of each tile.
    contents: Vec<Contents>,
}

/// Buffers that are reused from query to query.
#[derive(Default)]
pub struct Lookup {
    found: Vec<Neighbour>,
    /// Nodes to visit, each after the distance to its box.
    pending: Vec<(f64, usize)>,
    /// Padded as a box is.
    query: Vec<[f64; LANES]>,
}

impl Lookup {
    fn start(&mut self, query: &[f64]) {
        self.found.clear();
        self.pending.clear();
        self.pending.push((0.0, 0));
        self.query.clear();
        for part in query.chunks(LANES) {
            let padded = array::from_fn(|lane| part.get(lane).copied().unwrap_or(0.0));
            self.query.push(padded);
        }
    }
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

impl BoxPart {
    fn new(intervals: &[Interval]) -> Self {
        let mut part = Self::default();
        for (lane, interval) in intervals.iter().enumerate() {
            let margin = BOX_MARGIN * (interval.low.abs() + interval.high.abs());
            part.middle[lane] = interval.low.midpoint(interval.high);
            part.half_width[lane] = interval.width() / 2.0 + margin;
        }
        part
    }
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
            self.tiles[lane / TILE * self.features + feature][lane % TILE]
        });
        let mut order = canonical_order(&lanes, &vec![0.0; lanes.ncols()]);
        order.retain(|&lane| self.contents[lane].observations > 0.0);
        let contents = order.iter().map(|&lane| self.contents[lane]).collect();
        (lanes.select_columns(&order), contents)
    }

    fn build(points: &Matrix, mut sites: Vec<Site>) -> Self {
        let mut index = Self {
            features: points.nrows(),
            nodes: Vec::new(),
            boxes: Vec::new(),
            tiles: Vec::new(),
            contents: Vec::new(),
        };
        index.add_subtree(points, &mut sites);
        index
    }

    fn leaf_size(&self) -> usize {
        if self.features > MANY_FEATURES {
            LARGE_LEAF
        } else {
            SMALL_LEAF
        }
    }

    fn add_subtree(&mut self, points: &Matrix, sites: &mut [Site]) {
        let intervals = bounding_box(points, sites);
        self.boxes.extend(intervals.chunks(LANES).map(BoxPart::new));
        if sites.len() <= self.leaf_size() {
            self.add_leaf(points, sites);
            return;
        }

        let widest = (0..self.features)
            .max_by(|&a, &b| intervals[a].width().total_cmp(&intervals[b].width()))
            .unwrap_or(0);
        let coordinate = |site: &Site| point(points, site.row)[widest];
        let middle = (sites.len() / 2).next_multiple_of(TILE);
        sites.select_nth_unstable_by(middle, |a, b| coordinate(a).total_cmp(&coordinate(b)));
        let (first, second) = sites.split_at_mut(middle);

        let fork = self.nodes.len();
        self.nodes.push(Node::Fork { second_child: 0 });
        self.add_subtree(points, first);
        let second_child = self.nodes.len();
        self.nodes[fork] = Node::Fork { second_child };
        self.add_subtree(points, second);
    }

    fn add_leaf(&mut self, points: &Matrix, sites: &[Site]) {
        let first_tile = self.contents.len() / TILE;
        for tile in sites.chunks(TILE) {
            for feature in 0..self.features {
                let mut coordinates = [FAR_AWAY; TILE];
                for (coordinate, site) in coordinates.iter_mut().zip(tile) {
                    *coordinate = point(points, site.row)[feature];
                }
                self.tiles.push(coordinates);
            }
            self.contents.extend(tile.iter().map(|site| site.contents));
        }
        let lanes = self.contents.len().next_multiple_of(TILE);
        self.contents.resize(lanes, Contents::default());
        let tiles = first_tile..lanes / TILE;
        self.nodes.push(Node::Leaf { tiles });
    }

    #[inline(always)]
    fn distance_to_box(&self, node: usize, query: &[[f64; LANES]]) -> f64 {
        let mut sums = [0.0; LANES];
        for (part, coordinates) in self.boxes[node * query.len()..].iter().zip(query) {
            for lane in 0..LANES {
                let gap = (coordinates[lane] - part.middle[lane]).abs() - part.half_width[lane];
                let gap = if gap > 0.0 { gap } else { 0.0 };
                sums[lane] += gap * gap;
            }
        }
        (sums[0] + sums[2]) + (sums[1] + sums[3])
    }

    /// The leaf that a point is nearest to. Queries sorted by it find their neighbours in the
    /// processor's cache.
    pub fn home(&self, query: &[f64], lookup: &mut Lookup) -> usize {
        lookup.start(query);
        let mut node = 0;
        while let Node::Fork { second_child } = self.nodes[node] {
            let to_first = self.distance_to_box(node + 1, &lookup.query);
            let to_second = self.distance_to_box(second_child, &lookup.query);
            node = if to_first <= to_second {
                node + 1
            } else {
                second_child
            };
        }
        node
    }

    /// The neighbours, nearest first.
    pub fn nearest<'a>(&self, query: &[f64], k: f64, lookup: &'a mut Lookup) -> &'a [Neighbour] {
        lookup.start(query);
        vectorised(
            #[inline(always)]
            || self.descend(query, k, lookup),
        );
        &lookup.found
    }

    #[inline(always)]
    fn descend(&self, query: &[f64], k: f64, lookup: &mut Lookup) {
        let mut reach = UNLIMITED_REACH;
        while let Some((distance, node)) = lookup.pending.pop() {
            if distance > reach {
                continue;
            }
            match &self.nodes[node] {
                &Node::Fork { second_child } => {
                    let to_first = self.distance_to_box(node + 1, &lookup.query);
                    let to_second = self.distance_to_box(second_child, &lookup.query);
                    let first = (to_first, node + 1);
                    let second = (to_second, second_child);
                    let nearer_last = if to_first <= to_second {
                        [second, first]
                    } else {
                        [first, second]
                    };
                    lookup.pending.extend(nearer_last);
                }
                Node::Leaf { tiles } => {
                    for tile in tiles.clone() {
                        self.scan(tile, query, k, &mut reach, &mut lookup.found);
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
            for lane in 0..TILE {
                let gap = sites[lane] - coordinate;
                distances[lane] += gap * gap;
            }
        }
        // A mask of lanes, so that a tile with none in reach costs one branch.
        let mut near_lanes = 0u32;
        for (lane, distance) in distances.iter().enumerate() {
            near_lanes |= u32::from(*distance <= *reach) << lane;
        }
        while near_lanes != 0 {
            let lane = near_lanes.trailing_zeros() as usize;
            near_lanes &= near_lanes - 1;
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
