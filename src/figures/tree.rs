//! A tree's upper levels as a diagram.

use super::labels::title_of;
use crate::model::{Below, Fit, OutlineNode, TreeOutline};
use crate::report::figure::{Axis, Figure, Ink, Mark, Panel, Point, Scale};
use crate::words::{grouped, num, trimmed};

// As many boxes as fit across a panel and down it.
const MOST_ENDS: usize = 8;
const MOST_DEPTH: usize = 4;
// A longer question would run into its neighbours.
const QUESTION_WIDTH: usize = 18;
const QUESTION_LINES: usize = 2;

struct Diagram<'a> {
    outline: &'a TreeOutline,
    edges: Vec<(Point, Point)>,
    questions: Vec<(Point, String)>,
    /// Leaves and nodes that are cut off, at 0, 1, 2, … from the left.
    ends: Vec<(Point, String)>,
}

impl Diagram<'_> {
    /// Lays out a node and all under it, and gives its place.
    fn add(&mut self, index: usize, depth: usize) -> Point {
        let node = &self.outline.nodes[index];
        let y = -(depth as f64);
        let Below::Split { question, children } = &node.below else {
            let place = (self.ends.len() as f64, y);
            self.ends.push((place, end_text(node)));
            return place;
        };
        let [left, right] = children.map(|child| self.add(child, depth + 1));
        let above_left = (left.0, y);
        let above_right = (right.0, y);
        self.edges.extend([
            (above_left, left),
            (above_right, right),
            (above_left, above_right),
        ]);

        let mut lines = textwrap::wrap(question, QUESTION_WIDTH);
        lines.truncate(QUESTION_LINES);
        let place = (left.0.midpoint(right.0), y);
        self.questions.push((place, lines.join("\n")));
        place
    }
}

fn splits_further(node: &OutlineNode) -> bool {
    matches!(node.below, Below::More)
}

fn end_text(node: &OutlineNode) -> String {
    let more = if splits_further(node) { " …" } else { "" };
    let count = if node.observations.fract() == 0.0 {
        grouped(node.observations as usize)
    } else {
        num(node.observations)
    };
    format!("{}{more}\nn={count}", trimmed(node.mean, 4))
}

/// `None` for a model that is not a tree.
pub fn diagram(fit: &Fit) -> Option<Figure> {
    let outline = fit.details.tree_outline(fit, MOST_ENDS, MOST_DEPTH)?;
    let mut diagram = Diagram {
        outline: &outline,
        edges: Vec::new(),
        questions: Vec::new(),
        ends: Vec::new(),
    };
    diagram.add(0, 0);
    let mut title = "Left where the rule holds".to_owned();
    if fit.predicts_probability() {
        title += &format!("; leaves show {}", fit.prediction_label());
    }
    if outline.nodes.iter().any(splits_further) {
        title += "; … splits further";
    }
    // The margins hold the outermost boxes, which do not stretch the axes themselves.
    let x = hidden_axis(-0.6, diagram.ends.len() as f64 - 0.4);
    let y = hidden_axis(-(outline.depth as f64) - 0.45, 0.2);
    let panel = Panel::new(x, y)
        .titled(title)
        .with(Mark::segments(diagram.edges).in_ink(Ink::Faint))
        .with(Mark::Boxes(diagram.questions).in_ink(Ink::Dark))
        .with(Mark::Boxes(diagram.ends).series(0));
    Some(Figure::new(title_of(fit), vec![panel]))
}

fn hidden_axis(low: f64, high: f64) -> Axis {
    Axis {
        limits: Some((low, high)),
        ..Axis::new("", Scale::Hidden)
    }
}
