//! What is shown, in each form that a client might want.

use crate::error::{Error, ErrorKind, Result};
use crate::notebook::to_jupyter;
use crate::render::figure::{png, svg};
use crate::render::prose::{self, Prose};
use crate::render::terminal::Screen;
use crate::render::{Digits, errors, output_area};
use crate::report::figure::Figure;
use crate::report::{Block, Report};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value as Json, json};

const TEXT: &str = "text/plain";
const PNG: &str = "image/png";

/// The forms by their media types, of which plain text is always one.
pub struct Bundle {
    data: Json,
    metadata: Json,
}

impl Bundle {
    pub fn of_text(text: &str) -> Self {
        Self {
            data: json!({TEXT: text.strip_suffix('\n').unwrap_or(text)}),
            metadata: json!({}),
        }
    }

    /// Values and lists need no HTML.
    pub fn of_report(report: &Report, digits: Digits) -> Self {
        let screen = Screen {
            digits,
            ..Screen::default()
        };
        let bundle = Self::of_text(&screen.render(report));
        if report.blocks.iter().all(|it| matches!(it, Block::Code(_))) {
            return bundle;
        }
        bundle.with("text/html", output_area::result(report, digits))
    }

    /// A figure is a bundle by itself, between those of what comes before and after it.
    pub fn all_of(report: &Report, digits: Digits) -> Result<Vec<Self>> {
        let is_figure = |block: &Block| matches!(block, Block::Figure(_));
        let mut bundles = Vec::new();
        for run in report
            .blocks
            .chunk_by(|a, b| !is_figure(a) && !is_figure(b))
        {
            let blocks = run.to_vec();
            bundles.push(match run {
                [Block::Figure(figure)] => {
                    Self::of_text(&Screen::default().render(&Report { blocks }))
                        .with_image(figure)?
                }
                _ => Self::of_report(&Report { blocks }, digits),
            });
        }
        Ok(bundles)
    }

    pub fn of_prose(prose: &Prose) -> Self {
        let text = Screen::default().render(&prose::to_report(prose));
        let markdown = to_jupyter(&prose::to_markdown(prose));
        Self::of_text(&text).with("text/markdown", markdown)
    }

    fn with(mut self, media_type: &str, content: String) -> Self {
        self.data[media_type] = content.into();
        self
    }

    /// A PNG shows even in a notebook that is not trusted.
    fn with_image(mut self, figure: &Figure) -> Result<Self> {
        let image = png::render(figure)?;
        self.metadata = json!({PNG: {"width": image.width.round() as u32}});
        if image.warning.is_some() {
            // The browser may have the letters that this computer's fonts lack.
            self = self.with("image/svg+xml", svg::render(figure));
        }
        Ok(self.with(PNG, STANDARD.encode(image.bytes)))
    }

    pub fn text(&self) -> &str {
        self.data[TEXT].as_str().unwrap_or_default()
    }

    pub fn is_only_text(&self) -> bool {
        self.data.as_object().is_some_and(|forms| forms.len() == 1)
    }

    pub fn is_figure(&self) -> bool {
        self.data.get(PNG).is_some()
    }

    /// The content of a message that has these other fields too.
    pub fn within(self, mut content: Json) -> Json {
        content["data"] = self.data;
        content["metadata"] = self.metadata;
        content
    }
}

/// Clients show the traceback. It has no colours, since red cannot be read on a dark theme's red.
pub fn of_error(error: &Error) -> Json {
    let (name, text) = match error.kind {
        ErrorKind::Interrupted => (
            "interrupted",
            "interrupted; the statement that was running changed nothing".to_owned(),
        ),
        _ => ("error", errors::render(error, &Screen::default())),
    };
    let traceback: Vec<&str> = text.lines().collect();
    json!({"ename": name, "evalue": crate::render::one_line(&error.message), "traceback": traceback})
}
