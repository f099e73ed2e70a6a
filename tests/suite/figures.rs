use crate::support::Desk;
use rgs::model::Value;
use rgs::render::figure::{png, svg};
use rgs::render::terminal::Screen;
use unicode_width::UnicodeWidthStr;

const FIGURES: [&str; 22] = [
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
];

#[test]
fn every_figure_fits_its_window_and_draws_as_an_image() {
    let mut desk = Desk::after(
        "load auto; derive old = year < 76, day = date(\"2020-01-01\") + row(); m = mpg ~ weight + year",
    );
    for statement in FIGURES {
        let Value::Shown(shown) = desk.value(statement) else {
            panic!("{statement}")
        };
        for (width, height) in [(20, 10), (50, 24), (80, 24), (200, 60)] {
            let text = Screen {
                width,
                height,
                ..Screen::default()
            }
            .render(&shown.report);
            assert!(
                text.lines().count() > 4 && text.lines().all(|line| line.width() <= width),
                "{statement} at {width}:\n{text}"
            );
        }
        let figure = shown.report.figure().unwrap();
        let (drawing, image) = (svg::render(figure), png::render(figure).unwrap());
        assert!(
            !drawing.contains("NaN") && !drawing.contains("inf") && drawing.len() < 1 << 20,
            "{statement}"
        );
        assert!(
            image.starts_with(b"\x89PNG") && image.len() > 10_000,
            "{statement}"
        );
    }
}
