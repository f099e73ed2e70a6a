//! A notebook in version 4.5 of the format, without outputs.

use super::KERNEL;
use super::dialect::to_jupyter;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value as Json, json};

pub struct NewCell {
    /// Of ASCII letters, digits and hyphens, and unlike any other in the notebook.
    pub id: String,
    pub role: Role,
    pub text: String,
}

pub enum Role {
    /// With the `data:` address of each image in its text.
    Markdown(Vec<String>),
    Code,
    /// Code that is there for what it shows, and so starts folded.
    Folded,
    /// Code whose failure does not stop the cells after it.
    MayFail,
}

/// Laid out as Jupyter does, so that saving it there changes few lines.
pub fn to_json(cells: &[NewCell]) -> String {
    let notebook = json!({
        "cells": cells.iter().map(NewCell::to_json).collect::<Json>(),
        "metadata": {
            "kernelspec": {"display_name": KERNEL, "language": KERNEL, "name": KERNEL},
            "language_info": {"file_extension": ".rgs", "name": KERNEL},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    });
    let mut bytes = Vec::new();
    let mut serializer = Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(b" "));
    notebook
        .serialize(&mut serializer)
        .expect("memory takes any JSON");
    String::from_utf8_lossy(&bytes).into_owned() + "\n"
}

impl NewCell {
    fn to_json(&self) -> Json {
        let metadata = match &self.role {
            Role::Markdown(images) => return self.markdown(images),
            Role::Code => json!({}),
            Role::Folded => json!({"jupyter": {"source_hidden": true}}),
            Role::MayFail => json!({"tags": ["raises-exception"]}),
        };
        json!({
            "cell_type": "code",
            "execution_count": null,
            "id": self.id,
            "metadata": metadata,
            "outputs": [],
            "source": lines(&self.text),
        })
    }

    fn markdown(&self, images: &[String]) -> Json {
        let mut text = to_jupyter(&self.text);
        let mut attachments = Map::new();
        // JupyterLab shows an SVG from its address, but not from an attachment.
        let rasters = images.iter().filter(|it| !it.starts_with("data:image/svg"));
        for (address, number) in rasters.zip(1..) {
            if let Some((kind, data)) = address.trim_start_matches("data:").split_once(";base64,") {
                text = text.replace(address, &format!("attachment:image{number}"));
                attachments.insert(format!("image{number}"), json!({kind: data}));
            }
        }
        let mut cell = json!({
            "cell_type": "markdown",
            "id": self.id,
            "metadata": {},
            "source": lines(&text),
        });
        if !attachments.is_empty() {
            cell["attachments"] = attachments.into();
        }
        cell
    }
}

fn lines(text: &str) -> Json {
    text.split_inclusive('\n').collect()
}
