//! The calls that lead from one page to another: `visit`, links, forms, redirects, `render` and `t`.

use std::sync::Arc;

use itertools::Itertools;

use super::{Action, Edge, Lack, Node, Value, Via, calls::Site, evaluate::Evaluation};
use crate::{
    rails::{
        FileId,
        layout::{self, Area},
        routes::{Route, Target, UNKNOWN, Verb},
        view_name,
    },
    syntax::ruby::Role,
};

impl Evaluation<'_> {
    /// Handles the call, with its block, if it is one of Rails' or Capybara's ways to a page.
    pub fn navigation(&mut self, site: &Site<'_>) -> Option<Value> {
        let first = site.arguments.first().unwrap_or(&Value::Unknown);
        let is_test = self.area.is_test_code();
        let mut form = None;
        match site.name {
            "t" | "translate" => return Some(self.translate(first.text()?, site)),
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
            "redirect_to" => self.request(Via::Redirect, first, Verb::Get),
            "render" | "render_to_string" | "render_partial" if !is_test => self.render(site),
            "mail" if !is_test && site.receiver.is_none() => self.render_own_view(site),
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
            _ => return None,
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
            self.lack(Lack::Route, name);
            return None;
        };
        if let Some(action) = self.routed(route) {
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
            self.lack(Lack::Route, path);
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
            self.routed(sibling.or((verb == Verb::Get).then_some(route))?)
        };
        let one = |target: &Value| match target {
            Value::Route(name) | Value::Symbol(name) => named(name),
            Value::Text(path) if path.starts_with(['#', '?', UNKNOWN]) || path.is_empty() => None,
            Value::Text(path) => self.routed(&*routes.recognize(verb, path)?),
            Value::Map(_) => {
                let own = self.own_folder();
                let controller = target
                    .get("controller")
                    .and_then(Value::exact)
                    .or(own.as_deref().filter(|_| target.get("action").is_some()))?;
                self.action(
                    controller.trim_start_matches('/'),
                    target
                        .get("action")
                        .and_then(Value::exact)
                        .unwrap_or("index"),
                    None,
                )
            }
            Value::Instance(_) => named(&self.polymorphic(std::slice::from_ref(target), verb)?),
            Value::List(parts) => named(&self.polymorphic(parts, verb)?),
            _ => None,
        };
        target.alternatives().iter().filter_map(one).collect()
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
    fn own_folder(&self) -> Option<String> {
        match view_name(&self.app.files[self.body.file].path) {
            Some(name) => Some(layout::folder(name).trim_end_matches('/').to_owned()),
            None => Some(self.app.view_folder(self.own_class()?)),
        }
    }

    fn render(&mut self, site: &Site<'_>) {
        let named = ["partial", "template", "action", "file"]
            .iter()
            .find_map(|key| site.option(key));
        let wrapper = site.option("layout").filter(|_| self.area == Area::View);
        let Some(target) = named.or(wrapper).or(site.arguments.first()) else {
            return;
        };
        let is_partial = site.option("partial").is_some()
            || self.area != Area::Controller && site.option("template").is_none();
        let folder = self.own_folder().unwrap_or_default();
        for target in target.alternatives() {
            let name = match target {
                Value::Instance(class) => {
                    let singular = self
                        .app
                        .inflector
                        .underscore(&self.app.constants.full_name(*class));
                    format!(
                        "{}/{}",
                        self.app.inflector.pluralize(&singular),
                        layout::file_name(&singular)
                    )
                }
                other => other
                    .text()
                    .unwrap_or_default()
                    .trim_start_matches('/')
                    .to_owned(),
            };
            let name = layout::stem(&name);
            let name = format!(
                "{}{}{}",
                layout::folder(name),
                if is_partial { "_" } else { "" },
                layout::file_name(name)
            );
            for view in self.code.views_named(&folder, &name) {
                self.add(Via::Render, view);
            }
        }
    }

    /// A mailer's method renders the view of its own name.
    fn render_own_view(&mut self, site: &Site<'_>) {
        let Role::Method { name, .. } = &self.app.files.body(self.body).role else {
            return;
        };
        let name = site
            .option("template_name")
            .and_then(Value::exact)
            .unwrap_or(name);
        for view in self
            .code
            .views_named(&self.own_folder().unwrap_or_default(), name)
        {
            self.add(Via::Render, view);
        }
    }

    fn translate(&mut self, key: &str, site: &Site<'_>) -> Value {
        let place = || match (
            view_name(&self.app.files[self.body.file].path),
            &self.app.files.body(self.body).role,
        ) {
            (Some(view), _) => Some(view.replace("/_", "/")),
            (None, Role::Method { name, .. }) => Some(format!("{}/{name}", self.own_folder()?)),
            _ => self.own_folder(),
        };
        let key = match site.option("scope").and_then(Value::exact) {
            Some(scope) => format!("{scope}.{key}"),
            None if key.starts_with('.') => place().unwrap_or_default().replace('/', ".") + key,
            None => key.to_owned(),
        };
        match self.app.translation(&key) {
            Some((file, entry)) => {
                self.add(Via::Translation, Node::File(file));
                Value::Text(entry.text.clone())
            }
            None => site.option("default").cloned().unwrap_or_default(),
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
