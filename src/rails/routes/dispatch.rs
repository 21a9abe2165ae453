//! Hands each call of the routing language to its rules, and runs its block in the right scope.

use std::rc::Rc;

use itertools::Itertools;

use super::{
    devise, doorkeeper,
    files::Code,
    interpreter::{Interpreter, Use},
    legacy, mapping, path, resources,
    route::{Target, Verb, Verbs},
    scope::{Level, Scope},
    value::{Options, Value},
};
use crate::syntax::{
    Name,
    ruby::{Block, Call},
};

/// A routing call, with its arguments evaluated.
struct Declaration<'a, 'b> {
    name: &'b str,
    arguments: &'b [Value],
    options: &'b Options,
    block: Option<&'a Block>,
    line: u32,
}

impl<'a> Interpreter<'a> {
    /// Draws the call, if it is one of the routing language.
    pub(super) fn route(
        &mut self,
        receiver: &Value,
        name: &str,
        all: &[Value],
        call: &'a Call,
        scope: &Scope,
    ) -> bool {
        let (Value::Mapper(implied) | Value::LegacyMapper(implied)) = receiver else {
            return false;
        };
        let none = Options::default();
        let (arguments, own) = match all {
            [arguments @ .., Value::Hash(own)] => (arguments, own),
            // Options that are unknown would otherwise be taken for a second path or resource.
            [arguments @ .., Value::Unknown] if !arguments.is_empty() => (arguments, &none),
            _ => (all, &none),
        };
        let options = if implied.0.is_empty() {
            own
        } else {
            &implied.merged(own)
        };
        let declaration = Declaration {
            name,
            arguments,
            options,
            block: call.block.as_deref(),
            line: call.line,
        };
        match receiver {
            Value::LegacyMapper(_) => self.legacy_route(&declaration, implied, own, scope),
            _ => self.modern_route(&declaration, scope),
        }
    }

    fn modern_route(&mut self, declaration: &Declaration<'a, '_>, scope: &Scope) -> bool {
        let &Declaration {
            name,
            arguments,
            options,
            block,
            ..
        } = declaration;
        if let Some(inner) = inner_scope(declaration, scope) {
            match block {
                Some(block) => {
                    self.run(block, Vec::new(), &inner, Use::Statement);
                }
                // Facts leave out `&block`. In a method, it can only be the method's own.
                None if self.frame.given.is_some() => {
                    self.yield_to(Vec::new(), &inner);
                }
                None => self
                    .table
                    .report("the routes of a block passed with `&` are missed"),
            }
            return true;
        }
        let first = arguments.first();
        let text = first.map_or("", Value::to_text);
        match name {
            "get" | "post" | "put" | "patch" | "delete" | "options" | "query" | "match" => {
                mapping::draw(
                    &mut self.table,
                    scope,
                    Verb::parse(name).map(Verbs::from),
                    arguments,
                    options,
                )
            }
            "connect" => {
                let verbs = [Verb::Get, Verb::Connect].into_iter().collect();
                mapping::draw(&mut self.table, scope, Some(verbs), arguments, options);
            }
            "jsonapi_resource" | "jsonapi_resources" => self.json_api_resources(declaration, scope),
            "use_doorkeeper" => doorkeeper::draw(&mut self.table, scope, options, block),
            "root" => mapping::root(&mut self.table, scope, first, options),
            "resource" | "resources" => self.resources(declaration, scope),
            "mount" => self.mount(first, options, scope),
            "devise_for" => self.devise(declaration, scope),
            "direct" => self.table.add(
                Some(text.into()),
                Verbs::NONE,
                String::new(),
                Target::Other,
                Vec::new(),
            ),
            "concern" => self.define_concern(text, arguments.get(1), block),
            "concerns" => self.concerns(arguments, options, scope),
            "with_options" => {
                let Some(block) = block else { return true };
                let mut inner = scope.clone();
                if block.parameters.is_empty() {
                    Rc::make_mut(&mut inner.settings).implied = options.clone();
                }
                self.run(
                    block,
                    vec![Value::Mapper(options.clone())],
                    &inner,
                    Use::Statement,
                );
            }
            "draw" | "load" | "instance_eval" | "eval" | "require" | "require_relative"
                if first.is_some() =>
            {
                let names_file = name == "draw" || text.contains("routes/");
                match self
                    .files
                    .find(text, self.frame.file)
                    .filter(|_| names_file)
                {
                    Some(file) => {
                        self.enter(
                            self.files.top_levels[file],
                            Vec::new(),
                            None,
                            scope,
                            Use::Statement,
                        );
                    }
                    None if name == "draw" => self
                        .table
                        .report(format!("cannot find `config/routes/{text}.rb`")),
                    None => return false,
                }
            }
            "extend" => {
                let Some(code) = first.and_then(|module| self.method(module, "extended")) else {
                    return false;
                };
                self.enter(
                    code,
                    vec![Value::Mapper(Options::default())],
                    None,
                    scope,
                    Use::Statement,
                );
            }
            _ => return false,
        }
        true
    }

    fn resources(&mut self, declaration: &Declaration<'a, '_>, scope: &Scope) {
        let &Declaration {
            name,
            arguments,
            options,
            block,
            line,
        } = declaration;
        for resource in arguments.iter().flat_map(Value::items) {
            let inner = resources::open(
                scope,
                resource.to_text(),
                name == "resource",
                options,
                self.inflector,
            );
            if !self.spend(10 + inner.path.len() / 4) {
                return;
            }
            if let Some(block) = block {
                self.run(block, Vec::new(), &inner, Use::Statement);
            }
            self.locate(line);
            self.concerns(
                options.given("concerns").map_or(&[], Value::items),
                &Options::default(),
                &inner,
            );
            self.locate(line);
            resources::close(&mut self.table, &inner, options);
        }
    }

    /// The resources of JSONAPI::Resources, which have no forms. A setting that is out of sight decides
    /// whether their paths have dashes or underscores, so both are drawn.
    fn json_api_resources(&mut self, declaration: &Declaration<'a, '_>, scope: &Scope) {
        let mut except = vec![Value::symbol("new"), Value::symbol("edit")];
        except.extend_from_slice(
            declaration
                .options
                .given("except")
                .map_or(&[], Value::items),
        );
        let options = declaration
            .options
            .clone()
            .with("except", Value::Array(except));
        let name = declaration.arguments.first().map_or("", Value::to_text);
        for path in [name.replace('_', "-"), name.to_owned()]
            .into_iter()
            .dedup()
        {
            let resources = Declaration {
                name: declaration.name.trim_start_matches("jsonapi_"),
                options: &Options::default()
                    .with("path", Value::string(path))
                    .merged(&options),
                ..*declaration
            };
            self.resources(&resources, scope);
        }
    }

    fn define_concern(&mut self, name: &str, callable: Option<&Value>, block: Option<&'a Block>) {
        let code = match (callable, block) {
            (Some(Value::Lambda(index)), _) => Some(self.closures[*index]),
            (Some(Value::Constant(_)), _) => callable.and_then(|class| self.method(class, "call")),
            (_, block) => block.map(|block| Code {
                file: self.frame.file,
                block,
            }),
        };
        self.concerns.extend(code.map(|code| (name.into(), code)));
    }

    fn concerns(&mut self, names: &[Value], options: &Options, scope: &Scope) {
        for name in names.iter().flat_map(Value::items).map(Value::to_text) {
            let Some(&code) = self.concerns.get(name) else {
                self.table.report(format!(
                    "the concern `{name}` is defined elsewhere, so its routes are missed"
                ));
                continue;
            };
            let mut arguments = vec![Value::Hash(options.clone())];
            if code.block.parameters.len() == 2 {
                arguments.insert(0, Value::Mapper(Options::default()));
            }
            self.enter(code, arguments, None, scope, Use::Statement);
        }
    }

    fn devise(&mut self, declaration: &Declaration<'a, '_>, scope: &Scope) {
        if let Some(block) = declaration.block {
            self.run(block, Vec::new(), scope, Use::Statement);
            self.locate(declaration.line);
        }
        for name in declaration.arguments {
            if self.spend(100) {
                devise::draw(
                    &mut self.table,
                    scope,
                    name.to_text(),
                    declaration.options,
                    self.inflector,
                );
            }
        }
    }

    fn mount(&mut self, application: Option<&Value>, options: &Options, scope: &Scope) {
        let pair = options
            .0
            .iter()
            .find(|(key, _)| !matches!(key, Value::Symbol(_)))
            .map(|(application, at)| (application, at));
        let Some((application, at)) = application.zip(options.get("at")).or(pair) else {
            return self
                .table
                .report("cannot find where this is mounted, so it is left out");
        };
        let class = if let Value::Constant(class) = application {
            class.as_str()
        } else {
            ""
        };
        let full_name = self.inflector.underscore(class).replace('/', "_");
        let name = options
            .text("as")
            .unwrap_or(full_name.trim_end_matches("_engine"));
        let own = Options::default()
            .with(
                "as",
                if name.is_empty() {
                    Value::Nil
                } else {
                    Value::string(name)
                },
            )
            .with("to", Value::Unknown)
            .with("format", Value::Bool(false));
        let first = self.table.routes().len();
        let verbs = mapping::verbs(options.get("via"));
        mapping::draw(
            &mut self.table,
            scope,
            Some(verbs),
            &[Value::string(at.to_text())],
            &own,
        );
        self.table.mark_mounts(first);
        if let Some(path) = self
            .table
            .routes()
            .get(first)
            .map(|route| route.path.clone())
        {
            // The helper of an engine that does not isolate its module keeps `_engine`.
            if options.get("as").is_none() && name != full_name {
                self.table.alias(&full_name, false);
            }
            self.draw_engine(class, Some(name), &path);
        }
    }

    pub(super) fn draw_engine(&mut self, class: &str, helper: Option<&str>, at: &str) {
        let module = self
            .inflector
            .underscore(class.rsplit_once("::").map_or("", |(module, _)| module));
        let name: Name = helper.map_or_else(|| module.replace('/', "_").into(), Name::from);
        let outer = self.table.engine.replace(name);
        let module = if module.is_empty() {
            Value::Nil
        } else {
            Value::string(module)
        };
        let options = Options::default()
            .with("path", Value::string(path::join("", at)))
            .with("module", module);
        let scope = Scope::default().with(&options);
        let blocks = self
            .files
            .engines
            .iter()
            .filter(|(engine, _)| *engine == class)
            .map(|&(_, code)| code)
            .collect_vec();
        for code in blocks {
            self.enter(code, Vec::new(), None, &scope, Use::Statement);
        }
        self.table.engine = outer;
    }

    fn legacy_route(
        &mut self,
        declaration: &Declaration<'a, '_>,
        implied: &Options,
        own: &Options,
        scope: &Scope,
    ) -> bool {
        let &Declaration {
            name,
            arguments,
            options,
            block,
            line,
        } = declaration;
        let nest = |this: &mut Self, options: Options| {
            if let Some(block) = block {
                this.run(
                    block,
                    vec![Value::LegacyMapper(options)],
                    scope,
                    Use::Statement,
                );
                this.locate(line);
            }
        };
        match (name, arguments) {
            ("with_options", _) => nest(self, options.clone()),
            ("namespace", [name]) => nest(self, legacy::namespace(name.to_text(), implied, own)),
            ("resource" | "resources", _) => {
                for resource in arguments.iter().flat_map(Value::items) {
                    if !self.spend(
                        10 + options
                            .0
                            .iter()
                            .map(|(_, value)| value.weight())
                            .sum::<usize>(),
                    ) {
                        break;
                    }
                    let resource = legacy::Resource::new(
                        resource.to_text(),
                        name == "resource",
                        options,
                        self.inflector,
                    );
                    resource.draw_associations(&mut self.table, self.inflector);
                    nest(self, resource.nesting());
                    resource.draw(&mut self.table);
                }
            }
            ("root", _) => legacy::root(&mut self.table, arguments.first(), options),
            ("devise_for", _) => self.devise(declaration, scope),
            _ if self.files.method("", name).is_some() => return false,
            (_, [path @ (Value::String(_) | Value::Unknown)]) => legacy::connect(
                &mut self.table,
                Some(name).filter(|&name| name != "connect"),
                path.to_text(),
                options,
            ),
            _ => return false,
        }
        true
    }
}

/// The scope of the call's block, if opening one is all that the call does.
fn inner_scope(declaration: &Declaration<'_, '_>, scope: &Scope) -> Option<Scope> {
    let &Declaration {
        name,
        arguments,
        options,
        ..
    } = declaration;
    let with = |key, value| scope.with(&options.clone().with(key, value));
    Some(match (name, arguments) {
        ("scope", []) => scope.with(options),
        ("constraints", []) => {
            scope.with(&Options::default().with("constraints", Value::Hash(options.clone())))
        }
        ("scope", _) => with(
            "path",
            Value::string(
                arguments
                    .iter()
                    .flat_map(Value::items)
                    .map(Value::to_text)
                    .join("/"),
            ),
        ),
        ("namespace", [name]) => scope.namespace(name.to_text(), options),
        ("controller", [controller]) => with("controller", controller.clone()),
        ("defaults", []) => {
            scope.with(&Options::default().with("defaults", Value::Hash(options.clone())))
        }
        ("shallow", []) => with("shallow", Value::Bool(true)),
        (_, []) => scope.at(Level::parse(name)?),
        _ => return None,
    })
}
