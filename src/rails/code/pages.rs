//! The calls that lead from one page to another: `visit`, links, forms, redirects, `render` and `t`.

use std::sync::Arc;

use itertools::Itertools;

use super::{Action, Edge, MissingKind, Node, Value, Via, calls::Site, evaluate::Evaluation};
use crate::rails::{
    FileId,
    layout::{self, Area},
    routes::{Route, Target, UNKNOWN, Verb},
};

impl Evaluation<'_> {
    /// Handles the call, with its block, if it is one of Rails' or Capybara's ways to a page.
    pub fn navigation(&mut self, site: &Site<'_>) -> Option<Value> {
        let first = site.arguments.first().unwrap_or(&Value::Unknown);
        let is_test = self.area.is_test_code();
        let mut form = None;
        match site.name {
            "t" | "t!" | "translate" | "translate!" => return self.translate(site),
            "visit" if is_test => self.request(Via::Visit, first, Verb::Get),
            "get" | "post" | "put" | "patch" | "delete"
                if is_test
                    && matches!(first, Value::Route(_) | Value::Text(_))
                    && site.receiver.is_none() =>
            {
                self.request(Via::Visit, first, Verb::parse(site.name)?);
            }
            "click_link" | "click_button" | "click_on" | "click_link_or_button" if is_test => {
                for label in first.alternatives().iter().filter_map(Value::exact) {
                    self.add(Via::Press, Node::Label(label.into()));
                }
            }
            "redirect_to" | "redirect_back_or_to" => self.request(Via::Redirect, first, Verb::Get),
            "redirect_back" => {
                self.request(Via::Redirect, site.option("fallback_location")?, Verb::Get)
            }
            "render" | "render_to_string" | "render_partial" if !is_test => self.render(site),
            "mail" if !is_test && site.receiver.is_none() => self.render_mail(site),
            "link_to" | "button_to" | "link_to_remote" | "link_to_unless_current" => {
                let block = site
                    .call
                    .block
                    .as_ref()
                    .and_then(|block| self.maybe(|this| this.block(block, &[])));
                let (label, target) = match &block {
                    Some(label) => (label, first),
                    None => (first, site.arguments.get(1).unwrap_or(&Value::Unknown)),
                };
                let usual = if site.name == "button_to" {
                    Verb::Post
                } else {
                    Verb::Get
                };
                self.line = site.call.line;
                let targets = self.targets(
                    target.get("url").unwrap_or(target),
                    verb(site).unwrap_or(usual),
                );
                self.labelled(Via::Link, label, targets);
                return Some(Value::Unknown);
            }
            "submit" | "submit_tag" | "button_tag" | "button" if self.area == Area::View => {
                // A partial often holds the fields, while the form is in the view that renders it.
                let own = || {
                    ["create", "update"]
                        .iter()
                        .filter_map(|name| self.action(&self.own_folder()?, name, None))
                        .collect()
                };
                let targets = if self.form.is_empty() {
                    own()
                } else {
                    self.form.clone()
                };
                self.labelled(
                    Via::Press,
                    site.arguments
                        .last()
                        .filter(|it| it.text().is_some())
                        .unwrap_or(first),
                    targets,
                );
            }
            name if ["form_for", "form_tag", "form_with", "form_remote_tag"]
                .iter()
                .any(|it| name.ends_with(it)) =>
            {
                let target = site.option("url").or(site.option("model")).unwrap_or(first);
                let verbs = verb(site).map_or(vec![Verb::Post, Verb::Put], |verb| vec![verb]);
                let targets = verbs
                    .into_iter()
                    .flat_map(|verb| self.targets(target, verb))
                    .unique()
                    .collect_vec();
                self.labelled(Via::Form, &Value::Unknown, targets.clone());
                form = Some(targets);
            }
            _ => {
                self.note_implied_templates(site);
                self.note_kit_call(site);
                return self.translate_implied(site);
            }
        }
        // Projects wrap these too.
        let own = self
            .app
            .methods(site.name)
            .iter()
            .filter(|it| is_test && self.app.files[it.file].area == Area::Steps);
        for &method in own.filter(|&&method| method != self.body).collect_vec() {
            self.enter(method, site);
        }
        if let Some(block) = &site.call.block {
            let outer = form.map(|form| std::mem::replace(&mut self.form, form));
            self.maybe(|this| this.block(block, &[]));
            self.form = outer.unwrap_or_else(|| std::mem::take(&mut self.form));
        }
        Some(Value::Unknown)
    }

    pub fn route_helper(&mut self, name: &str) -> Option<Value> {
        let name = name.strip_suffix("_path").or(name.strip_suffix("_url"))?;
        let Some(route) = self.app.routes.named(name) else {
            self.note_missing(MissingKind::Route, name);
            return None;
        };
        if let Some(action) = self.routed(&route.for_helper(name)) {
            self.add(Via::Path, action);
        }
        Some(Value::Route(name.into()))
    }

    fn request(&mut self, kind: Via, target: &Value, verb: Verb) {
        let targets = self.targets(target, verb);
        if let Some(path) = target
            .exact()
            .filter(|path| targets.is_empty() && path.starts_with('/'))
        {
            self.note_missing(MissingKind::Route, path);
        }
        self.labelled(kind, &Value::Unknown, targets);
    }

    fn labelled(&mut self, kind: Via, label: &Value, targets: Vec<Node>) {
        let labels = label
            .alternatives()
            .iter()
            .map(|label| label.text().unwrap_or_default().trim());
        let edges = labels.map(|label| Edge {
            label: label.into(),
            ..Edge::new(kind, self.line)
        });
        self.edges.extend(edges.cartesian_product(targets));
    }

    /// The actions that answer a request to whatever `url_for` would take.
    fn targets(&self, target: &Value, verb: Verb) -> Vec<Node> {
        let routes = &self.app.routes;
        let named = |name: &str| {
            let route = routes.named(name)?;
            let sibling = routes.sibling(route, verb).or_else(|| {
                routes
                    .sibling(route, Verb::Patch)
                    .filter(|_| verb == Verb::Put)
            });
            Some(
                sibling
                    .or((verb == Verb::Get).then_some(route))?
                    .for_helper(name),
            )
        };
        let route_to = |target: &Value| match target {
            Value::Route(name) | Value::Symbol(name) => named(name),
            Value::Text(path) if path.starts_with(['#', '?', UNKNOWN]) || path.is_empty() => None,
            Value::Text(path) => routes.recognize(verb, path),
            Value::Instance(_) => named(&self.polymorphic(std::slice::from_ref(target), verb)?),
            Value::List(parts) => named(&self.polymorphic(parts, verb)?),
            _ => None,
        };
        let mut actions = Vec::new();
        for target in target.alternatives() {
            if let Some(route) = route_to(target) {
                let rivals = routes.rivals(&route, verb);
                actions.extend(
                    [&*route]
                        .into_iter()
                        .chain(rivals)
                        .filter_map(|route| self.routed(route)),
                );
            }
            actions.extend(self.action_of_options(target));
        }
        actions
    }

    /// The action that `controller:` and `action:` name.
    fn action_of_options(&self, options: &Value) -> Option<Node> {
        let action = options.get("action");
        let controller = match options.get("controller").and_then(Value::exact) {
            Some(controller) => controller.trim_start_matches('/').to_owned(),
            None => action.and_then(|_| self.own_folder())?,
        };
        self.action(
            &controller,
            action.and_then(Value::exact).unwrap_or("index"),
            None,
        )
    }

    /// The route that `[:admin, @post]` names.
    fn polymorphic(&self, parts: &[Value], verb: Verb) -> Option<String> {
        let inflector = &self.app.inflector;
        let word = |part: &Value| {
            part.exact()
                .map(str::to_owned)
                .or_else(|| Some(inflector.underscore(self.app.constants.name(part.class()?))))
        };
        let name = parts
            .iter()
            .map(word)
            .collect::<Option<Vec<_>>>()?
            .join("_");
        Some(if verb == Verb::Post && parts.last()?.class().is_some() {
            inflector.pluralize(&name)
        } else {
            name
        })
    }

    fn routed(&self, route: &Route) -> Option<Node> {
        let redirected = match &route.target {
            Target::Redirect(path) if !path.is_empty() => {
                self.app.routes.recognize(Verb::Get, path)
            }
            _ => None,
        };
        let Target::Action { controller, action } = &redirected.as_deref().unwrap_or(route).target
        else {
            return None;
        };
        self.action(
            controller,
            action,
            self.app
                .files
                .find(&route.file)
                .map(|file| (file, route.line)),
        )
    }

    fn action(&self, controller: &str, name: &str, route: Option<(FileId, u32)>) -> Option<Node> {
        let is_known = route.is_some() || self.app.controller(controller).is_some();
        is_known.then(|| {
            Node::Action(Arc::new(Action {
                controller: controller.into(),
                name: name.into(),
                route,
            }))
        })
    }

    /// The folder of views that this view is in, or that this controller or mailer owns.
    pub fn own_folder(&self) -> Option<String> {
        match self.own_view_name() {
            Some(name) => Some(layout::folder(name).trim_end_matches('/').to_owned()),
            None => Some(self.app.view_folder(self.own_class()?)),
        }
    }
}

fn verb(site: &Site<'_>) -> Option<Verb> {
    let nested = |outer, key| site.option(outer).and_then(|it| it.get(key));
    Verb::parse(
        site.option("method")
            .or(nested("html", "method"))
            .or(nested("data", "turbo_method"))?
            .text()?,
    )
}
