//! Chooses the layout around an action's view, by ActionView's rules.

use super::{
    Code, Node, Value, Via,
    actions::applies_to,
    evaluate::plain,
    expand::{Edges, code, edge},
    views::ViewLookup,
};
use crate::{
    rails::{BodyId, FileId, layout},
    syntax::ruby::{Call, Expr},
};

/// The options of `render` with which a controller uses no layout, unless it names one.
const WITHOUT_LAYOUT: [&str; 8] = [
    "body", "html", "inline", "js", "json", "partial", "plain", "xml",
];

/// One call of `layout` in a class.
struct Declaration<'a> {
    /// Where its class is in the lineage.
    position: usize,
    file: FileId,
    scope: usize,
    call: &'a Call,
}

impl Code {
    /// The layouts that an action may get, and the code that chooses among them.
    ///
    /// Each class is asked in turn. It answers with the layout that it declares or inherits, or else
    /// with the one named after it. The nearest `only:` or `except:` turns every declaration off.
    pub(super) fn layout(&self, lookup: &ViewLookup, action: &str, line: u32) -> Edges {
        let mut declarations = self.layout_declarations(lookup);
        let applies = declarations
            .first()
            .map_or(Some(true), |nearest| applies_to(nearest.call, action));
        if applies == Some(false) {
            declarations.clear();
        }
        let (mut edges, mut files) = (Vec::new(), Vec::new());
        for folder in &lookup.folders {
            let inherited = declarations
                .iter()
                .find(|declared| declared.position >= folder.position);
            if let Some(declaration) = inherited {
                let (choice, chooser) = self.declared_layout(lookup, declaration);
                edges.extend(chooser.map(|chooser| edge(Via::Filter, line, chooser)));
                let choices = choice.alternatives();
                for name in choices.iter().filter_map(Value::text) {
                    files.extend(self.layouts_named(lookup, name));
                }
                let decides =
                    |choice: &Value| choice.text().is_some() || *choice == Value::Bool(false);
                if applies == Some(true) && choices.iter().all(decides) {
                    return self.with_layouts(edges, files, lookup, line);
                }
            }
            let implied = self.layouts_named(lookup, &folder.name);
            if !implied.is_empty() {
                files.extend(implied);
                return self.with_layouts(edges, files, lookup, line);
            }
        }
        // A controller that descends from a gem's most likely descends from the application's too.
        let is_whole = lookup.lineage.last().is_some_and(|&class| {
            let superclass = self.app.constants.superclass(&self.app.files, class);
            superclass.is_some_and(|name| name.trim_start_matches("::").starts_with("Action"))
        });
        if !is_whole {
            files.extend(self.layouts_named(lookup, "application"));
        }
        self.with_layouts(edges, files, lookup, line)
    }

    fn with_layouts(
        &self,
        mut edges: Edges,
        files: Vec<FileId>,
        lookup: &ViewLookup,
        line: u32,
    ) -> Edges {
        let controller = lookup.lineage.first().copied();
        let layouts = files.into_iter().map(|file| self.view(file, controller));
        edges.extend(layouts.map(|layout| edge(Via::Layout, line, layout)));
        edges
    }

    /// The last `layout` of each class, nearest first.
    fn layout_declarations(&self, lookup: &ViewLookup) -> Vec<Declaration<'_>> {
        let last_of = |(position, &class)| {
            let mut macros = self.macros(class).into_iter();
            let (file, scope, call) = macros.rfind(|(_, _, call)| {
                call.name == "layout" && call.receiver.is_none() && !call.arguments.is_empty()
            })?;
            Some(Declaration {
                position,
                file,
                scope,
                call,
            })
        };
        lookup
            .lineage
            .iter()
            .enumerate()
            .filter_map(last_of)
            .collect()
    }

    /// What a declaration gives, and the method or lambda that works it out, if it has one.
    fn declared_layout(
        &self,
        lookup: &ViewLookup,
        declaration: &Declaration<'_>,
    ) -> (Value, Option<Node>) {
        let chooser = match &declaration.call.arguments[0] {
            Expr::String(name) => return (Value::Text(name.clone()), None),
            Expr::Constant(constant) => {
                let (name, _line) = &**constant;
                let (constants, files) = (&self.app.constants, &self.app.files);
                let constant = constants.resolve(files, declaration.file, declaration.scope, name);
                let value = constant.and_then(|constant| constants.value(files, constant));
                return (
                    value
                        .map(|(_, _, literal)| plain(literal))
                        .unwrap_or_default(),
                    None,
                );
            }
            Expr::Bool(false) => return (Value::Bool(false), None),
            Expr::Symbol(method) => self.method_in(&lookup.lineage, method).map(code),
            _ => self.block_of_macro(declaration.file, declaration.scope, declaration.call),
        };
        let choice = chooser
            .as_ref()
            .map(|chooser| self.expansion(chooser, 0).value.clone());
        (choice.unwrap_or_default(), chooser)
    }

    pub(super) fn layouts_named(&self, lookup: &ViewLookup, name: &str) -> Vec<FileId> {
        let name = layout::stem(name.trim_start_matches('/'));
        if name.starts_with("layouts/") || name.contains("/layouts/") {
            lookup.find(&self.app, name)
        } else {
            lookup.find(&self.app, &format!("layouts/{name}"))
        }
    }

    /// Whether an action ends with its only `render`, and that names a layout or takes none.
    pub(super) fn sets_own_layout(&self, method: BodyId) -> bool {
        let code = &self.app.files.body(method).block.code;
        let mut renders = 0;
        code.each_call(&mut |call| renders += usize::from(call.name == "render"));
        let Some(Expr::Call(last)) = code.items().last() else {
            return false;
        };
        let mut options = WITHOUT_LAYOUT.into_iter().chain(["layout"]);
        renders == 1 && last.name == "render" && options.any(|key| last.option(key).is_some())
    }
}
