//! Gathers what the readers find, and lowers literal links, forms and buttons to Rails's calls.

use itertools::Itertools;

use super::{
    Template, code,
    cursor::{Cursor, line_feeds},
};
use crate::base::diagnostic::Problem;

#[derive(Default)]
pub struct Page {
    template: Template,
    /// In the template's order, each with its first line.
    statements: Vec<(u32, String)>,
    /// The link or button whose label is being read.
    control: Option<Control>,
    /// How many open elements hide their text.
    hidden: usize,
}

/// An opening tag.
#[derive(Default)]
pub struct Tag {
    /// In lower case, like the names of the attributes.
    pub name: String,
    pub line: u32,
    pub attributes: Vec<(String, Vec<Piece>)>,
}

/// A part of an attribute's value or of a label.
#[derive(Clone)]
pub enum Piece {
    Text(String),
    /// The index of a statement.
    Code(usize),
}

struct Control {
    /// The statement that the call replaces.
    slot: usize,
    /// A button has none.
    target: Option<Vec<Piece>>,
    label: Vec<Piece>,
    /// What names a control that shows no text.
    title: Vec<Piece>,
}

impl Tag {
    pub fn new(name: &str, line: u32) -> Self {
        Self {
            name: name.to_ascii_lowercase(),
            line,
            attributes: Vec::new(),
        }
    }

    pub fn set(&mut self, name: &str, value: Vec<Piece>) {
        self.attributes.push((name.to_ascii_lowercase(), value));
    }

    fn get(&self, name: &str) -> Option<&[Piece]> {
        self.attributes
            .iter()
            .find(|(attribute, _)| attribute == name)
            .map(|(_, value)| value.as_slice())
    }

    fn keyword(&self, name: &str) -> Option<String> {
        match self.get(name)? {
            [Piece::Text(text)] => Some(text.to_ascii_lowercase()),
            _ => None,
        }
    }
}

impl Page {
    pub fn statement(&mut self, source: Cursor) -> Piece {
        let source = source.trim();
        self.statements
            .push((source.line, code::without_comment(source.text).to_owned()));
        Piece::Code(self.statements.len() - 1)
    }

    /// Closes a Ruby block, on the line of its last statement.
    pub fn end_block(&mut self) {
        self.statements.push((0, "end".to_owned()));
    }

    /// Code whose value is shown.
    pub fn output(&mut self, source: Cursor) {
        let piece = self.statement(source);
        if let Some(control) = &mut self.control {
            control.label.push(piece);
        }
    }

    pub fn text(&mut self, source: Cursor) {
        if self.hidden > 0 {
            return;
        }
        if let Some(control) = &mut self.control {
            control.label.push(Piece::Text(source.text.to_owned()));
        }
        let source = source.trim();
        let text = html_escape::decode_html_entities(source.text)
            .split_whitespace()
            .join(" ");
        if !text.is_empty() {
            self.template.texts.push((source.line, text));
        }
    }

    pub fn problem(&mut self, line: u32, message: impl Into<String>) {
        self.template.problems.push(Problem::new(line, message));
    }

    pub fn open(&mut self, tag: &Tag) {
        for (_, value) in tag
            .attributes
            .iter()
            .filter(|(attribute, _)| matches!(&**attribute, "id" | "class" | "name"))
        {
            for piece in value {
                if let Piece::Text(text) = piece {
                    self.template
                        .names
                        .extend(text.split_whitespace().map(str::to_owned));
                }
            }
        }
        self.keep_stimulus_controllers(tag);
        let title = || {
            tag.get("aria-label")
                .or(tag.get("title"))
                .or(tag.get("value"))
                .unwrap_or_default()
        };
        match (tag.name.as_str(), tag.get("href"), tag.get("action")) {
            ("script" | "style", ..) => self.hidden += 1,
            ("a", target @ Some(_), _) => self.open_control(tag.line, target, title()),
            ("button", ..) => self.open_control(tag.line, None, title()),
            ("input", ..)
                if matches!(tag.keyword("type").as_deref(), Some("submit" | "button")) =>
            {
                let label = tag.get("value").unwrap_or_default();
                let slot = self.slot(tag.line, label);
                self.statements[slot].1 = format!("submit_tag({})", self.argument(label, slot));
            }
            ("form", _, Some(action)) => {
                let slot = self.slot(tag.line, action);
                let method = match tag.get("method") {
                    Some(method @ [Piece::Code(_)]) => self.argument(method, slot),
                    _ => format!(
                        "\"{}\"",
                        escape(tag.keyword("method").as_deref().unwrap_or("get"))
                    ),
                };
                self.statements[slot].1 = format!(
                    "form_tag({}, method: {method})",
                    self.argument(action, slot)
                );
            }
            ("img", ..) => {
                if let (Some(control), Some(alt)) = (&mut self.control, tag.get("alt")) {
                    control.title = alt.to_vec();
                }
            }
            _ => {}
        }
    }

    /// Writes the attribute that names Stimulus controllers as the hash that Rails' helpers take.
    fn keep_stimulus_controllers(&mut self, tag: &Tag) {
        for (name, value) in &tag.attributes {
            let has_controllers = match (name.as_str(), &value[..]) {
                ("data", &[Piece::Code(index)]) => self.statements[index].1.contains("controller"),
                (name, _) => name == "data-controller",
            };
            if has_controllers {
                let slot = self.slot(tag.line, value);
                self.statements[slot].1 =
                    format!("({{\"{name}\" => {}}})", self.argument(value, slot));
            }
        }
    }

    /// `name` is in lower case.
    pub fn close(&mut self, name: &str) {
        match name {
            "script" | "style" => self.hidden = self.hidden.saturating_sub(1),
            "a" | "button" => self.close_control(),
            _ => {}
        }
    }

    fn open_control(&mut self, line: u32, target: Option<&[Piece]>, title: &[Piece]) {
        // A button that only styles a link lends it its label.
        if target.is_none()
            && self
                .control
                .as_ref()
                .is_some_and(|control| control.target.is_some())
        {
            return;
        }
        self.close_control();
        let slot = self.slot(line, target.unwrap_or_default());
        let target = target.map(<[Piece]>::to_vec);
        self.control = Some(Control {
            slot,
            target,
            label: Vec::new(),
            title: title.to_vec(),
        });
    }

    fn close_control(&mut self) {
        let Some(Control {
            slot,
            target,
            label,
            title,
        }) = self.control.take()
        else {
            return;
        };
        let label = if label.iter().all(is_blank) {
            title
        } else {
            label
        };
        let label = self.argument(&label, slot);
        self.statements[slot].1 = match target {
            Some(target) => format!("link_to({label}, {})", self.argument(&target, slot)),
            None => format!("submit_tag({label})"),
        };
    }

    /// The statement to replace with a call that takes `value`: its own code, or else a new one.
    fn slot(&mut self, line: u32, value: &[Piece]) -> usize {
        let own = value.iter().find_map(|piece| match piece {
            &Piece::Code(index) if code::is_expression(&self.statements[index].1) => Some(index),
            _ => None,
        });
        own.unwrap_or_else(|| {
            self.statements.push((line, String::new()));
            self.statements.len() - 1
        })
    }

    /// One Ruby expression for `pieces`.
    fn argument(&mut self, pieces: &[Piece], slot: usize) -> String {
        if let Ok(&Piece::Code(index)) =
            pieces.iter().filter(|piece| !is_blank(piece)).exactly_one()
        {
            let code = self.expression(index, slot);
            let is_loose =
                code::tokens(&code).any(|(_, byte, depth)| depth == 0 && b" \n,;".contains(&byte));
            return if is_loose { format!("({code})") } else { code };
        }
        let mut string = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => {
                    let text = escape(&html_escape::decode_html_entities(text));
                    for letter in text.chars() {
                        if !letter.is_whitespace() {
                            string.push(letter);
                        } else if !string.ends_with(' ') {
                            string.push(' ');
                        }
                    }
                }
                &Piece::Code(index) => string.extend(["#{", &self.expression(index, slot), "}"]),
            }
        }
        format!("\"{}\"", string.trim())
    }

    /// A statement's code for use in the call at `slot`. It moves there if it then keeps its line.
    fn expression(&mut self, index: usize, slot: usize) -> String {
        let slot_line = self.statements[slot].0;
        let (line, code) = &mut self.statements[index];
        if index != slot && (code.contains('\n') || !code::is_expression(code)) {
            "nil".to_owned()
        } else if *line == slot_line {
            std::mem::take(code)
        } else {
            code.clone()
        }
    }

    pub fn finish(mut self) -> Template {
        self.close_control();
        let mut ruby = String::new();
        let (mut line, mut after_heredoc) = (1, false);
        for (start, code) in self.statements.iter().filter(|(_, code)| !code.is_empty()) {
            // Nothing may follow a heredoc's terminator, and the next code is on a later line.
            let start = if after_heredoc && *start == 0 {
                line + 1
            } else {
                *start
            };
            if start > line {
                ruby.extend((line..start).map(|_| '\n'));
            } else if !ruby.is_empty() {
                ruby.push_str(if ruby.ends_with(';') { " " } else { "; " });
            }
            ruby.push_str(code);
            // `render "form", record:` would take the next line as its value.
            if code.ends_with(':') {
                ruby.push(';');
            }
            line = line.max(start) + line_feeds(code);
            after_heredoc = code.contains("<<") && code.contains('\n');
        }
        ruby.push('\n');
        Template {
            ruby,
            ..self.template
        }
    }
}

fn is_blank(piece: &Piece) -> bool {
    matches!(piece, Piece::Text(text) if text.trim().is_empty())
}

/// Makes `text` safe inside double quotes, on one line.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if matches!(letter, '"' | '\\')
            || matches!(letter, '{' | '@' | '$') && escaped.ends_with('#')
        {
            escaped.push('\\');
        }
        escaped.push(if letter.is_control() { ' ' } else { letter });
    }
    escaped
}
