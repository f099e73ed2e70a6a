use super::grow::{Limits, grow};
use super::nodes::GrownTree;
use super::prune::Pruning;
use super::split::Target;
use crate::context::Context;
use crate::estimators::features::fixture::{Sample, assert_close};
use crate::numeric::Matrix;
use crate::numeric::columns::Columns;

fn limits(smallest_leaf: usize) -> Limits {
    Limits {
        depth: usize::MAX,
        smallest_leaf,
    }
}

/// On two numbers and a factor.
fn grown(sample: &Sample, frequencies: Option<&[f64]>) -> GrownTree {
    let target = Target {
        values: &sample.target,
        frequencies,
        weights: frequencies,
    };
    let columns = sample.design().whole().unwrap();
    let context = Context::default();
    grow(
        &columns,
        &[false, true, false],
        target,
        &limits(5),
        &context,
    )
    .unwrap()
}

/// On one column that numbers the rows.
fn grown_in_order(
    values: &[f64],
    frequencies: &[f64],
    weights: &[f64],
    smallest_leaf: usize,
) -> GrownTree {
    let columns = Matrix::from_fn(values.len(), 1, |row, _| row as f64);
    let target = Target {
        values,
        frequencies: Some(frequencies),
        weights: Some(weights),
    };
    let context = Context::default();
    grow(&columns, &[false], target, &limits(smallest_leaf), &context).unwrap()
}

#[test]
fn frequencies_grow_and_prune_as_copies_do() {
    let sample = Sample::new(150, 3);
    let counted = grown(&sample, Some(&sample.frequencies));
    let expanded = grown(&sample.expanded(), None);
    assert!(counted.tree.leaves() > 20);
    assert_eq!(counted.tree.leaves(), expanded.tree.leaves());
    for (actual, expected) in counted.tree.nodes.iter().zip(&expanded.tree.nodes) {
        assert_eq!(actual.rows, expected.rows);
        assert_close(&[actual.mean], &[expected.mean], 1e-12);
    }

    let counted = Pruning::of(&counted);
    let expanded = Pruning::of(&expanded);
    let costs = expanded.candidates();
    assert_close(&counted.candidates(), &costs, 1e-10);
    let test = Sample::new(40, 3);
    let copies = test.expanded();
    let columns = |sample: &Sample| sample.design().whole().unwrap();
    let actual = counted.losses(
        &costs,
        &columns(&test),
        &test.target,
        Some(&test.frequencies),
    );
    let expected = expanded.losses(&costs, &columns(&copies), &copies.target, None);
    for (actual, expected) in actual.iter().zip(expected) {
        assert_eq!(actual.count, expected.count);
        assert_close(&[actual.total], &[expected.total], 1e-12);
    }
}

#[test]
fn precision_weights_move_means_and_not_counts() {
    let tree = grown_in_order(&[0.0, 4.0, 9.0], &[1.0; 3], &[30.0, 10.0, 10.0], 2).tree;
    assert_eq!(tree.leaves(), 1);
    assert_eq!(tree.nodes[0].rows, 3.0);
    assert_close(&[tree.nodes[0].mean], &[2.6], 1e-14);
}

#[test]
fn fractional_frequencies_add_up_to_a_leaf() {
    let values = [[0.0; 10], [1.0; 10]].concat();
    assert_eq!(
        grown_in_order(&values, &[0.1; 20], &[0.1; 20], 1)
            .tree
            .leaves(),
        2
    );
}

#[test]
fn a_light_row_is_not_lost_beside_a_huge_frequency() {
    for frequencies in [[1e17, 1.0], [1.0, 1e17]] {
        let grown = grown_in_order(&[0.3, 1.3], &frequencies, &frequencies, 1);
        assert_close(&[grown.gains[0]], &[1.0], 1e-12);
    }
}
