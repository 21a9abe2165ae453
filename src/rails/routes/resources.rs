//! Draws `resource` and `resources` as Rails 3 and later do.

use std::rc::Rc;

use super::{
    mapping,
    route::Verb,
    scope::{Level, Resource, Scope},
    table::Table,
    value::{Options, Value},
};
use crate::rails::inflector::Inflector;

/// The options that describe the resource. Any other opens a scope around it.
const OWN_OPTIONS: [&str; 7] = [
    "as",
    "controller",
    "path",
    "only",
    "except",
    "param",
    "concerns",
];

type Actions = &'static [(&'static str, Verb)];

const NEW: Actions = &[("new", Verb::Get)];
const MEMBER: Actions = &[
    ("edit", Verb::Get),
    ("show", Verb::Get),
    ("update", Verb::Patch),
    ("update", Verb::Put),
    ("destroy", Verb::Delete),
];
const PLURAL: [(Level, Actions); 3] = [
    (
        Level::Collection,
        &[("index", Verb::Get), ("create", Verb::Post)],
    ),
    (Level::New, NEW),
    (Level::Member, MEMBER),
];
const SINGLETON: [(Level, Actions); 3] = [
    (Level::New, NEW),
    (Level::Member, MEMBER),
    (Level::Collection, &[("create", Verb::Post)]),
];

/// The scope of the resource's block.
pub fn open(
    outer: &Scope,
    name: &str,
    is_singleton: bool,
    options: &Options,
    inflector: &Inflector,
) -> Scope {
    // A resource's own `shallow` option applies before the resource is nested in its parent.
    let shallow = options.select(|key| key == "shallow" && options.given(key).is_some());
    let mut scope = outer
        .with(&shallow)
        .outside_resource()
        .with(&options.select(|key| !OWN_OPTIONS.contains(&key)));
    let helper = options.text("as").unwrap_or(name);
    let member_name = if is_singleton {
        helper.to_owned()
    } else {
        inflector.singularize(helper)
    };
    let is_uncountable = !is_singleton && member_name == helper;
    scope.controller = Some(match options.text("controller") {
        Some(controller) => controller.into(),
        None if is_singleton => inflector.pluralize(name).into(),
        None => name.into(),
    });
    scope.level = Level::Resource;
    scope.resource = Some(Rc::new(Resource {
        path: options.text("path").unwrap_or(name).into(),
        param: options.text("param").unwrap_or("id").into(),
        member_name: member_name.into(),
        collection_name: [helper, if is_uncountable { "_index" } else { "" }]
            .concat()
            .into(),
        is_singleton,
        within_shallow: scope.is_shallow()
            || outer
                .resource
                .as_ref()
                .is_some_and(|resource| resource.within_shallow),
    }));
    scope
}

/// Draws the standard actions, which come after those of the block.
pub fn close(table: &mut Table, scope: &Scope, options: &Options) {
    let chooses = options.given("only").or(options.given("except")).is_some();
    let options = if chooses {
        options
    } else {
        &scope.settings.actions
    };
    let is_singleton = scope
        .resource
        .as_ref()
        .is_some_and(|resource| resource.is_singleton);
    for (level, actions) in if is_singleton { SINGLETON } else { PLURAL } {
        let mut inner = None;
        for &(action, verb) in actions.iter().filter(|(action, _)| allows(options, action)) {
            let inner = inner.get_or_insert_with(|| scope.at(level));
            mapping::draw(
                table,
                inner,
                Some(verb.into()),
                &[Value::symbol(action)],
                &Options::default(),
            );
        }
    }
}

/// Whether `only` and `except` leave `action`. A list that is unknown excludes nothing.
pub fn allows(options: &Options, action: &str) -> bool {
    let names = |item: &Value| item.to_text() == action || item.to_text() == "all";
    options.given("only").is_none_or(|only| {
        only.items()
            .iter()
            .any(|listed| names(listed) || !listed.is_known())
    }) && !options
        .given("except")
        .is_some_and(|except| except.items().iter().any(names))
}
