//! Draws single routes as Rails 3 and later do: `get` and the other verbs, `match` and `root`.

use std::borrow::Cow;

use compact_str::{CompactStringExt, format_compact};

use super::{
    path,
    route::{Target, Verb, Verbs},
    scope::{Level, Scope},
    table::Table,
    value::{Options, UNKNOWN, Value},
};
use crate::syntax::Name;

/// Draws a route for each of `paths`, or for the `"path" => target` among the options.
pub fn draw(
    table: &mut Table,
    scope: &Scope,
    verbs: Option<Verbs>,
    paths: &[Value],
    options: &Options,
) {
    if paths.is_empty() {
        let Some((path, target)) = options
            .0
            .iter()
            .find(|(key, _)| !matches!(key, Value::Symbol(_)))
        else {
            return table.report("cannot find the path of this route, so it is left out");
        };
        let key = match target {
            Value::Symbol(_) => "action",
            Value::String(text) if !text.contains('#') => "controller",
            _ => "to",
        };
        return draw(
            table,
            scope,
            verbs,
            std::slice::from_ref(path),
            &options.clone().with(key, target.clone()),
        );
    }
    let level = options.text("on").and_then(Level::parse).or_else(|| {
        let resource = scope
            .resource
            .as_ref()
            .filter(|_| scope.level == Level::Resource)?;
        Some(if resource.is_singleton {
            Level::Member
        } else {
            Level::Nested
        })
    });
    let scope = level.map_or(Cow::Borrowed(scope), |level| Cow::Owned(scope.at(level)));
    for written in paths {
        Mapping {
            scope: &scope,
            written,
            options,
        }
        .draw(table, verbs);
    }
}

pub fn root(table: &mut Table, scope: &Scope, target: Option<&Value>, options: &Options) {
    let mut options = Options::default()
        .with("via", Value::symbol("get"))
        .merged(options);
    if let Some(target) = target {
        options.set("to", target.clone());
    }
    let is_plural = scope
        .resource
        .as_ref()
        .is_some_and(|resource| !resource.is_singleton);
    let scope = if is_plural && scope.level == Level::Resource {
        &scope.at(Level::Root)
    } else {
        scope
    };
    let path = Value::string("/");
    if options.get("as").is_none() {
        // Several roots may stand under different constraints, and the first keeps the helper.
        let name = Mapping {
            scope,
            written: &path,
            options: &options,
        }
        .helper(Some("root"));
        options.set(
            "as",
            if table.named(&name).is_some() {
                Value::Nil
            } else {
                Value::symbol("root")
            },
        );
    }
    draw(table, scope, None, &[path], &options);
}

/// The verbs that `via` lists. Without it, as Rails 2 and 3 allowed, a route takes any.
pub fn verbs(via: Option<&Value>) -> Verbs {
    let listed = via.and_then(|via| {
        via.items()
            .iter()
            .map(|verb| Verb::parse(verb.to_text()))
            .collect()
    });
    listed.unwrap_or(Verbs::ANY)
}

struct Mapping<'a> {
    scope: &'a Scope,
    /// A path, or a symbol for an action.
    written: &'a Value,
    options: &'a Options,
}

impl Mapping<'_> {
    fn draw(&self, table: &mut Table, given: Option<Verbs>) {
        let path = self.path();
        let target = self.target(&path).unwrap_or_else(|| table.unknown_target());
        let constraints = self
            .scope
            .constraints
            .iter()
            .cloned()
            .chain(self.options.constraints())
            .collect();
        table.add(
            self.name(table),
            given.unwrap_or_else(|| verbs(self.option("via"))),
            path,
            target,
            constraints,
        );
    }

    fn option(&self, key: &str) -> Option<&Value> {
        self.options
            .get(key)
            .or_else(|| self.scope.settings.inherited.get(key))
    }

    /// What was written, if it is plain enough to name an action or a helper.
    fn word(&self) -> Option<&str> {
        Some(self.written.to_text()).filter(|text| is_plain(text))
    }

    /// Whether this is one of a resource's own actions, which add nothing to its path and helper.
    fn is_canonical(&self) -> bool {
        matches!(
            self.scope.level,
            Level::Collection | Level::Member | Level::New
        ) && matches!(
            self.written.to_text(),
            "index" | "create" | "new" | "show" | "update" | "destroy"
        )
    }

    fn path(&self) -> String {
        let own = match (self.written, self.options.text("path")) {
            (_, Some(path)) => path,
            (Value::Symbol(_), None) if self.is_canonical() => "",
            (Value::Symbol(action), None) => self.scope.path_name(action),
            (path, None) => path.to_text(),
        };
        let mut path = path::join(&self.scope.path, own);
        let has_format =
            path.ends_with(".:format") || path.trim_end_matches(')').ends_with("(.:format");
        match self.option("format") {
            Some(Value::Bool(true)) => path.push_str(".:format"),
            Some(Value::Bool(false)) => {}
            _ if has_format || path.ends_with('/') => {}
            _ => path.push_str("(.:format)"),
        }
        path
    }

    fn name(&self, table: &Table) -> Option<Name> {
        if self.options.get("as").is_some() {
            return Some(self.helper(Some(self.options.text("as")?)))
                .filter(|name| !name.is_empty());
        }
        if self.scope.resource.is_some() && self.word().is_none() {
            return None;
        }
        let name = self.helper(self.word().filter(|_| !self.is_canonical()));
        let is_valid = name.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic());
        (is_valid && table.named(&name).is_none()).then_some(name)
    }

    fn helper(&self, own: Option<&str>) -> Name {
        let own = own
            .unwrap_or_default()
            .split('/')
            .filter(|part| !part.is_empty())
            .join_compact("_");
        let own = &if own.contains('-') {
            own.replace('-', "_").into()
        } else {
            own
        };
        let outer = self.scope.name.as_deref().unwrap_or_default();
        let (member, collection) = (self.scope.resource.as_ref()).map_or(("", ""), |resource| {
            (&resource.member_name, &resource.collection_name)
        });
        let parts: &[&str] = match self.scope.level {
            Level::Nested => &[outer, own],
            Level::Collection => &[own, outer, collection],
            Level::New => &[own, "new", outer, member],
            Level::Member => &[own, outer, member],
            Level::Root => &[outer, collection, own],
            Level::Top | Level::Resource => &[outer, member, own],
        };
        parts
            .iter()
            .filter(|part| !part.is_empty())
            .join_compact("_")
    }

    fn target(&self, path: &str) -> Option<Target> {
        let shorthand = self.shorthand();
        let (controller, action) = match self.option("to").or(shorthand.as_ref()) {
            None | Some(Value::Nil) => (None, None),
            Some(Value::Symbol(action)) => (None, Some(action.as_str())),
            Some(Value::String(text)) => match text.split_once('#') {
                Some((controller, action)) => (
                    Some(controller).filter(|name| !name.is_empty()),
                    Some(action),
                ),
                None => (Some(text.as_str()), None),
            },
            Some(Value::Redirect(path)) => return Some(Target::Redirect(path.clone())),
            Some(_) => return Some(Target::Other),
        };
        let default = |key| {
            self.options
                .hash("defaults")
                .text(key)
                .or(self.scope.settings.defaults.text(key))
        };
        let controller = (controller.or_else(|| self.options.get("controller")?.text()))
            .or(self.scope.controller.as_deref())
            .or_else(|| default("controller"));
        let controller = match (controller, self.scope.module.as_deref()) {
            (Some(controller), _) if controller.starts_with('/') => controller[1..].into(),
            (Some(controller), Some(module)) => {
                format_compact!("{}/{controller}", module.trim_matches('/'))
            }
            (Some(name), None) | (None, Some(name)) => name.into(),
            (None, None) => path::has_segment(path, "controller").then(|| ":controller".into())?,
        };
        let action = (action
            .or_else(|| self.option("action")?.text())
            .map(Name::from))
        .or_else(|| {
            self.word()
                .filter(|word| !word.contains('/'))
                .map(|word| word.replace('-', "_").into())
        })
        .or_else(|| default("action").map(Name::from))
        .or_else(|| path::has_segment(path, "action").then(|| "index".into()))?;
        Some(Target::Action { controller, action })
    }

    /// `get "posts/drafts"` stands for `posts#drafts`.
    fn shorthand(&self) -> Option<Value> {
        let Value::String(path) = self.written else {
            return None;
        };
        let path = path.trim_end_matches("(.:format)").trim_start_matches('/');
        let (controller, action) = path
            .rsplit_once('/')
            .filter(|(_, action)| !action.is_empty())?;
        let applies = is_plain(path) && self.option("action").is_none();
        applies.then(|| Value::string(format!("{controller}#{action}").replace('-', "_")))
    }
}

fn is_plain(text: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '/' | UNKNOWN))
}
