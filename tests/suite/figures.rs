//! Every kind of figure, in the terminal and as an image.

use crate::support::{Desk, assert_mentions, assert_omits};
use resvg::usvg::{self, Group, Node, Rect};
use rgs::model::Value;
use rgs::render::figure::{pdf, png, svg};
use rgs::render::terminal::Screen;
use rgs::report::Report;
use rgs::report::figure::{Figure, Length};
use unicode_width::UnicodeWidthStr;

/// Any fewer leave no room for marks beside a title and an axis.
const FEWEST_LINES: usize = 5;

/// A drawing of every one of 50,000 points would be larger.
const MOST_SVG_BYTES: usize = 1 << 20;

/// Text and marks take more than this, however well they compress.
const FEWEST_PNG_BYTES: usize = 5_000;

const FIGURES: &[&str] = &[
    "plot mpg ~ weight + C(origin) + day, by=old",
    "plot mpg ~ weight, curve=46 - x / 130, xlim=[2000, 3000], title=\"漢字 & more\"",
    "plot mpg ~ day, horsepower ~ day, kind=line, overlay=true",
    "plot mpg",
    "plot mpg, by=old, overlay=true",
    "plot mpg, by=origin, kind=density",
    "plot mpg, by=origin, kind=box",
    "plot old, by=origin",
    "plot corr()",
    "pairs mpg, weight, year",
    "plot m",
    "plot m, svr(m), kind=fit, test=head(9)",
    "plot m, knn(m), kind=fit, x=year, overlay=true",
    "plot m, kind=surface",
    "plot m, huber(m), kind=coef",
    "plot lasso(m, lambda=500)",
    "plot enet(m, lambda=500), kind=penalty",
    "plot tree(m)",
    "plot pca()",
    "plot select(mpg ~ .), kind=steps",
    "plot tune(mpg ~ poly(weight, d), d=seq(1, 5)), y=coef_range",
    "plot y ~ x, data=table(x=normal(5e4), y=normal(5e4))",
    "pairs",
    "plot mpg ~ weight, facet=year, by=origin, log=xy",
    "plot mpg ~ weight, by=year % 12, legend=topright",
    "plot cylinders, by=origin, kind=bar",
    "plot m, kind=effect",
    "plot m, kind=surface, view=3d",
    "plot m, kind=residuals",
    "plot m, kind=qq",
    "plot m, kind=scale",
    "plot m, kind=leverage",
    "plot logit(old ~ mpg), kind=roc",
    "plot ols(mpg ~ name, data=head(40)), kind=coef",
    "plot mpg ~ name, data=head(30)",
    "plot effects(m)",
    "plot tree(mpg ~ weight + year + horsepower), depth=6",
    "panels plot(m), plot(mpg, log=y), plot(corr()), columns=2, title=\"Three\"",
];

const AUTO: &str = r#"load auto
    derive old = year < 76, day = date("2020-01-01") + row()
    m = mpg ~ weight + year"#;

/// The statement, an empty line and the next prompt.
const LINES_AROUND_FIGURE: usize = 3;

fn report(desk: &mut Desk, statement: &str) -> Report {
    match desk.value(statement) {
        Value::Shown(shown) => shown.report.clone(),
        _ => panic!("{statement}"),
    }
}

fn drawing(desk: &mut Desk, statement: &str) -> String {
    svg::render(report(desk, statement).figure().unwrap())
}

fn assert_fits_every_window(report: &Report, statement: &str) {
    for (width, height) in [(20, 10), (50, 24), (80, 24), (200, 60)] {
        let screen = Screen {
            width,
            height,
            ..Screen::default()
        };
        let text = screen.render(report);
        let is_drawn = text.lines().count() >= FEWEST_LINES;
        let fits = text.lines().all(|line| line.width() <= width);
        let fits = fits && text.lines().count() + LINES_AROUND_FIGURE <= height;
        assert!(is_drawn && fits, "{statement} at {width}:\n{text}");
    }
}

fn assert_draws_as_an_image(figure: &Figure, statement: &str) {
    let drawing = svg::render(figure);
    assert!(!drawing.contains("NaN"), "{statement}");
    assert!(!drawing.contains("inf"), "{statement}");
    assert!(drawing.len() < MOST_SVG_BYTES, "{statement}");
    let image = png::render(figure).unwrap().bytes;
    assert!(image.starts_with(b"\x89PNG"), "{statement}");
    assert!(image.len() > FEWEST_PNG_BYTES, "{statement}");
    let page = pdf::render(figure).unwrap().bytes;
    assert!(page.starts_with(b"%PDF-1.4"), "{statement}");
    assert!(page.len() < MOST_SVG_BYTES / 2, "{statement}");
}

/// Where each text's letters are. Slanted names, whose boxes overlap, come with `false`.
fn texts_in(group: &Group, texts: &mut Vec<(String, Rect, bool)>) {
    for node in group.children() {
        match node {
            Node::Group(inner) => texts_in(inner, texts),
            Node::Text(text) => {
                let turn = text.abs_transform();
                let is_slanted = turn.sx.abs().min(turn.kx.abs()) > 0.01;
                let words = text.chunks().iter().map(|chunk| chunk.text()).collect();
                let bounds = text.abs_stroke_bounding_box();
                texts.push((words, bounds, !is_slanted));
            }
            _ => {}
        }
    }
}

fn assert_texts_are_clear(drawing: &str, statement: &str) {
    let fonts = usvg::FontdbResolver::new(|| {
        let mut database = usvg::fontdb::Database::new();
        database.load_font_data(dejavu::sans::regular().into());
        database.load_font_data(dejavu::sans::bold().into());
        database
    });
    let resolvers = usvg::Resolvers {
        font: &fonts,
        ..Default::default()
    };
    let tree = usvg::Tree::from_str(drawing, &Default::default(), &resolvers).unwrap();
    let page = tree.size().to_rect(0.0, 0.0).unwrap();
    let mut texts = Vec::new();
    texts_in(tree.root(), &mut texts);
    assert!(texts.len() >= 3, "{statement}");
    for (index, (words, bounds, is_level)) in texts.iter().enumerate() {
        let is_inside = bounds.left().min(bounds.top()) >= 0.0
            && bounds.right() <= page.right()
            && bounds.bottom() <= page.bottom();
        assert!(is_inside, "{statement}: {words} leaves the picture");
        for (others, other, _) in texts[..index].iter().filter(|it| it.2 && *is_level) {
            let is_clear = bounds.intersect(other).is_none();
            assert!(is_clear, "{statement}: {words} covers {others}");
        }
    }
}

#[test]
fn every_figure_fits_its_window() {
    let mut desk = Desk::after(AUTO);
    for statement in FIGURES {
        assert_fits_every_window(&report(&mut desk, statement), statement);
    }
}

#[test]
fn every_figure_draws_as_an_image() {
    let mut desk = Desk::after(AUTO);
    for statement in FIGURES {
        let mut figure = report(&mut desk, statement).figure().unwrap().clone();
        figure.style.width = Some(Length::Pixels(600.0));
        assert_draws_as_an_image(&figure, statement);
    }
}

#[test]
fn no_text_touches_another_or_the_edge_at_any_size() {
    let mut desk = Desk::after(AUTO);
    for statement in FIGURES {
        let mut figure = report(&mut desk, statement).figure().unwrap().clone();
        for (width, height, font_size) in [
            (None, None, None),
            (Some(3.3), None, None),
            (Some(12.0), Some(4.0), None),
            (None, None, Some(24.0)),
        ] {
            figure.style.width = width.map(Length::Inches);
            figure.style.height = height.map(Length::Inches);
            figure.style.font_size = font_size;
            let case = format!("{statement} at {width:?}, {font_size:?}");
            assert!(svg::is_legible(&figure), "{case}");
            assert_texts_are_clear(&svg::render(&figure), &case);
        }
    }
}

#[test]
fn a_legend_is_clear_of_the_rest_wherever_it_is_put() {
    let mut desk = Desk::after(AUTO);
    for plot in ["plot mpg ~ weight", "plot mpg ~ weight + year"] {
        for place in ["top", "bottom", "left", "right", "\"lower left\"", "true"] {
            let statement = format!("{plot}, by=origin, legend={place}");
            let drawing = drawing(&mut desk, &statement);
            assert_eq!(drawing.matches("origin = 2").count(), 1, "{statement}");
            assert_texts_are_clear(&drawing, &statement);
        }
        let hidden = format!("{plot}, by=origin, legend=false");
        assert_omits(&drawing(&mut desk, &hidden), &["origin = 2"]);
        assert_omits(&desk.text(&hidden), &["origin = 2"]);
    }
}

#[test]
fn a_size_means_what_its_writer_meant() {
    let mut desk = Desk::after(AUTO);
    for (size, pixels, points) in [
        ("width=800, height=600", [800, 600], "600 450"),
        ("width=4, height=3", [1200, 900], "288 216"),
        (
            "width=\"10.16cm\", height=\"144pt\"",
            [1200, 600],
            "288 144",
        ),
    ] {
        desk.text(&format!(
            "f = plot(mpg, {size}); save f, \"f.png\"; save f, \"f.pdf\""
        ));
        let image = std::fs::read(desk.path("f.png")).unwrap();
        let side = |at: usize| u32::from_be_bytes(*image[at..].first_chunk().unwrap());
        assert_eq!([side(16), side(20)], pixels, "{size}");
        let page = std::fs::read(desk.path("f.pdf")).unwrap();
        let paper = format!("/MediaBox [0 0 {points}]");
        assert_mentions(&String::from_utf8_lossy(&page), &[&paper, "/FlateDecode"]);
    }
    let small = desk.text("plot mpg, width=400, height=200");
    assert_eq!(small.lines().count(), 10);
    assert_eq!(small.lines().map(|line| line.width()).max(), Some(40));
}

#[test]
fn an_option_that_cannot_apply_is_refused() {
    let mut desk = Desk::after(AUTO);
    for (statement, cause) in [
        ("plot mpg, width=70", "too many inches and too few pixels"),
        ("plot mpg, width=1e9", "cannot measure"),
        ("plot mpg, height=\"wide\"", "not a length"),
        ("plot mpg, font_size=0", "from 4 to 72"),
        ("plot m, width=3, height=2, font_size=40", "no room"),
        ("plot mpg, colors=\"bleu\"", "did you mean blue"),
        ("plot mpg, colors='red\"/><script>'", "not a colour"),
        ("plot mpg, legend=middle", "topleft"),
        ("plot mpg, legend=left", "no legend"),
        ("plot mpg, log=z", "xy"),
        ("plot mpg ~ day, log=x", "names or dates"),
        ("plot -mpg ~ weight, log=y", "nothing to draw"),
        ("plot mpg ~ weight, log=x, xlim=[0, 9]", "cannot reach zero"),
        ("panels plot(mpg), m", "write plot(m)"),
        ("panels plot(mpg), plot(mpg), columns=3", "at most 2"),
    ] {
        assert_mentions(&desk.refusal(statement), &[cause]);
    }
    let idle = desk.words("plot mpg, font_size=20");
    assert_mentions(&idle, &["Only a file or a report can show font_size="]);
}

#[test]
fn a_logarithmic_axis_says_so_and_counts_what_it_loses() {
    let mut desk = Desk::after("use table(x=[1, 10, 100, 50, 60], y=[1, 10, 100, 0, -3])");
    let statement = "plot y ~ x, log=xy";
    let drawing = drawing(&mut desk, statement);
    for text in [&desk.words(statement), &drawing] {
        assert_mentions(text, &["x (log scale)", "2 points with y ≤ 0"]);
    }
    let centres = drawing.split("<circle cx=\"").skip(1);
    let x: Vec<f64> = centres
        .map(|rest| rest.split('"').next().unwrap().parse().unwrap())
        .collect();
    assert_eq!(x.len(), 3);
    assert!((x[0].midpoint(x[2]) - x[1]).abs() < 0.2, "{x:?}");
}

#[test]
fn marks_beyond_the_limits_are_left_out() {
    let mut desk = Desk::after("use table(x=[1, 2, 3, 4], y=[1, 2, 30, 4])");
    let statement = "plot y ~ x, xlim=[1.5, 5], ylim=[0, 5]";
    assert_eq!(drawing(&mut desk, statement).matches("<circle").count(), 2);
    assert_eq!(desk.text(statement).matches('•').count(), 2);
}

#[test]
fn each_part_keeps_its_own_options() {
    let mut desk = Desk::after(AUTO);
    desk.text("own = plot(mpg ~ weight, by=old, colors=[navy, \"#f80\"], legend=top, log=y)");
    let statement = "panels own, plot(mpg, by=origin, kind=density), colors=teal, legend=none";
    let drawing = drawing(&mut desk, statement);
    assert_mentions(&drawing, &["#000080", "#ff8800", "#008080"]);
    for text in [&desk.words(statement), &drawing] {
        assert_mentions(text, &["old = true", "mpg (log scale)"]);
        assert_omits(text, &["origin = 2"]);
    }
}

#[test]
fn the_terminal_says_what_it_has_no_room_for() {
    let mut desk = Desk::after(AUTO);
    assert_mentions(&desk.words("pairs"), &["No room for 2 more columns"]);
    let many = desk.words("plot ols(mpg ~ name, data=head(40)), kind=coef");
    assert_mentions(&many, &["more rows"]);
}

#[test]
fn an_image_says_which_characters_no_font_has() {
    let mut desk = Desk::after(AUTO);
    // Unicode will never give this code a character.
    let lacking = desk.words("plot mpg, title=\"a \u{fdd0}\", file=\"f.pdf\"");
    assert_mentions(&lacking, &["no font", "U+FDD0"]);
    let plain = desk.words("plot mpg, title=\"λ ≤ é\", file=\"f.pdf\"");
    assert_omits(&plain, &["no font"]);
}

#[test]
fn the_predictors_that_are_held_keep_their_dependences() {
    let mut desk = Desk::after(
        "load credit
         derive total = Income + Age, bent = log(Income) + Age, asian = Ethnicity != \"Caucasian\"",
    );
    for (kept, aliased) in [
        ("Income + Age", "total"),
        ("log(Income) + Age", "bent"),
        ("Ethnicity", "asian"),
    ] {
        desk.text(&format!(
            "plain = Balance ~ Rating + Cards + {kept}; m = update(plain, ~ . + {aliased})
             save m, \"m.rgsm\"; loaded = load \"m.rgsm\"
             plot m, kind=fit, x=Rating; plot m, kind=surface"
        ));
        let best = |model: &str| format!("allocate({model}, budget=400, over=[Rating, Cards]).fit");
        desk.agree(&best("m"), &best("plain"), 1e-6);
        desk.agree(&best("loaded"), &best("m"), 0.0);
    }
    let split = desk.words(
        "allocate Balance ~ Rating + Cards + Income + Age + total, budget=400, \
         over=[Rating, Cards], at=table(Income=50, Age=40)",
    );
    assert_mentions(&split, &["total = 90"]);
}

#[test]
fn the_intervals_of_a_selected_model_come_with_their_caveat() {
    let mut desk = Desk::after("load credit; m = Balance ~ Income + Rating + Age");
    assert_mentions(&desk.words("plot select(m), kind=coef"), &["too narrow"]);
    assert_omits(&desk.words("plot m, kind=coef"), &["too narrow"]);
}
