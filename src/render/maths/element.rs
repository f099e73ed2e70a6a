//! MathML as a tree. The converter leaves some text unescaped, and makes links, so its output is
//! read into known elements and written again.

use crate::render::text::escape_xml;

/// The elements that hold text.
const TOKENS: [&str; 4] = ["mi", "mn", "mo", "mtext"];
const LAYOUTS: &str = "math mrow mspace msub msup msubsup mover munder munderover mroot msqrt mfrac \
    mpadded mphantom menclose mmultiscripts mprescripts mtable mtr mtd";
/// The tags that may wrap a token's text, outermost first, and the style that stands in for each.
/// Of a link, only the words are kept.
const WRAPPERS: [(&str, &str); 8] = [
    ("a", ""),
    ("b", "font-weight:bold;"),
    ("i", "font-style:italic;"),
    ("em", "font-style:italic;"),
    ("code", "font-family:monospace;"),
    ("s", "text-decoration:line-through;"),
    ("u", "text-decoration:underline;"),
    ("span", ""),
];
const ATTRIBUTES: &str = "accent accentunder class display displaystyle form height largeop \
    linethickness lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel \
    stretchy style symmetric width";

#[derive(Clone, Debug, Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    /// `None` if it is anything but MathML.
    pub fn parse(mut mathml: &str) -> Option<Self> {
        Self::read(&mut mathml).filter(|_| mathml.is_empty())
    }

    fn read(rest: &mut &str) -> Option<Self> {
        let (tag, after) = rest.strip_prefix('<')?.split_once('>')?;
        *rest = after;
        let mut element = Self::of_tag(tag.trim_end_matches('/'));
        let name = element.name.as_str();
        let closing = format!("</{name}>");
        if TOKENS.contains(&name) {
            let (text, after) = rest.split_once(&closing)?;
            element.take_text(text);
            *rest = after;
        } else if !is_among(LAYOUTS, name) {
            return None;
        } else if !tag.ends_with('/') {
            while !rest.starts_with(&closing) {
                element.children.push(Self::read(rest)?);
            }
            *rest = &rest[closing.len()..];
        }
        Some(element)
    }

    fn of_tag(tag: &str) -> Self {
        let (name, rest) = tag.split_once(' ').unwrap_or((tag, ""));
        let parts: Vec<&str> = rest.split('"').collect();
        let attributes = (parts.as_chunks().0.iter())
            .map(|[name, value]| (name.trim_matches([' ', '=']), *value))
            // With a bracket, a style could name something to fetch.
            .filter(|(name, value)| is_among(ATTRIBUTES, name) && !value.contains('('))
            .map(|(name, value)| (name.to_owned(), value.to_owned()));
        Self {
            name: name.to_owned(),
            attributes: attributes.collect(),
            ..Self::default()
        }
    }

    fn take_text(&mut self, mut content: &str) {
        let mut style = String::new();
        for (tag, look) in WRAPPERS {
            if content.starts_with(&format!("<{tag}"))
                && let Some(opened) = content.strip_suffix(&format!("</{tag}>"))
                && let Some((_, inner)) = opened.split_once('>')
            {
                content = inner;
                style += look;
            }
        }
        if !style.is_empty() && self.attribute("style").is_none() {
            self.attributes.push(("style".into(), style));
        }
        self.text = content
            .replace("&lt;", "<")
            .replace("&gt;", ">")
            .replace("&quot;", "\"")
            .replace("&amp;", "&");
    }

    pub fn attribute(&self, wanted: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(name, _)| name == wanted)?;
        Some(value)
    }

    pub fn to_mathml(&self) -> String {
        let name = &self.name;
        let attributes: String = (self.attributes.iter())
            .map(|(name, value)| format!(" {name}=\"{}\"", escape_xml(value)))
            .collect();
        let text = escape_xml(&self.text);
        let children: String = self.children.iter().map(Self::to_mathml).collect();
        format!("<{name}{attributes}>{text}{children}</{name}>")
    }
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}
