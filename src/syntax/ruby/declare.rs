//! Lifts declarations out of the code around them: classes, methods, steps, hooks and factories.

use std::mem::{replace, take};

use tree_sitter::Node;

use super::{
    Assignment, Block, Body, Call, Expr, Role, Ruby, Scope,
    fields::{ChildAt, Field},
    line,
    lower::{Lowering, is_constant_path},
    queries::Mark,
};
use crate::{
    base::diagnostic::Problem,
    syntax::{Name, gherkin::TagExpression},
};

impl<'a> Lowering<'a> {
    pub fn file(mut self, root: Node<'a>) -> Ruby {
        self.open_scope(Scope::default(), root, Some(root));
        self.ruby
    }

    fn open_scope(&mut self, scope: Scope, node: Node<'a>, statements: Option<Node<'a>>) {
        let index = self.ruby.scopes.len();
        self.ruby.scopes.push(scope);
        let outer = (
            replace(&mut self.scope, index),
            take(&mut self.locals),
            take(&mut self.in_singleton_class),
        );
        let body = self.ruby.bodies.len();
        self.ruby.bodies.push(Body {
            role: Role::Scope,
            scope: index,
            lines: lines(node),
            block: Block::default().into(),
        });
        let code = statements.map(|it| self.expr(it)).unwrap_or_default();
        self.ruby.scopes[index].has_content |=
            code.items().iter().any(|it| matches!(it, Expr::Call(_)));
        self.ruby.bodies[body].block = Block {
            parameters: Vec::new(),
            code,
        }
        .into();
        (self.scope, self.locals, self.in_singleton_class) = outer;
    }

    pub(super) fn declare(&mut self, role: Role, block: Block, node: Node<'a>) {
        self.ruby.scopes[self.scope].has_content = true;
        self.ruby.bodies.push(Body {
            role,
            scope: self.scope,
            lines: lines(node),
            block: block.into(),
        });
    }

    pub(super) fn declaration(&mut self, node: Node<'a>) -> Expr {
        let name: Name = node
            .child_at(Field::Name)
            .map_or("", |name| self.text(name))
            .into();
        match node.kind() {
            "singleton_class" => {
                // `class << Tax` refers to `Tax`, as `def Tax.rate` does below.
                self.field(node, Field::Value);
                let outer = replace(&mut self.in_singleton_class, true);
                let code = self.field(node, Field::Body);
                self.in_singleton_class = outer;
                return code;
            }
            "class" | "module" => {
                // `class Rate::Zone` needs `Rate` to exist.
                if let Some(name) = node.child_at(Field::Name) {
                    self.field(name, Field::Scope);
                }
                let written = node
                    .child_at(Field::Superclass)
                    .and_then(|it| self.list(it).pop());
                let superclass = written.as_ref().and_then(Expr::class_name).map(Name::from);
                let has_content = written.is_some();
                let scope = Scope {
                    name,
                    parent: self.scope,
                    superclass,
                    has_content,
                    line: line(node),
                    ..Scope::default()
                };
                self.open_scope(scope, node, node.child_at(Field::Body));
            }
            kind => {
                self.field(node, Field::Object);
                let outer = take(&mut self.locals);
                let block = self.block(node);
                self.locals = outer;
                let singleton = self.in_singleton_class || kind == "singleton_method";
                self.declare(Role::Method { name, singleton }, block, node);
            }
        }
        Expr::UNKNOWN
    }

    /// Declares the class in `Point = Data.define(:x) do ... end`, and gives the call without its block.
    pub(super) fn class_made_by_call(
        &mut self,
        target: Node<'a>,
        assignment: Node<'a>,
    ) -> Option<Expr> {
        let name = Some(self.text(target)).filter(|name| is_constant_path(name))?;
        let node = assignment.child_at(Field::Right)?;
        let [block, receiver, method] =
            [Field::Block, Field::Receiver, Field::Method].map(|field| node.child_at(field));
        let (block, receiver, method) = (block?, receiver?, self.text(method?));
        let maker = self.text(receiver).trim_start_matches("::");
        if !matches!(
            (maker, method),
            ("Class" | "Module" | "Struct", "new") | ("Data", "define")
        ) {
            return None;
        }
        let arguments = node
            .child_at(Field::Arguments)
            .map(|list| self.list(list))
            .unwrap_or_default();
        let superclass = arguments.first().filter(|_| maker == "Class");
        let scope = Scope {
            name: name.into(),
            parent: self.scope,
            superclass: superclass.and_then(Expr::class_name).map(Name::from),
            has_content: true,
            line: line(assignment),
            ..Scope::default()
        };
        self.open_scope(scope, assignment, block.child_at(Field::Body));
        Some(Expr::Call(Box::new(Call {
            receiver: Some(self.expr(receiver)),
            arguments,
            ..Call::bare(method, line(node))
        })))
    }

    pub(super) fn assign_constant(&mut self, name: &str, value: Expr, node: Node<'a>) -> Expr {
        if is_constant_path(name) {
            self.ruby.scopes[self.scope].has_content = true;
            self.ruby.assignments.push(Assignment {
                scope: self.scope,
                name: name.into(),
                value,
                line: line(node),
            });
        }
        Expr::UNKNOWN
    }

    /// Reads the block of `call`, which is a declaration's body if a query marked the call.
    pub(super) fn finish_call(&mut self, mut call: Call, node: Node<'a>) -> Expr {
        if self.declare_for_turnip(&call, node) {
            return Expr::UNKNOWN;
        }
        if self.declare_test_block(&mut call, node) {
            return Expr::Call(Box::new(call));
        }
        let block = node.child_at(Field::Block);
        // A step's keyword with neither a block nor a method's name is an old nested step.
        let defines = matches!(
            (block, &call.arguments[..]),
            (Some(_), [_, ..]) | (_, [Expr::Regex(_) | Expr::String(_), Expr::Symbol(_), ..])
        );
        let mark = self
            .marks
            .calls
            .get(&node.id())
            .filter(|mark| defines || !matches!(mark, Mark::Step));
        let Some(role) = mark.map(|&mark| self.role(mark, &call)) else {
            let block = block.map(|block| self.block(block));
            call.block = block.or_else(|| self.symbol_block(node)).map(Box::new);
            self.note_macro(&call, node);
            return Expr::Call(Box::new(call));
        };
        if let Role::Hook { tags } = &role {
            let errors = tags
                .iter()
                .filter_map(|tag| TagExpression::parse(tag).err());
            let problems = errors.map(|error| Problem::new(line(node), error.to_string()));
            self.ruby.problems.extend(problems);
        }
        let (outer_locals, outer_factory) = (self.locals.len(), self.factory.clone());
        if let Role::Factory { names, .. } = &role {
            self.factory = names.first().cloned();
        }
        let block = block
            .map(|block| self.block(block))
            .unwrap_or_else(|| implied_block(&role, &call));
        self.locals.truncate(outer_locals);
        self.factory = outer_factory;
        // `NUMBER = Transform(/\d+/) { }` makes the constant stand for the pattern.
        let value = if let Role::ParameterType { pattern, .. } = &role {
            pattern.clone()
        } else {
            Expr::UNKNOWN
        };
        self.declare(role, block, node);
        value
    }

    fn role(&self, mark: Mark, call: &Call) -> Role {
        let first = call.arguments.first().cloned().unwrap_or_default();
        let option = |key| call.option(key).and_then(Expr::class_name).map(Name::from);
        match mark {
            Mark::Step => Role::Step { pattern: first },
            Mark::Hook => Role::Hook {
                tags: texts(&call.arguments).collect(),
            },
            Mark::ParameterType => Role::ParameterType {
                name: option("name"),
                pattern: call.option("regexp").cloned().unwrap_or(first),
            },
            Mark::Factory if call.name == "blueprint" => {
                let class = call
                    .receiver
                    .as_ref()
                    .and_then(Expr::class_name)
                    .map(Name::from);
                Role::Factory {
                    names: class.iter().cloned().collect(),
                    class,
                    parent: None,
                }
            }
            Mark::Factory => Role::Factory {
                names: texts(&[first])
                    .chain(texts(call.option("aliases").map_or(&[], Expr::items)))
                    .collect(),
                class: option("class").or_else(|| option("class_name")),
                parent: option("parent")
                    .or_else(|| option("from"))
                    .or_else(|| self.factory.clone()),
            },
        }
    }

    fn note_macro(&mut self, call: &Call, node: Node<'a>) {
        match (call.name.as_str(), &call.receiver, &call.arguments[..]) {
            ("include" | "extend" | "prepend", None, mixins) => {
                let names = mixins.iter().filter_map(Expr::class_name).map(Name::from);
                self.ruby.scopes[self.scope].mixins.extend(names);
            }
            ("scope" | "named_scope", None, [Expr::Symbol(name), definition, ..])
                if self.scope != 0 =>
            {
                let block = match definition {
                    Expr::Call(lambda) => lambda.block.as_deref().cloned().unwrap_or_default(),
                    _ => Block::default(),
                };
                self.declare(
                    Role::Method {
                        name: name.clone(),
                        singleton: true,
                    },
                    block,
                    node,
                );
            }
            _ => {}
        }
    }
}

/// The code of `Given(/pattern/, :method)` or of `ParameterType(transformer: -> {})`.
fn implied_block(role: &Role, call: &Call) -> Block {
    match (role, call.arguments.get(1), call.option("transformer")) {
        (Role::Step { .. }, Some(Expr::Symbol(name)), _) => {
            let call = Call::bare(name, call.line);
            Block {
                parameters: Vec::new(),
                code: Expr::Call(Box::new(call)),
            }
        }
        (_, _, Some(Expr::Call(lambda))) => lambda.block.as_deref().cloned().unwrap_or_default(),
        _ => Block::default(),
    }
}

fn texts(items: &[Expr]) -> impl Iterator<Item = Name> + '_ {
    items.iter().filter_map(Expr::text).map(Name::from)
}

fn lines(node: Node<'_>) -> std::ops::RangeInclusive<u32> {
    line(node)..=node.end_position().row as u32 + 1
}
