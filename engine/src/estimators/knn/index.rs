//! A k-d tree of the distinct points, and how it is built.
//!
//! A fork stands for four rounds of splitting, so that the distances to its children's boxes are
//! measured at once, as those to a tile's sites are.

use crate::estimators::features::{canonical_order, point, weight_of};
use crate::numeric::Matrix;
use std::ops::Range;

/// The sites, or the boxes, whose distances are measured at once.
pub(super) const TILE: usize = 16;
/// Beyond this many features boxes exclude almost nothing, so large leaves make the search a plain
/// scan.
const MANY_FEATURES: usize = 16;
const SMALL_LEAF: usize = TILE;
const LARGE_LEAF: usize = 64 * TILE;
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

/// A distinct point.
struct Site {
    /// One of the rows that are there.
    row: usize,
    contents: Contents,
}

#[derive(Clone)]
pub(super) enum Node {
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
pub(super) struct Coordinates(pub [f64; TILE]);

/// The boxes of a fork's children, along one feature.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Intervals {
    pub low: [f64; TILE],
    pub high: [f64; TILE],
}

pub struct Index {
    pub(super) features: usize,
    pub(super) nodes: Vec<Node>,
    /// Feature by feature within a fork.
    pub(super) boxes: Vec<Intervals>,
    /// Feature by feature within a tile.
    pub(super) tiles: Vec<Coordinates>,
    /// For each lane of each tile.
    pub(super) contents: Vec<Contents>,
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
}
