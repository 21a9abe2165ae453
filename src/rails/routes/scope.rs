//! What the blocks around a route contribute to it, in Rails 3 and later.

use std::rc::Rc;

use compact_str::format_compact;

use super::{
    path,
    route::Constraints,
    value::{Options, Value},
};
use crate::syntax::Name;

/// The options that routes and resources take from their scope when they give none themselves.
const INHERITED: [&str; 5] = ["action", "to", "via", "format", "shallow"];

#[derive(Clone, Default)]
pub struct Scope {
    pub path: Name,
    /// The prefix of helpers.
    pub name: Option<Name>,
    pub module: Option<Name>,
    pub controller: Option<Name>,
    pub level: Level,
    pub resource: Option<Rc<Resource>>,
    pub constraints: Constraints,
    pub settings: Rc<Settings>,
}

/// The parts that few scopes change, shared so that entering a scope is cheap.
#[derive(Clone, Default)]
pub struct Settings {
    pub shallow_path: Name,
    pub shallow_name: Option<Name>,
    pub inherited: Options,
    /// `only` and `except`.
    pub actions: Options,
    pub path_names: Options,
    pub defaults: Options,
    /// What a `with_options` block without a parameter adds to every call.
    pub implied: Options,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Level {
    #[default]
    Top,
    /// Directly in the block of `resource` or `resources`.
    Resource,
    Collection,
    Member,
    New,
    Nested,
    Root,
}

pub struct Resource {
    pub path: Name,
    pub param: Name,
    pub member_name: Name,
    pub collection_name: Name,
    pub is_singleton: bool,
    /// Whether this resource or one around it was declared shallow.
    pub within_shallow: bool,
}

impl Scope {
    /// Enters `scope(options)`.
    pub fn with(&self, options: &Options) -> Self {
        let mut scope = self.clone();
        if options.0.is_empty() {
            return scope;
        }
        let settings = Rc::make_mut(&mut scope.settings);
        let shallow = |key, fallback| {
            let implied = options
                .get(fallback)
                .filter(|_| self.level != Level::Nested);
            options.given(key).or(implied)
        };
        if let Some(path) = shallow("shallow_path", "path") {
            settings.shallow_path = path::join(&settings.shallow_path, path.to_text()).into();
        }
        extend(
            &mut settings.shallow_name,
            '_',
            shallow("shallow_prefix", "as"),
        );
        settings.inherited = settings
            .inherited
            .merged(&options.select(|key| INHERITED.contains(&key)));
        settings.path_names = settings.path_names.merged(options.hash("path_names"));
        settings.defaults = settings.defaults.merged(options.hash("defaults"));
        if options.get("only").or(options.get("except")).is_some() {
            settings.actions = options.select(|key| key == "only" || key == "except");
        }
        if let Some(path) = options.get("path") {
            scope.enter(path.to_text());
        }
        extend(&mut scope.name, '_', options.get("as"));
        extend(&mut scope.module, '/', options.get("module"));
        if options.get("controller").is_some() {
            scope.controller = options.text("controller").map(Name::from);
        }
        scope.constraints.extend(options.constraints());
        scope
    }

    pub fn namespace(&self, name: &str, options: &Options) -> Self {
        let given = |key| {
            options
                .get(key)
                .cloned()
                .unwrap_or_else(|| Value::string(name))
        };
        let defaults = Options::default()
            .with("module", Value::string(name))
            .with("path", given("path"))
            .with("as", given("as"))
            .with("shallow_path", given("path"))
            .with("shallow_prefix", given("as"));
        self.outside_resource().with(&defaults.merged(options))
    }

    /// The scope in which a resource or namespace that is declared here is drawn.
    pub fn outside_resource(&self) -> Self {
        if self.level == Level::Resource {
            self.at(Level::Nested)
        } else {
            self.clone()
        }
    }

    /// Enters `member`, `collection` or another part of the resource.
    pub fn at(&self, level: Level) -> Self {
        let mut scope = self.clone();
        let Some(resource) = &self.resource else {
            return scope;
        };
        scope.level = level;
        let drops_parents =
            level == Level::Member || (level == Level::Nested && resource.within_shallow);
        if drops_parents && !resource.is_singleton && self.is_shallow() {
            scope.path = self.settings.shallow_path.clone();
            scope.name = self.settings.shallow_name.clone();
        }
        let Resource {
            path,
            param,
            member_name,
            is_singleton,
            ..
        } = &**resource;
        match level {
            Level::New => scope.enter(&format_compact!("{path}/{}", self.path_name("new"))),
            Level::Member if !is_singleton => scope.enter(&format_compact!("{path}/:{param}")),
            Level::Nested if !is_singleton => {
                let nested = format_compact!("{member_name}_{param}");
                scope.enter(&format_compact!("{path}/:{nested}"));
                let constraint = self.constraints.iter().rfind(|(name, _)| name == param);
                scope
                    .constraints
                    .extend(constraint.map(|(_, regex)| (nested, regex.clone())));
            }
            _ => scope.enter(path),
        }
        if level == Level::Nested {
            extend(
                &mut scope.name,
                '_',
                Some(&Value::String(member_name.clone())),
            );
        }
        scope
    }

    pub fn is_shallow(&self) -> bool {
        self.settings.inherited.given("shallow").is_some()
    }

    /// The segment for an action, which `path_names` may translate.
    pub fn path_name<'a>(&'a self, action: &'a str) -> &'a str {
        self.settings.path_names.text(action).unwrap_or(action)
    }

    fn enter(&mut self, path: &str) {
        self.path = path::join(&self.path, path).into();
    }
}

impl Level {
    /// The level that a block or the `on` option names.
    pub fn parse(name: &str) -> Option<Self> {
        match name {
            "collection" => Some(Self::Collection),
            "member" => Some(Self::Member),
            "new" => Some(Self::New),
            "nested" => Some(Self::Nested),
            _ => None,
        }
    }
}

fn extend(prefix: &mut Option<Name>, separator: char, part: Option<&Value>) {
    match (prefix.as_mut(), part) {
        (_, None) | (None, Some(Value::Nil | Value::Bool(false))) => {}
        (None, Some(part)) => *prefix = Some(part.to_text().into()),
        (Some(prefix), Some(part)) => {
            *prefix = format_compact!("{prefix}{separator}{}", part.to_text())
        }
    }
}
