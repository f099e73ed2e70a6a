//! Prose as HTML.

use super::passage::{Part, Prose};
use pulldown_cmark::{Event, Tag, TagEnd};

pub fn to_html(prose: &Prose) -> String {
    let markup = |html: &'static str| Event::Html(html.into());
    let mut events = Vec::new();
    for part in prose.parts() {
        match part {
            Part::Markup(event @ Event::Start(Tag::Table(_))) => {
                events.extend([markup("<div class=\"scroll prose\">"), event]);
            }
            Part::Markup(event @ Event::End(TagEnd::Table)) => {
                events.extend([event, markup("</div>\n")]);
            }
            // Labels are kept as typed, since numbers would start afresh in each passage.
            Part::Markup(Event::FootnoteReference(label)) => {
                events.extend([markup("<sup>"), Event::Text(label), markup("</sup>")]);
            }
            Part::Markup(Event::Start(Tag::FootnoteDefinition(label))) => {
                let opening = markup("<div class=\"footnote\"><sup>");
                events.extend([opening, Event::Text(label), markup("</sup>")]);
            }
            Part::Markup(event) => events.push(event),
            Part::Value(value) => events.push(Event::Text(value.into())),
            Part::Maths(maths) => events.push(Event::InlineHtml(maths.to_mathml().into())),
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}
