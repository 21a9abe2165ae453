//! Turns a view into plain Ruby and visible text, so that one Ruby extractor serves every language.
//!
//! Each language's reader feeds a `Page`. A call that stands for literal HTML is placed on the line
//! of its element's target, and repeats any code of its label that stands on another line.

mod code;
mod cursor;
mod erb;
mod haml;
mod html;
mod indented;
mod page;
mod slim;
#[cfg(test)]
mod tests;

use self::{cursor::Cursor, page::Page};
use crate::base::{diagnostic::Problem, text::with_line_feeds};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Erb,
    Haml,
    Slim,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    /// All of the template's code, each part on the line that it came from. Literal links, forms
    /// and buttons appear as calls of `link_to`, `form_tag` and `submit_tag`.
    pub ruby: String,
    /// The runs of text that a user sees, each with its first line.
    pub texts: Vec<(u32, String)>,
    /// The literal words of `id`, `class` and `name` attributes.
    pub names: Vec<String>,
    pub problems: Vec<Problem>,
}

pub fn split(language: Language, text: &str) -> Template {
    let text = with_line_feeds(text);
    let mut page = Page::default();
    match language {
        Language::Erb => erb::read(Cursor::new(&text), &mut page),
        Language::Haml => haml::read(&text, &mut page),
        Language::Slim => slim::read(&text, &mut page),
    }
    let mut template = page.finish();
    template.problems.dedup_by(|a, b| a.line == b.line);
    template
}
