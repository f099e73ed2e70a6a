//! A figure shows what it seems to show, and says what it leaves out.

use crate::figure_kinds::{coordinates, figure, heights, named, panel, points};
use crate::support::{Desk, assert_close, assert_mentions, assert_omits};
use rgs::render::figure::svg;
use rgs::report::figure::{Figure, Ink, Mark, Panel};

const SMALL: &str = "use table(x=[1, 2, 3, 4, 5, 6], z=[2, 1, 5, 3, 9, 4], y=[1, 5, 30, 4, 9, 7], \
    g=[\"a\", \"b\", \"c\", \"a\", \"b\", \"c\"])";

fn notes(desk: &mut Desk, statement: &str) -> String {
    figure(desk, statement).notes.join(" ")
}

#[test]
fn limits_count_what_they_leave_out() {
    let mut desk = Desk::after(SMALL);
    for (statement, note) in [
        (
            "plot x, y, xlim=[2, 6], ylim=[0, 10]",
            "leave out 2 points.",
        ),
        (
            "plot y ~ g, kind=bar, ylim=[10, 20]",
            "leave out 2 bars, and cut",
        ),
        ("plot y ~ g, ylim=[0, 10]", "leave out 1 box plot"),
        ("plot x, y, kind=line, ylim=[0, 10]", "cut some marks short"),
        (
            "plot y ~ x + z, kind=surface, xlim=[3, 6]",
            "leave out 2 points.",
        ),
    ] {
        assert_mentions(&notes(&mut desk, statement), &[note]);
    }
    assert_eq!(notes(&mut desk, "plot x, y, xlim=[1, 6]"), "");
}

#[test]
fn an_axis_of_names_is_spared_the_options_for_numbers() {
    let mut desk = Desk::after(SMALL);
    let drawn = figure(&mut desk, "plot y ~ x + g, xlim=[0, 20], xlabel=\"Years\"");
    let axes = [0, 1].map(|at| (&*drawn.panels[at].x.label, drawn.panels[at].x.limits));
    assert_eq!(axes, [("Years", Some((0.0, 20.0))), ("g", None)]);
}

#[test]
fn a_row_that_is_fitted_exactly_has_the_colour_of_the_surface() {
    let mut desk = Desk::after(SMALL);
    desk.text("derive w = x + 2 * z + 100 * (g == \"b\")");
    let drawn = panel(&mut desk, "plot w ~ x + z + g, kind=surface");
    let Mark::Observed(rows) = &drawn.layers.last().unwrap().mark else {
        panic!("no rows")
    };
    let offsets: Vec<f64> = rows
        .iter()
        .map(|((x, z), w)| 1.0 + w - x - 2.0 * z)
        .collect();
    assert_close(&offsets, &[offsets[0]; 6], 1e-9, "the held level's offset");
}

#[test]
fn bands_are_in_view_and_their_kinds_differ() {
    let mut desk = Desk::after("use table(x=[1, 2, 3, 4, 5, 6], y=[1, 3, 2, 5, 4, 6])");
    let drawn = panel(&mut desk, "plot y ~ x, kind=fit");
    let (_, band) = coordinates(named(&drawn, "95% confidence band"));
    let [_, (low, high)] = drawn.extent();
    assert!(low < 1.0 && band.iter().all(|it| (low..=high).contains(it)));

    desk.text("load credit; m = Balance ~ Rating + Student");
    let drawn = panel(&mut desk, "plot m, kind=fit, interval=both");
    assert!(matches!(
        named(&drawn, "95% prediction band").mark,
        Mark::Dashed(_)
    ));
    assert!(matches!(
        named(&drawn, "95% confidence band").mark,
        Mark::Area(_)
    ));
    // Once for its curve, and once for its points.
    assert_eq!(
        desk.words("plot m, kind=fit")
            .matches("Student = Yes")
            .count(),
        2
    );
}

#[test]
fn a_band_of_impossible_probabilities_has_a_caution() {
    let mut desk = Desk::after(
        "use table(x=[1, 2, 3, 4, 5, 6], z=[2, 1, 1, 3, 2, 1], y=[0, 1, 0, 1, 0, 1]); m = logit y ~ x + z",
    );
    assert_mentions(&notes(&mut desk, "plot m, kind=effect"), &["passes 0 or 1"]);
    assert_omits(
        &notes(&mut desk, "plot m, kind=effect, interval=none"),
        &["passes"],
    );
}

#[test]
fn a_slight_penalty_is_said_to_be_so_and_gets_wider_contours() {
    let mut desk = Desk::after("load credit");
    let mut drawn = |lambda| {
        figure(
            &mut desk,
            &format!("plot ridge(Balance ~ Income + Rating, lambda={lambda}), kind=penalty"),
        )
    };
    let [slight, strong] = [drawn(0.001), drawn(1000.0)];
    assert_mentions(&slight.notes.join(" "), &["nearly coincide"]);
    assert_omits(&strong.notes.join(" "), &["nearly coincide"]);
    assert_eq!(slight.layers().count(), strong.layers().count() + 3);
}

#[test]
fn residuals_are_numbered_on_a_qq_plot_and_spread_over_a_level() {
    let mut desk = Desk::after(SMALL);
    let drawn = panel(&mut desk, "plot y ~ x, kind=qq");
    let Mark::Labels(labels) = &drawn.layers.last().unwrap().mark else {
        panic!("no labels")
    };
    let (scores, residuals) = points(&drawn);
    assert_eq!(labels[0], ((scores[5], residuals[5]), "3".to_owned()));
    let (places, _) = points(&panel(&mut desk, "plot y ~ x, kind=residuals, x=g"));
    assert!(places[0] != places[3] && places[0].round() == places[3].round());
}

#[test]
fn quantiles_make_a_fan() {
    let mut desk = Desk::after("load auto; q = quantreg mpg ~ weight, tau=[0.1, 0.9]");
    let drawn = panel(&mut desk, "plot q, kind=fit");
    let [low, high] = ["tau = 0.1", "tau = 0.9"].map(|name| coordinates(named(&drawn, name)).1);
    assert!(low.iter().zip(&high).all(|(low, high)| low < high));
}

#[test]
fn many_groups_get_thin_lines_of_one_colour() {
    let mut desk = Desk::after("load auto; m = mpg ~ weight + factor(year)");
    for statement in [
        "plot weight, mpg, kind=line, by=year",
        "plot m, kind=fit, by=year",
    ] {
        let drawn = figure(&mut desk, statement);
        assert_eq!(drawn.series(), [0]);
        assert_mentions(&drawn.notes.join(" "), &["each of the 13 values of year"]);
    }
    assert_mentions(
        &desk.refusal("plot m, by=year, interval=both"),
        &["13 values"],
    );
}

#[test]
fn an_overlay_has_honest_axes() {
    let mut desk = Desk::after(SMALL);
    let drawn = panel(&mut desk, "plot y ~ x, x ~ z, overlay=true");
    assert_eq!([&drawn.x.label, &drawn.y.label], ["value", "value"]);
    assert_eq!(named(&drawn, "x ~ z").ink, Ink::Series(1));
    let drawn = panel(&mut desk, "plot x, y, overlay=true, bins=2");
    assert_eq!(
        coordinates(named(&drawn, "x")).0,
        coordinates(named(&drawn, "y")).0
    );
    assert_eq!(heights(&drawn), [6.0, 0.0]);
    assert_eq!(
        desk.text("plot x, y, overlay=false"),
        desk.text("plot x, y")
    );
    desk.text("derive day = date(\"2024-01-01\") + x");
    assert_mentions(
        &desk.refusal("plot y ~ x + day, overlay=true"),
        &["dates and numbers"],
    );
}

#[test]
fn a_new_name_keeps_the_notice_of_an_unasked_log_scale() {
    let mut desk = Desk::after("load credit");
    let statement = "plot tune(Limit ~ poly(Rating, d), d=[1, 9], data=head(15)), ylabel=\"Loss\"";
    assert_eq!(panel(&mut desk, statement).y.label, "Loss (log scale)");
}

#[test]
fn a_narrow_tile_keeps_its_sign() {
    let mut desk = Desk::after("load college");
    let text = desk.text("plot corr()");
    assert_mentions(&text, &["▒-▒", "- negative"]);
}

#[test]
fn labels_that_find_no_room_are_counted() {
    let labels = (0..12).map(|index| ((0.0, 0.0), format!("{index}{}", "m".repeat(60))));
    let many = labels.cycle().take(500).collect();
    let crowded = Panel::new("x", "y")
        .with(Mark::Points(vec![(0.0, 0.0)]).series(0))
        .with(Mark::Labels(many).series(0));
    let drawing = svg::render(&Figure::new("", vec![crowded]));
    let drawn = drawing.matches("mmm…").count();
    assert_mentions(&drawing, &[&format!("{} labels left out", 500 - drawn)]);
}

#[test]
fn large_figures_keep_the_shape_of_a_page() {
    let mut desk = Desk::after("load auto; m = mpg ~ weight + horsepower + factor(origin)");
    let mut size = |statement| {
        let drawing = svg::render(&figure(&mut desk, statement));
        let tree = resvg::usvg::Tree::from_str(&drawing, &Default::default(), &Default::default())
            .unwrap();
        (tree.size().width(), tree.size().height())
    };
    let (width, height) = size("plot weight, mpg, facet=year");
    assert!(height < width && width < 1300.0);
    assert!(size("panels plot(m), plot(mpg, by=origin), plot(m, kind=effect)").0 < 1300.0);
    let facets = svg::render(&figure(&mut desk, "plot m, kind=surface, facet=origin"));
    assert_eq!(facets.matches("predicted mpg").count(), 1);
}

#[test]
fn a_biplot_has_room_beyond_its_arrows() {
    let drawn = figure(&mut Desk::after("load college"), "plot pca()");
    let [_, biplot] = &drawn.panels[..] else {
        panic!("not two panels")
    };
    let arrows = biplot
        .layers
        .iter()
        .find(|it| matches!(it.mark, Mark::Arrows(_)));
    let [(left, right), _] = biplot.extent();
    let (tips, _) = coordinates(arrows.unwrap());
    assert!(tips.iter().all(|x| (left..=right).contains(&(1.5 * x))));
}
