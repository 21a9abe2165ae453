//! Finds the method that a call means: by class, then by the receiver's name, then by name and arity.

use super::{MAX_WORK, Node, Value, Via, calls::Site, evaluate::Evaluation};
use crate::{
    rails::{BodyId, ConstantId, layout::Area},
    syntax::ruby::{Expr, Role},
};

/// Every object answers these, so a method of that name in the application is no evidence.
#[rustfmt::skip]
pub const UNIVERSAL: [&str; 30] = [
    "all", "any?", "as_json", "blank?", "call", "count", "each", "empty?", "find", "first", "id",
    "include?", "initialize", "inspect", "is_a?", "join", "last", "length", "map", "new", "nil?",
    "present?", "select", "should", "size", "to", "to_h", "to_json", "to_s", "where",
];

/// The methods that run when a job is put on a queue.
const JOB_ENTRIES: [&str; 2] = ["perform", "call"];

impl Evaluation<'_> {
    pub fn method(&mut self, site: &Site<'_>) -> Value {
        let name = site.name;
        if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Value::Unknown;
        }
        let class = site
            .receiver
            .as_ref()
            .map_or_else(|| self.own_class(), Value::class);
        if let Some(class) = class.filter(|_| {
            ["create", "new", "update"]
                .iter()
                .any(|it| name.starts_with(it))
        }) {
            self.need_attributes(class, site);
        }
        if let Some(method) = class.and_then(|class| self.method_of(class, site)) {
            let value = self.enter(method, site);
            return if value == Value::Unknown {
                self.result(site)
            } else {
                value
            };
        }
        if site.receiver.is_none() {
            let helpers = self.helpers(site);
            if !helpers.is_empty() {
                let values: Vec<_> = helpers
                    .into_iter()
                    .map(|helper| self.enter(helper, site))
                    .collect();
                return Some(Value::either(values))
                    .filter(|it| *it != Value::Unknown)
                    .unwrap_or_else(|| self.result(site));
            }
        }
        if let Some(route) = self
            .route_helper(name)
            .filter(|_| class.is_none() || site.receiver.is_none())
        {
            return route;
        }
        // A view's partial gets its locals from whoever renders it, and they look like calls.
        let is_local =
            site.receiver.is_none() && site.arguments.is_empty() && self.area == Area::View;
        let is_on_class = matches!(site.receiver, Some(Value::Class(_)))
            || matches!(site.call.receiver, Some(Expr::Constant(_)));
        let is_plain_data = site
            .receiver
            .as_ref()
            .is_some_and(|it| it.truth().is_some());
        if self.app.methods(name).is_empty() {
            if let Some(class) = class.filter(|_| site.receiver.is_some()) {
                self.need(class, name);
            }
        } else if !(is_local || is_on_class || is_plain_data || UNIVERSAL.contains(&name)) {
            self.add(Via::Guess, Node::Method(name.into(), site.arguments.len()));
        }
        if is_local && self.has_variable(name) {
            self.variable(name)
        } else {
            self.result(site)
        }
    }

    fn method_of(&mut self, class: ConstantId, site: &Site<'_>) -> Option<BodyId> {
        let app = self.app;
        if let (Some(Value::Instance(_)), false) = (
            &site.receiver,
            self.area.is_test_code() && app.method(class, site.name).is_none(),
        ) {
            self.add(Via::Variable, Node::Class(class));
        }
        match site.name {
            "new" | "with_collection" => {
                self.render_component(class);
                app.method(class, "initialize")
            }
            "super" => {
                let Role::Method { name, .. } = &app.files.body(self.body).role else {
                    return None;
                };
                app.constants
                    .parents(class)
                    .iter()
                    .find_map(|&parent| app.method(parent, name))
            }
            name if name.starts_with("perform_") => JOB_ENTRIES
                .iter()
                .find_map(|entry| app.method(class, entry)),
            name => app
                .method(class, name)
                .or_else(|| app.method(class, name.strip_prefix("deliver_")?)),
        }
    }

    /// What a call with no receiver can reach outside its own class: test helpers, or view helpers.
    fn helpers(&self, site: &Site<'_>) -> Vec<BodyId> {
        let of = |is_wanted: fn(Area) -> bool| {
            let methods = self.app.methods(site.name).iter().copied();
            let fits = |&it: &BodyId| {
                is_wanted(self.app.files[it.file].area)
                    && self.app.files.body(it).accepts(site.arguments.len())
            };
            methods.filter(fits).collect::<Vec<_>>()
        };
        let wanted: &[fn(Area) -> bool] = match self.area {
            Area::Steps | Area::TestSupport => &[
                |it| it == Area::Steps,
                |it| it == Area::TestSupport,
                |it| it == Area::Helper,
            ],
            Area::Test => &[
                |area| area == Area::Test,
                |area| area == Area::TestSupport,
                |area| area == Area::Helper,
            ],
            Area::View | Area::Helper => &[|it| it == Area::Helper, |it| it == Area::Controller],
            _ => &[],
        };
        wanted
            .iter()
            .map(|&is_wanted| of(is_wanted))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// Adds the edge to `method`. Test code gets the arguments, and gives its result.
    pub fn enter(&mut self, method: BodyId, site: &Site<'_>) -> Value {
        let area = self.app.files[method.file].area;
        if area.is_test_code() && !self.area.is_test_code() {
            return Value::Unknown;
        }
        let node = match area {
            _ if area.is_test_code() => Node::Code(method, site.arguments.clone()),
            Area::Controller | Area::Helper if site.receiver.is_none() => self
                .code
                .controller_method(method, self.rendering_controller()),
            _ => Node::Code(method, Vec::new()),
        };
        let is_path =
            area == Area::Helper && (site.name.ends_with("_path") || site.name.ends_with("_url"));
        let is_inlined = site.is_used && self.inlining > 0 && (area.is_test_code() || is_path);
        let value = if is_inlined && self.work <= MAX_WORK {
            let expansion = self.code.expansion(&node, self.inlining - 1);
            self.work += expansion.work;
            expansion.value.clone()
        } else {
            Value::Unknown
        };
        self.add(Via::Call, node);
        value
    }

    /// The likely class of a call's result: the model that was asked, or the one that the method is named after.
    fn result(&self, site: &Site<'_>) -> Value {
        // `Job.set(...)` and `Mailer.with(...)` go on to take the calls of their class.
        if let (Some(class @ Value::Class(_)), "set" | "with") = (&site.receiver, site.name) {
            return class.clone();
        }
        let is_finder = [
            "find", "first", "last", "create", "new", "build", "where", "all", "order", "reload",
            "includes",
        ]
        .iter()
        .any(|start| site.name.starts_with(start));
        let asked = site
            .receiver
            .as_ref()
            .and_then(Value::class)
            .filter(|_| is_finder);
        let named = || {
            site.arguments
                .is_empty()
                .then(|| self.app.class_named_like(site.name))?
        };
        asked.or_else(named).map_or(Value::Unknown, Value::Instance)
    }
}
