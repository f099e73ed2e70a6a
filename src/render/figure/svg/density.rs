//! Marks that are too many to draw one by one, as the shades of small cells.

use super::shapes::Size;
use crate::render::figure::geometry::Raster;
use crate::report::figure::Rgb;

/// The side of a cell in pixels, about that of the smallest marker.
const CELL: f64 = 3.0;
/// A large plot has larger cells, which keeps its file small.
const MOST_CELLS: f64 = 60_000.0;
const SHADES: usize = 8;
/// A lone point, which may be the outlier, is still plain to see.
const FAINTEST: f64 = 0.4;
/// It takes at least this many points to give a cell the darkest shade.
const DARKEST_COUNT: u32 = 4;

pub fn raster(plot: Size) -> Raster {
    let cell = CELL.max((plot.width * plot.height / MOST_CELLS).sqrt());
    Raster {
        columns: (plot.width / cell).ceil() as usize,
        rows: (plot.height / cell).ceil() as usize,
    }
}

/// One path for each shade, which goes with the logarithm of a cell's count. `darkest` is the
/// opacity of the fullest cell.
pub fn draw(counts: &[u32], plot: Size, colour: Rgb, darkest: f64) -> String {
    let raster = raster(plot);
    let fullest = f64::from(counts.iter().copied().fold(DARKEST_COUNT, u32::max));
    let shade_of = |&count: &u32| {
        let share = f64::from(count).ln() / fullest.ln();
        (count > 0).then(|| (share * (SHADES - 1) as f64).round() as usize)
    };
    let mut paths = vec![String::new(); SHADES];
    for (row, counts) in counts.chunks(raster.columns).enumerate() {
        let shades: Vec<Option<usize>> = counts.iter().map(shade_of).collect();
        let mut column = 0;
        for run in shades.chunk_by(|a, b| a == b) {
            if let Some(shade) = run[0] {
                paths[shade] += &format!("M{column} {row}h{0}v1h-{0}z", run.len());
            }
            column += run.len();
        }
    }

    let cell_width = plot.width / raster.columns as f64;
    let cell_height = plot.height / raster.rows as f64;
    let mut svg = format!(
        "<g fill=\"{colour}\" transform=\"scale({cell_width:.4} {cell_height:.4})\" \
         shape-rendering=\"crispEdges\">"
    );
    for (shade, path) in paths.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
        let opacity = darkest * (FAINTEST + (1.0 - FAINTEST) * shade as f64 / (SHADES - 1) as f64);
        svg += &format!("<path d=\"{path}\" fill-opacity=\"{opacity:.2}\"/>");
    }
    svg + "</g>\n"
}
