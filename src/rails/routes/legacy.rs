//! Draws the `map.*` calls of Rails 2, where options alone carry the nesting.

use super::{
    mapping, path,
    resources::allows,
    route::{Target, Verb, Verbs},
    table::Table,
    value::{Options, Value},
};
use crate::{rails::inflector::Inflector, syntax::Name};

/// `map.connect`, or a named route such as `map.login`.
pub fn connect(table: &mut Table, name: Option<&str>, written: &str, options: &Options) {
    let default = |key: &str| {
        options
            .get(key)
            .or_else(|| options.hash("defaults").get(key))
    };
    let text = |key| default(key).and_then(Value::text);
    let path = path::join(part(options, "path_prefix"), written);
    let controller = (text("controller").map(|controller| qualified(controller, options)))
        .or_else(|| path::has_segment(&path, "controller").then(|| ":controller".into()));
    let target = match controller {
        Some(controller) => Target::Action {
            controller,
            action: text("action").unwrap_or("index").into(),
        },
        None => table.unknown_target(),
    };

    // Segments at the end that have a default may be left out.
    let constraints: Vec<_> = options.constraints().collect();
    let has_default = |name: &str| match default(name) {
        Some(value) => !matches!(value, Value::Regex(_)),
        None => {
            name == "action" || (name == "id" && constraints.iter().all(|(key, _)| key != "id"))
        }
    };
    let (mut required, mut optional) = (path.as_str(), String::new());
    while let Some((before, last)) = required.rsplit_once('/')
        && (last.starts_with('*') || last.strip_prefix(':').is_some_and(has_default))
        && path.len() <= super::table::MAX_PATH
    {
        (required, optional) = (before, format!("(/{last}{optional})"));
    }
    let path = match required {
        "" => format!("/{}", optional.replacen('/', "", 1)),
        _ => format!("{required}{optional}"),
    };
    let name = name.map(|name| [part(options, "name_prefix"), name].concat().into());
    table.add(
        name,
        mapping::verbs(options.hash("conditions").given("method")),
        path,
        target,
        constraints,
    );
}

/// `map.root`, which may name another route to share its target.
pub fn root(table: &mut Table, other: Option<&Value>, options: &Options) {
    match other
        .and_then(|other| table.named(other.to_text()))
        .map(|route| route.target.clone())
    {
        Some(target) => table.add(
            Some("root".into()),
            Verbs::ANY,
            "/".to_owned(),
            target,
            Vec::new(),
        ),
        None => connect(table, Some("root"), "", options),
    }
}

/// The options of the calls within `map.namespace`.
pub fn namespace(name: &str, outer: &Options, options: &Options) -> Options {
    let own = Options::default()
        .with(
            "path_prefix",
            Value::string(format!("{}/{name}", part(outer, "path_prefix"))),
        )
        .with(
            "name_prefix",
            Value::string(format!("{}{name}_", part(outer, "name_prefix"))),
        )
        .with(
            "namespace",
            Value::string(format!("{}{name}/", part(outer, "namespace"))),
        );
    outer.merged(&own).merged(options)
}

pub struct Resource<'a> {
    options: &'a Options,
    controller: Name,
    singular: String,
    /// A singleton has none.
    plural: Option<&'a str>,
    path: String,
    /// The path before `/:id` and the prefix of members' helpers, which are shorter if shallow.
    member_path: String,
    member_prefix: String,
}

impl<'a> Resource<'a> {
    pub fn new(
        name: &'a str,
        is_singleton: bool,
        options: &'a Options,
        inflector: &Inflector,
    ) -> Self {
        let (singular, plural) = match options.text("singular") {
            _ if is_singleton => (name.to_owned(), inflector.pluralize(name)),
            Some(singular) => (singular.to_owned(), name.to_owned()),
            None => (inflector.singularize(name), name.to_owned()),
        };
        let segment = options.text("as").unwrap_or(name);
        let path = path::join(part(options, "path_prefix"), segment);
        let (member_path, member_prefix) = if options.given("shallow").is_some() && !is_singleton {
            (
                path::join(part(options, "namespace"), segment),
                part(options, "namespace").replace('/', "_"),
            )
        } else {
            (path.clone(), part(options, "name_prefix").to_owned())
        };
        let controller = qualified(options.text("controller").unwrap_or(&plural), options);
        let plural = (!is_singleton).then_some(name);
        Self {
            options,
            controller,
            singular,
            plural,
            path,
            member_path,
            member_prefix,
        }
    }

    /// The options of the resources nested in this one.
    pub fn nesting(&self) -> Options {
        let Self {
            singular,
            member_path,
            member_prefix,
            ..
        } = self;
        let id = if self.plural.is_some() {
            format!("/:{singular}_id")
        } else {
            String::new()
        };
        (self
            .options
            .select(|key| key == "namespace" || key == "shallow"))
        .with("path_prefix", Value::string(format!("{member_path}{id}")))
        .with(
            "name_prefix",
            Value::string(format!("{member_prefix}{singular}_")),
        )
    }

    /// Draws `has_many` and `has_one`.
    pub fn draw_associations(&self, table: &mut Table, inflector: &Inflector) {
        for (key, is_singleton) in [("has_many", false), ("has_one", true)] {
            for association in self.options.given(key).map_or(&[][..], Value::items) {
                let alone = [(association.clone(), Value::Nil)];
                let pairs = if let Value::Hash(pairs) = association {
                    &pairs.0[..]
                } else {
                    &alone
                };
                for (name, children) in pairs {
                    let options = self.nesting().with("has_many", children.clone());
                    let resource = Resource::new(name.to_text(), is_singleton, &options, inflector);
                    resource.draw_associations(table, inflector);
                    resource.draw(table);
                }
            }
        }
    }

    pub fn draw(&self, table: &mut Table) {
        let Self {
            singular,
            path,
            member_prefix,
            ..
        } = self;
        let prefix = part(self.options, "name_prefix");
        let collection = format!("{prefix}{}", self.plural.unwrap_or(singular));
        let (new, new_path) = (
            format!("new_{prefix}{singular}"),
            format!("{path}/{}", self.path_name("new")),
        );
        let member = format!("{member_prefix}{singular}");
        let member_path = format!(
            "{}{}",
            self.member_path,
            if self.plural.is_some() { "/:id" } else { "" }
        );

        self.draw_extras(table, "collection", &collection, path);
        if let Some(plural) = self.plural {
            let name = format!(
                "{collection}{}",
                if plural == singular { "_index" } else { "" }
            );
            self.draw_standard(
                table,
                &[("index", Verb::Get), ("create", Verb::Post)],
                &name,
                path,
            );
        }
        self.draw_standard(table, &[("new", Verb::Get)], &new, &new_path);
        self.draw_extras(table, "new", &new, &new_path);
        self.draw_extras(table, "member", &member, &member_path);
        let edit_path = format!("{member_path}/{}", self.path_name("edit"));
        self.draw_standard(
            table,
            &[("edit", Verb::Get)],
            &format!("edit_{member}"),
            &edit_path,
        );
        let actions = [
            ("show", Verb::Get),
            ("update", Verb::Put),
            ("destroy", Verb::Delete),
        ];
        self.draw_standard(table, &actions, &member, &member_path);
        if self.plural.is_none() {
            self.draw_standard(table, &[("create", Verb::Post)], &member, path);
        }
    }

    fn draw_standard(&self, table: &mut Table, actions: &[(&str, Verb)], name: &str, path: &str) {
        for &(action, verb) in actions
            .iter()
            .filter(|(action, _)| allows(self.options, action))
        {
            self.add(table, action, verb.into(), name, path);
        }
    }

    /// Draws the actions that the option `key` adds, as a hash of verbs or as a plain list.
    fn draw_extras(&self, table: &mut Table, key: &str, name: &str, path: &str) {
        let extras: Vec<_> = match self.options.given(key) {
            None => return,
            Some(Value::Hash(pairs)) => pairs
                .0
                .iter()
                .map(|(action, via)| (action, Some(via)))
                .collect(),
            Some(list) => list.items().iter().map(|action| (action, None)).collect(),
        };
        for (action, via) in extras {
            let action = action.to_text();
            let path = format!("{path}/{}", self.path_name(action));
            self.add(
                table,
                action,
                mapping::verbs(via),
                &format!("{action}_{name}"),
                &path,
            );
        }
    }

    fn add(&self, table: &mut Table, action: &str, verbs: Verbs, name: &str, path: &str) {
        let name = table.named(name).is_none().then(|| name.into());
        let target = Target::Action {
            controller: self.controller.clone(),
            action: action.into(),
        };
        table.add(
            name,
            verbs,
            format!("{path}(.:format)"),
            target,
            self.options.constraints().collect(),
        );
    }

    fn path_name<'b>(&'b self, action: &'b str) -> &'b str {
        self.options
            .hash("path_names")
            .text(action)
            .unwrap_or(action)
    }
}

fn part<'a>(options: &'a Options, key: &str) -> &'a str {
    options.text(key).unwrap_or_default()
}

fn qualified(controller: &str, options: &Options) -> Name {
    match (
        controller.strip_prefix('/'),
        part(options, "namespace").trim_end_matches('/'),
    ) {
        (Some(absolute), _) => absolute.into(),
        (None, "") => controller.into(),
        (None, namespace) => format!("{namespace}/{controller}").into(),
    }
}
