//! Evaluates calls: operators, lambdas, methods, loops, and calls that mean nothing to us.

use super::{
    files::{Code, engine_of, last_part},
    interpreter::{Interpreter, Use},
    methods,
    scope::Scope,
    value::{Options, UNKNOWN, Value},
};
use crate::syntax::ruby::{Block, Call, Expr};

/// Calls that are common in routes files and draw nothing, or only routes that a gem serves.
const INERT: [&str; 17] = [
    "default_url_options",
    "extend",
    "include",
    "jsonapi_link",
    "jsonapi_links",
    "jsonapi_related_resource",
    "jsonapi_related_resources",
    "jsonapi_relationships",
    "load",
    "private",
    "puts",
    "raise",
    "require",
    "require_dependency",
    "require_relative",
    "resolve",
    "use_doorkeeper_openid_connect",
];

impl<'a> Interpreter<'a> {
    pub(super) fn call(&mut self, call: &'a Call, scope: &Scope, usage: Use) -> Value {
        if engine_of(call).is_some() {
            // Its block runs where the engine is mounted.
            return Value::Unknown;
        }
        let receiver = match &call.receiver {
            Some(receiver) => self.evaluate(receiver, scope, Use::Operand),
            None => Value::Mapper(scope.settings.implied.clone()),
        };
        if let ("||" | "or" | "&&" | "and", [other]) = (call.name.as_str(), &call.arguments[..]) {
            let decides = receiver.truth() == Some(matches!(call.name.as_str(), "||" | "or"));
            let other = if decides {
                receiver.clone()
            } else {
                self.evaluate(other, scope, usage)
            };
            // In `ENV["PREFIX"] || "app"`, the tests most likely run with the default.
            let is_default = call.name == "||" && other.text().is_some();
            return if receiver.truth().is_some() || is_default {
                other
            } else {
                Value::Unknown
            };
        }
        let mut arguments = self.list(&call.arguments, scope);
        let is_sent = matches!(call.name.as_str(), "send" | "public_send") && !arguments.is_empty();
        let name = if is_sent {
            arguments.remove(0).to_text().into()
        } else {
            call.name.clone()
        };
        let block = call.block.as_deref();
        self.locate(call.line);

        if let Some(value) = self.closure_call(&receiver, &name, &arguments, block, scope, usage) {
            return value;
        }
        if usage == Use::Statement && self.route(&receiver, &name, &arguments, call, scope) {
            return Value::Unknown;
        }
        if let Some(code) = self.method(&receiver, &name) {
            return self.enter(code, arguments, block, scope, usage);
        }
        if let (Value::Constant(class), []) = (&receiver, &arguments[..])
            && let Some(literal) = (self.literals)(class, Some(&name))
        {
            return self.evaluate(literal, scope, Use::Operand);
        }
        if let Some(value) =
            block.and_then(|block| self.iterate(&receiver, &name, &arguments, block, scope, usage))
        {
            return value;
        }
        if block.is_none()
            && let Some(value) = methods::apply(&receiver, &name, &arguments, self.inflector)
        {
            if let Some(Expr::Variable(variable)) = &call.receiver
                && methods::mutates(&name)
            {
                self.frame.variables.insert(variable, value.clone());
            }
            return value;
        }
        if usage == Use::Statement {
            self.unknown_statement(&receiver, &name, &arguments, block, scope);
        }
        Value::Unknown
    }

    pub(super) fn locate(&mut self, line: u32) {
        self.table.file = self.files.paths[self.frame.file].clone();
        self.table.line = line;
    }

    /// The calls that make a callable value, or run one.
    fn closure_call(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Value],
        block: Option<&'a Block>,
        scope: &Scope,
        usage: Use,
    ) -> Option<Value> {
        Some(match (receiver, name) {
            (Value::Mapper(_), "redirect") => {
                let path = match arguments.first() {
                    Some(Value::Hash(options)) => options.get("path"),
                    other => other,
                };
                Value::Redirect(path.and_then(Value::text).unwrap_or_default().into())
            }
            (Value::Mapper(_), "lambda" | "proc") => {
                self.closures.push(Code {
                    file: self.frame.file,
                    block: block?,
                });
                Value::Lambda(self.closures.len() - 1)
            }
            (Value::Mapper(_), "yield") => self.yield_to(arguments.to_vec(), scope),
            (Value::Lambda(index), "call" | "[]") => self.enter(
                self.closures[*index],
                arguments.to_vec(),
                None,
                scope,
                usage,
            ),
            _ => return None,
        })
    }

    pub(super) fn method(&self, receiver: &Value, name: &str) -> Option<Code<'a>> {
        let owner = match receiver {
            Value::Mapper(_) | Value::LegacyMapper(_) => "",
            Value::Constant(constant) => last_part(constant),
            _ => return None,
        };
        self.files.method(owner, name)
    }

    fn iterate(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Value],
        block: &'a Block,
        scope: &Scope,
        usage: Use,
    ) -> Option<Value> {
        let items = match (receiver, name) {
            (Value::Array(items), _) => items.clone(),
            (Value::Hash(pairs), "each_key") => {
                pairs.0.iter().map(|(key, _)| key.clone()).collect()
            }
            (Value::Hash(pairs), _) => pairs
                .0
                .iter()
                .cloned()
                .map(|(key, value)| Value::Array(vec![key, value]))
                .collect(),
            _ => return None,
        };
        let mut results = Vec::new();
        let mut memo = arguments.first().cloned().unwrap_or_default();
        for (index, item) in items.into_iter().enumerate() {
            let spread = |item: Value| {
                if block.parameters.len() > 1 {
                    item.items().to_vec()
                } else {
                    vec![item]
                }
            };
            match name {
                "each" | "each_pair" | "each_key" => {
                    self.run(block, spread(item), scope, Use::Statement)
                }
                "each_with_index" => self.run(
                    block,
                    vec![item, Value::string(index.to_string())],
                    scope,
                    Use::Statement,
                ),
                "map" | "collect" => {
                    results.push(self.run(block, spread(item), scope, usage));
                    continue;
                }
                "inject" | "reduce" => {
                    memo = self.run(block, vec![memo, item], scope, Use::Operand);
                    continue;
                }
                _ => return None,
            };
        }
        Some(if matches!(name, "map" | "collect") {
            Value::Array(results)
        } else {
            memo
        })
    }

    /// Looks inside the block of a call such as `authenticate`, or reports a call that may draw routes.
    fn unknown_statement(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Value],
        block: Option<&'a Block>,
        scope: &Scope,
    ) {
        let is_mapper = |value: &Value| matches!(value, Value::Mapper(_) | Value::LegacyMapper(_));
        if is_mapper(receiver) && INERT.contains(&name) || name.ends_with('=') {
            return;
        }
        match block {
            Some(block) if name == "draw" || matches!(receiver, Value::LegacyMapper(_)) => {
                let map = if name == "draw" {
                    Value::LegacyMapper(Options::default())
                } else {
                    receiver.clone()
                };
                self.run(block, vec![map], scope, Use::Statement);
            }
            // A gem's or a Rack application's own settings.
            Some(_) if name == "use" || name == "configure" => {}
            Some(block) => {
                self.run(block, Vec::new(), scope, Use::Statement);
            }
            None if is_mapper(receiver) || arguments.iter().any(is_mapper) => {
                let owner = if let Value::Constant(class) = receiver {
                    format!("{class}.")
                } else {
                    String::new()
                };
                let name = format!("{owner}{}", name.replace(UNKNOWN, "send"));
                self.table.report(format!(
                    "`{name}` is defined elsewhere, so the routes that it draws are missed"
                ));
            }
            None => {}
        }
    }
}
