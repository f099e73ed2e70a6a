//! A tree's upper levels as a diagram.

use super::labels::title_of;
use crate::estimators::tree::TreeFit;
use crate::report::figure::{Axis, Figure, Ink, Mark, Panel, Point, Scale};
use crate::words::{grouped, trimmed};

// As many boxes as fit across a panel and down it.
const MOST_ENDS: usize = 8;
const MOST_DEPTH: usize = 4;
// A longer question would run into its neighbours.
const QUESTION_WIDTH: usize = 18;
const QUESTION_LINES: usize = 2;

struct Diagram<'a> {
    fit: &'a TreeFit,
    /// The depth at which the tree is cut off.
    deepest: usize,
    edges: Vec<(Point, Point)>,
    questions: Vec<(Point, String)>,
    /// Leaves and nodes that are cut off, at 0, 1, 2, … from the left.
    ends: Vec<(Point, String)>,
}

impl Diagram<'_> {
    /// Lays out a node and all under it, and gives its place.
    fn add(&mut self, index: usize, depth: usize) -> Point {
        let node = &self.fit.tree.nodes[index];
        let y = -(depth as f64);
        let Some(fork) = node.fork.as_ref().filter(|_| depth < self.deepest) else {
            let place = (self.ends.len() as f64, y);
            let more = if node.fork.is_some() { " …" } else { "" };
            let text = format!(
                "{}{more}\nn={}",
                trimmed(node.mean, 4),
                grouped(node.rows as usize)
            );
            self.ends.push((place, text));
            return place;
        };
        let left = self.add(fork.first_child, depth + 1);
        let right = self.add(fork.first_child + 1, depth + 1);
        let above_left = (left.0, y);
        let above_right = (right.0, y);
        self.edges.extend([
            (above_left, left),
            (above_right, right),
            (above_left, above_right),
        ]);

        let [question, _] = self.fit.conditions(fork);
        let mut lines = textwrap::wrap(&question, QUESTION_WIDTH);
        lines.truncate(QUESTION_LINES);
        let place = (left.0.midpoint(right.0), y);
        self.questions.push((place, lines.join("\n")));
        place
    }
}

pub fn diagram(fit: &TreeFit) -> Figure {
    let mut diagram = Diagram {
        fit,
        deepest: fit.depth_with(MOST_ENDS).min(MOST_DEPTH),
        edges: Vec::new(),
        questions: Vec::new(),
        ends: Vec::new(),
    };
    diagram.add(0, 0);
    let mut title = "Yes goes left, no goes right".to_owned();
    if diagram.ends.len() < fit.tree.leaves() {
        title += "; … splits further";
    }
    // The margins hold the outermost boxes, which do not stretch the axes themselves.
    let x = hidden_axis(-0.6, diagram.ends.len() as f64 - 0.4);
    let y = hidden_axis(-(diagram.deepest as f64) - 0.45, 0.2);
    let panel = Panel::new(x, y)
        .titled(title)
        .with(Mark::segments(diagram.edges).in_ink(Ink::Faint))
        .with(Mark::Boxes(diagram.questions).in_ink(Ink::Dark))
        .with(Mark::Boxes(diagram.ends).series(0));
    Figure::new(title_of(fit), vec![panel])
}

fn hidden_axis(low: f64, high: f64) -> Axis {
    Axis {
        limits: Some((low, high)),
        ..Axis::new("", Scale::Hidden)
    }
}
