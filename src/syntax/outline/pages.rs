//! The views, locale keys, paths and actions that code names by string or symbol.

use compact_str::format_compact;
use itertools::Itertools;

use super::{
    COMPUTED, Defined, Receiver, Used,
    code::{Walker, options, text_pattern},
    receiver::is_one_of,
};
use crate::syntax::{
    Name,
    ruby::{Call, Expr},
};

const VERBS: &str = "get post put patch delete";

impl Walker<'_, '_> {
    pub(super) fn read_page_call(&mut self, call: &Call, is_test: bool) {
        let Some(first) = call.arguments.first() else {
            return;
        };
        let is_bare = call.receiver.is_none();
        match call.name.as_str() {
            "render" | "render_to_string" if is_bare => self.read_render(call, first),
            "partial!" => self.use_view(first, Used::Partial, call.line),
            "layout" if is_bare => {
                if let Expr::String(layout) = first {
                    let name = format_compact!("layouts/{layout}");
                    self.out.add_use(&name, Used::Template, call.line);
                }
            }
            "t" | "t!" | "translate" => self.read_translation(call, first),
            "visit" | "redirect_to" if is_bare => self.read_destination(first, "get", call.line),
            "link_to" if is_bare && call.option("method").is_none() => {
                let position = usize::from(call.block.is_none());
                if let Some(destination) = call.arguments.get(position) {
                    self.read_destination(destination, "get", call.line);
                }
            }
            verb if is_bare && is_test && is_one_of(VERBS, verb) => match first {
                Expr::Symbol(action) => {
                    self.out
                        .add_use(action, Used::Action { controller: None }, call.line);
                }
                path => self.read_destination(path, verb, call.line),
            },
            _ => {}
        }
    }

    fn read_render(&mut self, call: &Call, first: &Expr) {
        let line = call.line;
        match (first, self.variables.receiver(first)) {
            (Expr::Symbol(_), _) => self.use_view(first, Used::Template, line),
            (Expr::String(_), _) => self.use_view(first, Used::Render, line),
            (Expr::Variable(name), Receiver::Named(_) | Receiver::Instance(_)) => {
                self.out
                    .add_use(name.trim_start_matches('@'), Used::RenderedObject, line);
            }
            _ => {}
        }
        for (key, value) in options(call) {
            match (key.text(), value) {
                (Some("partial"), _) => self.use_view(value, Used::Partial, line),
                (Some("template" | "action"), _) if call.arguments.len() == 1 => {
                    self.use_view(value, Used::Template, line);
                }
                (Some("locals"), Expr::Hash(locals)) => {
                    for local in locals.iter().filter_map(|(name, _)| name.text()) {
                        self.out.define(local, "", Defined::Local, line);
                    }
                }
                (Some("as"), Expr::Symbol(local)) => {
                    self.out.define(local, "", Defined::Local, line)
                }
                (Some(local), _) => self.out.define(local, "", Defined::Local, line),
                (None, _) => {}
            }
        }
    }

    fn use_view(&mut self, name: &Expr, what: Used, line: u32) {
        // Old code names a template with its extensions.
        if let Some(name) = name.text().and_then(|name| name.split('.').next()) {
            self.out.add_use(name, what, line);
        }
    }

    fn read_translation(&mut self, call: &Call, key: &Expr) {
        let is_rails = match &call.receiver {
            Some(Expr::Constant(constant)) => constant.0.ends_with("I18n"),
            Some(Expr::Call(helpers)) => is_one_of("helpers h", &helpers.name),
            other => other.is_none(),
        };
        let has_hidden_options = match call.arguments.get(1) {
            Some(Expr::Hash(pairs)) => pairs.iter().any(|(name, _)| name.text().is_none()),
            other => other.is_some(),
        };
        if !is_rails || has_hidden_options || call.option("default").is_some() {
            return;
        }
        let scope = call.option("scope").map_or(&[][..], Expr::items);
        let name = scope.iter().chain([key]).map(text_pattern).join(".");
        if !name.contains(COMPUTED) {
            // Only a lazy key depends on the method around it.
            let method = self.method.clone().filter(|_| name.starts_with('.'));
            let method = method.unwrap_or_default();
            self.out
                .add_use(&name, Used::LocaleKey { method }, call.line);
        }
    }

    /// Reads a literal path, or a hash that names an action.
    fn read_destination(&mut self, destination: &Expr, verb: &str, line: u32) {
        if let Expr::Hash(pairs) = destination {
            let value_of = |wanted| pairs.iter().find(|(key, _)| key.text() == Some(wanted));
            let controller = value_of("controller").map(|(_, name)| text_pattern(name));
            if let Some(action) = value_of("action").and_then(|(_, name)| name.text()) {
                self.out.add_use(action, Used::Action { controller }, line);
            }
            return;
        }
        let path = text_pattern(destination);
        if path.starts_with('/') && !path.starts_with("//") {
            let verb = Name::from(verb);
            self.out.add_use(&path, Used::Path { verb }, line);
        }
    }
}
