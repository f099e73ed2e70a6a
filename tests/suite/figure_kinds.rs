//! The numbers in each kind of figure, against the commands that give the same numbers.

use crate::support::{Desk, assert_close, assert_mentions, assert_omits};
use rgs::model::Value;
use rgs::report::figure::{Figure, Layer, Mark, Panel, Point, Scale};

/// Both routes do the same sums, in perhaps another order.
const SAME: f64 = 1e-9;

const CREDIT: &str = "load credit; m = Balance ~ Income * Student + Rating + Ethnicity";

pub fn figure(desk: &mut Desk, statement: &str) -> Figure {
    let Value::Shown(shown) = desk.value(statement) else {
        panic!("{statement}")
    };
    shown.report.figure().unwrap().clone()
}

pub fn panel(desk: &mut Desk, statement: &str) -> Panel {
    figure(desk, statement).panels.remove(0)
}

pub fn named<'a>(panel: &'a Panel, name: &str) -> &'a Layer {
    let mut layers = panel.layers.iter();
    let found = layers.find(|layer| layer.name.as_deref() == Some(name));
    found.unwrap_or_else(|| panic!("no layer is named {name}"))
}

/// The x and the y of a layer's points, without the breaks between its pieces.
pub fn coordinates(layer: &Layer) -> (Vec<f64>, Vec<f64>) {
    let points = layer.mark.bounding_points();
    points
        .iter()
        .copied()
        .filter(|(x, y)| !(x + y).is_nan())
        .unzip()
}

fn first(panel: &Panel, is_it: fn(&Mark) -> bool) -> (Vec<f64>, Vec<f64>) {
    coordinates(panel.layers.iter().find(|it| is_it(&it.mark)).unwrap())
}

pub fn points(panel: &Panel) -> (Vec<f64>, Vec<f64>) {
    first(panel, |it| matches!(it, Mark::Points(_) | Mark::Bubbles(_)))
}

fn line(panel: &Panel) -> (Vec<f64>, Vec<f64>) {
    first(panel, |it| matches!(it, Mark::Line(_)))
}

/// The height of each bar.
pub fn heights(panel: &Panel) -> Vec<f64> {
    let (_, corners) = first(panel, |it| matches!(it, Mark::Bars(_)));
    corners.into_iter().skip(1).step_by(2).collect()
}

/// A band's lower and upper edges, from its outline.
fn edges((_, mut outline): (Vec<f64>, Vec<f64>)) -> [Vec<f64>; 2] {
    let mut upper = outline.split_off(outline.len() / 2);
    upper.reverse();
    [outline, upper]
}

/// The two ends of each of some segments.
fn ends(values: &[f64]) -> [Vec<f64>; 2] {
    [0, 1].map(|end| values.iter().copied().skip(end).step_by(2).collect())
}

#[track_caller]
fn assert_is(desk: &mut Desk, drawn: &[f64], expression: &str) {
    assert_close(drawn, &desk.numbers(expression), SAME, expression);
}

#[test]
fn two_columns_are_x_and_y_unless_their_distributions_are_asked_for() {
    let mut desk = Desk::after("x = [3, 1, 2]; y = [5, 6, 4]");
    let expected = (vec![3.0, 1.0, 2.0], vec![5.0, 6.0, 4.0]);
    for statement in ["plot(x, y)", "plot x=x, y=y", "plot y ~ x"] {
        assert_eq!(points(&panel(&mut desk, statement)), expected);
    }
    assert_eq!(figure(&mut desk, "plot x, y, kind=hist").panels.len(), 2);
    assert_mentions(&desk.refusal("plot x, [1, 2]"), &["pair up", "kind=hist"]);
    // A path keeps the order of its rows.
    let path = figure(&mut desk, "plot x, y, kind=line");
    assert_eq!(line(&path.panels[0]), expected);
    assert_mentions(&path.notes[0], &["order of the rows"]);
}

#[test]
fn facets_divide_the_rows_share_their_axes_and_keep_their_colours() {
    let mut desk = Desk::after(
        r#"use table(x=[1, 2, 3, 4, 5], y=[2, 4, 6, 8, 9], g=["a", "a", "b", "b", NA],
                     h=["u", "v", "v", "v", "u"])"#,
    );
    let drawn = figure(&mut desk, "plot y ~ x, facet=g, by=h");
    assert!(drawn.shares_x && drawn.shares_y);
    let [a, b] = [0, 1].map(|facet| named(&drawn.panels[facet], "h = v"));
    assert_eq!(a.ink, b.ink);
    assert_eq!(coordinates(b), (vec![3.0, 4.0], vec![6.0, 8.0]));
    assert_eq!(drawn.notes, ["Leaves out 1 row where g is missing."]);
    let several = figure(&mut desk, "plot y ~ x + I(-x), facet=g").panels;
    assert_eq!(several[0].extent(), several[1].extent());
    assert_eq!(several[2].extent(), [(-4.0, -1.0), (2.0, 8.0)]);
}

#[test]
fn bins_and_bars_count_and_average_by_frequency() {
    let mut desk = Desk::after(
        r#"use table(x=[0, 1, 2, 4, 9], n=[1, 2, 3, 4, 0], g=["a", "a", "b", "b", "b"])"#,
    );
    let mut bars = |statement| heights(&panel(&mut desk, statement));
    assert_eq!(bars("plot x, bins=3"), [3.0, 1.0, 1.0]);
    assert_eq!(bars("plot x, bins=2, freq=n"), [3.0, 7.0]);
    assert_eq!(bars("plot x, bins=[0, 2, 10]"), [0.2, 0.075]);
    assert_eq!(bars("plot g, kind=bar, freq=n"), [3.0, 7.0]);
    assert_eq!(bars("plot x ~ g, kind=bar"), [0.5, 5.0]);
    assert_eq!(bars("plot count(g), kind=bar"), [2.0, 3.0]);
    let weighted = bars("plot x ~ g, kind=bar, freq=n");
    assert_close(&weighted, &[2.0 / 3.0, 22.0 / 7.0], SAME, "means");
    let cut = figure(&mut desk, "plot x, bins=[0, 1, 2]");
    assert_eq!(cut.notes, ["Leaves out 2 rows beyond the bins."]);
    assert_mentions(&desk.refusal("plot x, bins=[2, 1]"), &["rise"]);
    assert_mentions(&desk.refusal("plot x, bins=1e6"), &["limit"]);
}

#[test]
fn a_fitted_curve_spans_its_limits_with_the_bands_of_predict() {
    let mut desk = Desk::after("load auto");
    for model in ["mpg ~ weight", "log(mpg) ~ weight, weights=1 / weight"] {
        desk.text(&format!(
            "m = ols {model}
             p = predict m, table(weight=seq(1000, 6980, 20)), level=0.8"
        ));
        let drawn = panel(
            &mut desk,
            "plot m, interval=both, level=0.8, xlim=[1000, 6980]",
        );
        let (x, y) = line(&drawn);
        assert_is(&mut desk, &x, "p.weight");
        assert_is(&mut desk, &y, "p.fit");
        for (kind, column) in [("confidence", "conf"), ("prediction", "pred")] {
            let [lower, upper] = edges(coordinates(named(&drawn, &format!("80% {kind} band"))));
            assert_is(&mut desk, &lower, &format!("p.{column}_lower"));
            assert_is(&mut desk, &upper, &format!("p.{column}_upper"));
        }
    }
    let refusal = desk.refusal("plot tree(mpg ~ weight), interval=prediction");
    assert_mentions(&refusal, &["no standard errors"]);
}

#[test]
fn each_facet_of_a_fit_has_its_own_level_or_group() {
    let mut desk = Desk::after("load auto");
    for model in [
        "ols mpg ~ weight * C(origin)",
        "mixed mpg ~ weight + (1 | origin)",
        "ols mpg ~ weight | origin",
    ] {
        desk.text(&format!("m = {model}"));
        let drawn = figure(&mut desk, "plot m, kind=fit, facet=origin");
        let third = &drawn.panels[2];
        assert_eq!(third.title, "origin = 3");
        assert_is(&mut desk, &points(third).1, "filter(origin == 3).mpg");
        assert_is(
            &mut desk,
            &line(third).1[..1],
            "predict(m, table(weight=1613, origin=3)).fit",
        );
    }
}

#[test]
fn an_effect_is_what_means_gives() {
    let mut desk = Desk::after("load credit; use head(120); derive n = 1 + Cards % 2");
    let models = [
        (
            "ols Balance ~ poly(Income, 2) * Student + Rating, freq=n",
            "",
        ),
        ("ols log(Limit) ~ Income * Student, se=hc3", ""),
        ("logit Married ~ Income + Student + Age", ""),
        ("logit Married ~ Income + Student + Age", ", units=model"),
        ("ols Balance ~ Income + Student | Ethnicity", ""),
    ];
    for (model, units) in models {
        desk.text(&format!(
            "m = {model}
             along = means m, by=Student, at=table(Income=seq(20, 120)){units}
             along = filter Student == \"No\", data=along
             levels = means m, by=Student{units}"
        ));
        let statement = format!("plot m, kind=effect, x=Income, by=Student, xlim=[20, 120]{units}");
        let drawn = panel(&mut desk, &statement);
        assert_is(
            &mut desk,
            &coordinates(named(&drawn, "Student = No")).1,
            "along.estimate",
        );
        let [lower, upper] = edges(first(&drawn, |it| matches!(it, Mark::Area(_))));
        assert_is(&mut desk, &lower, "along.lower");
        assert_is(&mut desk, &upper, "along.upper");
        let drawn = panel(&mut desk, &format!("plot m, Student, kind=effect{units}"));
        assert_is(&mut desk, &points(&drawn).1, "levels.estimate");
        assert_is(&mut desk, &ends(&line(&drawn).1)[0], "levels.lower");
    }
    desk.text("m = tree Balance ~ Income + Rating");
    let drawn = panel(&mut desk, "plot m, kind=effect, x=Rating, xlim=[200, 700]");
    assert_is(
        &mut desk,
        &line(&drawn).1,
        "means(m, at=table(Rating=seq(200, 700, 5))).estimate",
    );
}

#[test]
fn a_model_from_a_file_has_its_curves_and_says_what_it_lacks() {
    let mut desk = Desk::after(CREDIT);
    desk.text(r#"save m, "m.rgsm"; loaded = load "m.rgsm""#);
    let [own, loaded] = ["m", "loaded"].map(|it| panel(&mut desk, &format!("plot {it}, kind=fit")));
    let [own, loaded] = [&own, &loaded].map(|it| coordinates(named(it, "Student = Yes")));
    assert_eq!(own, loaded);
    let drawn = figure(&mut desk, "plot loaded, kind=effect, x=Ethnicity");
    let balanced = "means(m, by=Ethnicity, balance=true).estimate";
    assert_is(&mut desk, &points(&drawn.panels[0]).1, balanced);
    assert_mentions(&drawn.notes.join(" "), &["holds no rows"]);
    desk.text("plot loaded, kind=surface; plot loaded, view=3d");
    assert_mentions(&desk.refusal("plot loaded, kind=qq"), &["data="]);
}

#[test]
fn the_diagnostics_are_those_of_influence() {
    let mut desk = Desk::after("load auto");
    for model in [
        "ols mpg ~ weight, weights=cylinders",
        "poisson cylinders ~ weight",
    ] {
        desk.text(&format!("m = {model}; i = influence m"));
        let drawn = panel(&mut desk, "plot m, kind=leverage");
        let (leverage, residuals) = points(&drawn);
        assert_is(&mut desk, &leverage, "i.leverage");
        // Points and contours are on one scale: each gives Cook's distance back.
        let cooks = |(h, r): (&f64, &f64)| r * r * h / (1.0 - h) / 2.0;
        let distances: Vec<f64> = leverage.iter().zip(&residuals).map(cooks).collect();
        assert_close(&distances, &desk.numbers("i.cooks"), 1e-6, model);
        let contours = drawn.layers.iter().filter(|it| it.label.is_some());
        assert_eq!(contours.clone().count(), 6);
        for contour in contours {
            let (h, r) = coordinates(contour);
            let level: f64 = contour.label.as_ref().unwrap().parse().unwrap();
            assert_close(&[cooks((&h[9], &r[9]))], &[level], SAME, model);
        }
        let (_, ordered) = points(&panel(&mut desk, "plot m, kind=qq"));
        assert_close(
            &ordered,
            &desk.numbers("sort(std_resid, data=i).std_resid"),
            1e-6,
            model,
        );
        let (_, roots) = points(&panel(&mut desk, "plot m, kind=scale"));
        assert_close(&[roots[0].powi(2)], &[residuals[0].abs()], SAME, model);
    }
    let (x, y) = points(&panel(&mut desk, "plot m, kind=residuals"));
    assert_is(&mut desk, &x, "log(m.fitted)");
    assert_is(&mut desk, &y, "(cylinders - m.fitted) / sqrt(m.fitted)");
    desk.text("m = ridge mpg ~ weight + year, lambda=5");
    let (x, y) = points(&panel(&mut desk, "plot m, kind=residuals, x=year"));
    assert_is(&mut desk, &x, "year");
    assert_is(&mut desk, &y, "m.resid");
    assert_mentions(&desk.refusal("plot m, kind=leverage"), &["no leverages"]);
}

#[test]
fn a_surface_has_labelled_contours_and_the_observed_response() {
    let mut desk = Desk::after(
        "use table(a=[0, 4, 0, 4, 2], b=[0, 0, 4, 4, 2], y=[0, 4, 8, 12, 11]); m = y ~ a + b",
    );
    let drawn = panel(&mut desk, "plot m, kind=surface");
    let contours = drawn.layers.iter().filter(|it| it.label.is_some());
    assert!(contours.clone().count() > 3);
    for contour in contours {
        let (a, b) = coordinates(contour);
        let level: f64 = contour.label.as_ref().unwrap().parse().unwrap();
        assert_close(&[1.0 + a[0] + 2.0 * b[0]], &[level], SAME, "the plane");
    }
    let Mark::Observed(observed) = &drawn.layers.last().unwrap().mark else {
        panic!("no observations")
    };
    assert_eq!(observed[4], ((2.0, 2.0), 11.0));

    // The residuals are −1 at each corner and 4 in the middle, and stay upright.
    let drawn = panel(&mut desk, "plot(m, kind=surface, view=3d)");
    let stems_of = |name| {
        let is_stems = |it: &&Layer| it.ink == named(&drawn, name).ink;
        let (x, y) = coordinates(drawn.layers.iter().find(is_stems).unwrap());
        assert_eq!(ends(&x)[0], ends(&x)[1]);
        y.chunks(2).map(|it| it[1] - it[0]).collect::<Vec<_>>()
    };
    let above = stems_of("above")[0];
    assert_close(
        &stems_of("below the surface"),
        &[-above / 4.0; 4],
        SAME,
        "residuals",
    );
    assert_mentions(&desk.refusal("plot m, kind=fit, view=3d"), &["no effect"]);
}

#[test]
fn slack_is_the_part_of_a_residual_outside_the_tube() {
    let mut desk = Desk::after("load auto; use head(40); m = svr mpg ~ weight, epsilon=0.3");
    let drawn = panel(&mut desk, "plot m, kind=fit");
    let [lower, upper] = edges(coordinates(named(&drawn, "ε-tube")));
    let epsilon = (upper[0] - lower[0]) / 2.0;
    let [edge, observed] = ends(&coordinates(named(&drawn, "slack")).1);
    let total: f64 = edge.iter().zip(&observed).map(|(a, b)| (a - b).abs()).sum();
    let expected = desk.number(&format!("sum(pmax(abs(m.resid) - {epsilon}, 0))"));
    assert!(expected > 1.0);
    assert_close(
        &[total],
        &[expected],
        1e-2,
        "slack, to the solver's tolerance",
    );
}

#[test]
fn estimates_are_drawn_with_their_intervals() {
    let mut desk = Desk::after(CREDIT);
    let results = [
        ("effects(m, level=0.9)", "90% confidence"),
        ("means(m, by=Ethnicity)", "95% confidence"),
        ("contrasts(m, by=Ethnicity)", "95% simultaneous confidence"),
        ("estimate(m, Income / Rating)", "95% confidence"),
        ("bootstrap(m, draws=50)", "95% bootstrap percentile"),
        ("m.coef", "95% confidence"),
        (
            r#"table(g=["a", "b"], estimate=[1, 2], lower=0, upper=[3, 4])"#,
            "lower to upper",
        ),
    ];
    for (result, kind) in results {
        assert_mentions(
            &figure(&mut desk, &format!("plot {result}")).notes[0],
            &[kind],
        );
        let drawn = panel(&mut desk, &format!("r = {result}; plot r"));
        assert!(matches!(drawn.y.scale, Scale::Categories(_)));
        // The first row is the top one.
        let downwards = |values: &[f64]| values.iter().rev().copied().collect::<Vec<_>>();
        assert_is(&mut desk, &downwards(&points(&drawn).0), "r.estimate");
        let [lower, upper] = ends(&line(&drawn).0);
        assert_is(&mut desk, &downwards(&lower), "r.lower");
        assert_is(&mut desk, &downwards(&upper), "r.upper");
    }
    let grouped = panel(
        &mut desk,
        "plot means(m, by=[Ethnicity, Student]), kind=bar",
    );
    assert_eq!(coordinates(named(&grouped, "Student = Yes")).0.len(), 6);
    desk.text("p = predict ols(Balance ~ Rating), table(Rating=seq(100, 900, 100))");
    let drawn = panel(&mut desk, "plot p, interval=prediction");
    let [lower, _] = edges(coordinates(named(&drawn, "95% prediction band")));
    assert_is(&mut desk, &lower, "p.pred_lower");
    assert_is(&mut desk, &line(&drawn).1, "p.fit");
}

/// The texts at a tree's ends.
fn tree_ends(figure: &Figure) -> &[(Point, String)] {
    match &figure.panels[0].layers.last().unwrap().mark {
        Mark::Boxes(ends) => ends,
        _ => panic!("no tree"),
    }
}

#[test]
fn a_tree_is_drawn_as_far_as_fits_and_says_what_is_cut() {
    let mut desk = Desk::after("use table(x=seq(1, 60)); derive y = 4^floor((x - 1) / 10)");
    // Each split takes off one end, so the tree is five levels deep.
    let chain = figure(&mut desk, "plot tree(y ~ x, prune=0)");
    assert_eq!((tree_ends(&chain).len(), chain.notes.len()), (6, 0));
    let top = figure(&mut desk, "plot tree(y ~ x, prune=0), depth=2");
    assert_mentions(&top.notes[0], &["2 of 5 splits", "depth="]);
    let leaves = desk.number("load credit; m = tree Balance ~ Income + Rating; m.leaves");
    assert_eq!(tree_ends(&figure(&mut desk, "plot m")).len(), 8);
    assert_eq!(
        tree_ends(&figure(&mut desk, "plot m, depth=20")).len() as f64,
        leaves
    );
}

#[test]
fn an_axis_says_when_it_is_standardised_or_logarithmic() {
    let mut desk = Desk::after("load credit");
    let mut penalty = |option| {
        let model = format!("ridge(Balance ~ Income + Rating, lambda=100{option})");
        panel(&mut desk, &format!("plot {model}, kind=penalty"))
            .x
            .label
    };
    assert_mentions(&penalty(""), &["standardised"]);
    assert_omits(&penalty(", standardize=false"), &["standardised"]);
    let search = panel(
        &mut desk,
        "plot tune(Limit ~ poly(Rating, d), d=[1, 9], data=head(15))",
    );
    assert_eq!(search.y.scale, Scale::Log);
    assert_mentions(&search.y.label, &["log scale"]);
}
