//! Lowers strings, symbols, numbers and regular expressions.

use tree_sitter::Node;

use super::{Expr, Regex, lower::Lowering};
use crate::syntax::Name;

impl<'a> Lowering<'a> {
    pub(super) fn literal(&mut self, node: Node<'a>) -> Option<Expr> {
        let text = self.text(node);
        Some(match node.kind() {
            "nil" => Expr::Nil,
            "true" => Expr::Bool(true),
            "false" => Expr::Bool(false),
            "integer" | "float" => Expr::Number(text.into()),
            "simple_symbol" | "hash_key_symbol" => {
                Expr::Symbol(text.trim_start_matches(':').into())
            }
            "string" | "bare_string" | "heredoc_body" => {
                join(self.parts(node, false), Expr::String)
            }
            "delimited_symbol" | "bare_symbol" => join(self.parts(node, false), Expr::Symbol),
            "chained_string" => Expr::Interpolated(self.list(node)),
            "heredoc_beginning" => {
                let body = *self.heredocs.bodies.get(&node.id())?;
                self.expr(body)
            }
            "regex" => {
                let flags = text[text
                    .trim_end_matches(|c: char| c.is_ascii_lowercase())
                    .len()..]
                    .into();
                Expr::Regex(Box::new(Regex {
                    parts: self.parts(node, true),
                    flags,
                }))
            }
            _ => return None,
        })
    }

    /// Runs of text and interpolations. A regular expression keeps its escapes `raw`.
    fn parts(&mut self, node: Node<'a>, raw: bool) -> Vec<Expr> {
        let single_quoted = self.text(node).starts_with('\'') || self.text(node).starts_with("%q");
        let mut parts = Vec::new();
        let mut run = Name::default();
        for child in node.named_children(&mut node.walk()) {
            let text = self.text(child);
            match child.kind() {
                "interpolation" => {
                    parts.extend((!run.is_empty()).then(|| Expr::String(std::mem::take(&mut run))));
                    parts.push(self.expr(child));
                }
                "heredoc_end" => {}
                "escape_sequence" if !raw => run.push_str(unescape(text)),
                _ if single_quoted && text.contains('\\') => {
                    run.push_str(&text.replace("\\\\", "\\").replace("\\'", "'"))
                }
                _ => run.push_str(text),
            }
        }
        if !run.is_empty() || parts.is_empty() {
            parts.push(Expr::String(run));
        }
        parts
    }
}

fn join(mut parts: Vec<Expr>, plain: fn(Name) -> Expr) -> Expr {
    match &mut parts[..] {
        [Expr::String(text)] => plain(std::mem::take(text)),
        _ => Expr::Interpolated(parts),
    }
}

fn unescape(sequence: &str) -> &str {
    match sequence.strip_prefix('\\').unwrap_or(sequence) {
        "n" => "\n",
        "t" => "\t",
        "s" => " ",
        "r" | "\n" | "\r\n" => "",
        other => other,
    }
}
