//! The parts of a report in either format. Each stands by itself as a fragment.

use super::digits::Digits;
use super::document::{self, Extent};
use super::errors;
use super::html::{self, Html};
use super::markdown::{self, Markdown};
use super::prose::{self, Prose};
use super::screen::Screen;
use crate::error::Error;
use crate::report::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Html,
    Markdown,
}

/// An exercise, as much of it as a page may show.
pub struct Question<'a> {
    pub number: usize,
    pub text: &'a Prose,
    pub hints: &'a [Prose],
    /// With it, the hints lie open too.
    pub solution: Option<&'a str>,
}

impl Format {
    pub fn whole(self, title: &str, body: String) -> String {
        match self {
            Self::Html => html::page(title, &body),
            Self::Markdown => body,
        }
    }

    pub fn prose(self, prose: &Prose) -> String {
        match self {
            Self::Html => prose::to_html(prose),
            Self::Markdown => prose::to_markdown(prose),
        }
    }

    pub fn listing(self, code: &str) -> String {
        match self {
            Self::Html => format!("<pre class=\"statement\">{}</pre>\n", html::escape(code)),
            Self::Markdown => markdown::fenced("rgs", code) + "\n",
        }
    }

    pub fn result(self, report: &Report, digits: Digits) -> String {
        match self {
            Self::Html => {
                let text = document::render(&Html, report, digits, Extent::Page);
                format!("<div class=\"result\">{text}</div>\n")
            }
            Self::Markdown => document::render(&Markdown, report, digits, Extent::Page) + "\n",
        }
    }

    pub fn receipt(self, lines: &[String]) -> String {
        self.small_print("p", "receipt", lines)
    }

    pub fn cautions(self, lines: &[String]) -> String {
        self.small_print("p", "caution", lines)
    }

    pub fn footer(self, lines: &[String]) -> String {
        self.small_print("footer", "origin", lines)
    }

    pub fn error(self, error: &Error) -> String {
        const NOTICE: &str = "The script stopped here, so this page is incomplete.";
        let text = errors::render(error, &Screen::default());
        match self {
            Self::Html => format!(
                "<div class=\"error\" role=\"alert\"><p class=\"title\">{NOTICE}</p>\
                 <pre>{}</pre></div>\n",
                html::escape(text.trim_end())
            ),
            Self::Markdown => {
                let details = markdown::fenced("text", text.trim_end());
                format!("**{NOTICE}**\n\n{details}\n")
            }
        }
    }

    pub fn exercise(self, question: &Question) -> String {
        let title = format!("Exercise {}", question.number);
        let mut text = self.prose(question.text);
        for (index, hint) in question.hints.iter().enumerate() {
            let label = match question.hints.len() {
                1 => "Hint".to_owned(),
                _ => format!("Hint {}", index + 1),
            };
            text += &self.fold(&label, &self.prose(hint), question.solution.is_some());
        }
        if let Some(code) = question.solution.filter(|code| !code.is_empty()) {
            text += &self.fold("Solution", &self.listing(code), true);
        }
        match self {
            Self::Html => format!(
                "<section class=\"exercise\"><p class=\"title\">{title}</p>\n{text}</section>\n"
            ),
            Self::Markdown => format!("**{title}.**\n\n{text}"),
        }
    }

    /// Markdown cannot fold without HTML, so there what is shut is left out.
    fn fold(self, label: &str, content: &str, is_open: bool) -> String {
        match self {
            Self::Html => {
                let state = if is_open { " open" } else { "" };
                format!("<details{state}><summary>{label}</summary>\n{content}</details>\n")
            }
            Self::Markdown if is_open => format!("*{label}:*\n\n{content}"),
            Self::Markdown => String::new(),
        }
    }

    fn small_print(self, tag: &str, class: &str, lines: &[String]) -> String {
        match self {
            Self::Html => {
                let text = html::escape(&lines.join("\n"));
                format!("<{tag} class=\"{class}\">{text}</{tag}>\n")
            }
            Self::Markdown => {
                let quoted = |line: &String| format!("> {}  \n", markdown::escape(line));
                lines.iter().map(quoted).collect::<String>() + "\n"
            }
        }
    }
}
