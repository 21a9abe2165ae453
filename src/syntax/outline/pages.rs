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
        // Turbo Streams, broadcasts and Jbuilder take a partial as `render` does.
        if let Some(partial) = call.option("partial") {
            self.use_view(partial, Used::Partial, call.line);
        }
        if let Some(Expr::Hash(locals)) = call.option("locals") {
            for local in locals.iter().filter_map(|(name, _)| name.text()) {
                self.out.define(local, "", Defined::Local, call.line);
            }
        }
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
            "url_for" if matches!(first, Expr::Hash(_)) => {
                self.read_destination(first, "get", call.line)
            }
            "visit" | "redirect_to" if is_bare => self.read_destination(first, "get", call.line),
            "link_to" | "button_to" if is_bare => {
                let position = usize::from(call.block.is_none());
                let usual = if call.name == "link_to" {
                    "get"
                } else {
                    "post"
                };
                if let Some((destination, verb)) =
                    call.arguments.get(position).zip(verb_of(call, usual))
                {
                    self.read_destination(destination, verb, call.line);
                }
            }
            // The verb of a model's form depends on whether the record is new.
            "form_with" if call.option("model").is_none() => {
                let verb = call.option("method").map_or(Some("post"), Expr::text);
                if let Some((destination, verb)) = call.option("url").zip(verb) {
                    self.read_destination(destination, verb, call.line);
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
            // A component or a builder renders itself.
            (_, Receiver::Unknown | Receiver::Form(_)) => {}
            (Expr::Variable(name), _) => {
                self.out
                    .add_use(name.trim_start_matches('@'), Used::RenderedObject, line);
            }
            (Expr::Call(records), _) if records.arguments.is_empty() => {
                self.out.add_use(&records.name, Used::RenderedObject, line);
            }
            _ => {}
        }
        for (key, value) in options(call) {
            match (key.text(), value) {
                (Some("partial" | "locals"), _) => {}
                (Some("layout"), _) => self.use_view(value, Used::Layout, line),
                (Some("template" | "action"), _) if call.arguments.len() == 1 => {
                    self.use_view(value, Used::Template, line);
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

    /// Reads a literal path, a route's helper, or a hash that names an action.
    fn read_destination(&mut self, destination: &Expr, verb: &str, line: u32) {
        if let Expr::Hash(pairs) = destination {
            let value_of = |wanted| pairs.iter().find(|(key, _)| key.text() == Some(wanted));
            let controller = value_of("controller").map(|(_, name)| text_pattern(name));
            if let Some(action) = value_of("action").and_then(|(_, name)| name.text()) {
                self.out.add_use(action, Used::Action { controller }, line);
            }
            return;
        }
        if let Expr::Call(helper) = destination
            && helper.receiver.is_none()
            && (helper.name.ends_with("_path") || helper.name.ends_with("_url"))
        {
            let verb = Name::from(verb);
            return self.out.add_use(&helper.name, Used::Request { verb }, line);
        }
        let path = text_pattern(destination);
        if path.starts_with('/') && !path.starts_with("//") {
            let verb = Name::from(verb);
            self.out.add_use(&path, Used::Path { verb }, line);
        }
    }
}

/// The verb with which a link or a button makes its request. `None` if options that cannot be read may set it.
fn verb_of<'a>(call: &'a Call, usual: &'a str) -> Option<&'a str> {
    let position = usize::from(call.block.is_none());
    let has_hidden_options = match call.arguments.get(position + 1) {
        Some(Expr::Hash(pairs)) => pairs.iter().any(|(key, _)| key.text().is_none()),
        other => other.is_some(),
    };
    let data = match call.option("data") {
        _ if has_hidden_options => return None,
        Some(Expr::Hash(data)) => &data[..],
        Some(_) => return None,
        None => &[],
    };
    let mut pairs = options(call).iter().chain(data);
    match pairs.find(|(key, _)| key.text().is_some_and(|key| key.ends_with("method"))) {
        Some((_, verb)) => verb.text(),
        None => Some(usual),
    }
}
