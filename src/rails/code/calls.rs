//! Reads a call: works out its receiver and arguments, and hands it to whatever knows its name.

use super::{Value, evaluate::Evaluation};
use crate::{
    rails::strings,
    syntax::ruby::{Call, Expr},
};

impl Evaluation<'_> {
    /// `is_used` is false for a statement, whose value need not be worked out.
    pub fn call(&mut self, call: &Call, is_used: bool) -> Value {
        self.work += 1;
        let receiver = call.receiver.as_ref().map(|receiver| self.value(receiver));
        if let (Some(left), "||" | "or" | "&&" | "and", [right]) =
            (&receiver, &*call.name, &call.arguments[..])
        {
            let stops_on = matches!(&*call.name, "||" | "or");
            return match left.truth() {
                Some(truth) if truth == stops_on => left.clone(),
                Some(_) => self.value(right),
                None => Value::either(
                    [left.clone()]
                        .into_iter()
                        .chain(self.maybe(|this| this.value(right))),
                ),
            };
        }
        let mut arguments = self.values(&call.arguments);
        self.line = call.line;
        let mut name = call.name.clone();
        if let ("send" | "public_send" | "__send__" | "try", Some(sent)) =
            (&*name, arguments.first().and_then(Value::exact))
        {
            name = sent.into();
            arguments.remove(0);
        }
        let receiver = receiver
            .filter(|_| !matches!(&call.receiver, Some(Expr::Variable(it)) if it == "self"));
        let site = Site {
            call,
            name: &name,
            receiver,
            arguments,
            is_used,
        };
        if let Some(value) = self.navigation(&site) {
            return value;
        }
        let value = self
            .example_vocabulary(&site)
            .or_else(|| self.test_vocabulary(&site))
            .or_else(|| self.core_method(&site))
            .unwrap_or_else(|| self.method(&site));
        if let Some(block) = &call.block {
            let items = match &site.receiver {
                Some(Value::List(items)) => Value::either(items.iter().cloned()),
                _ => Value::Unknown,
            };
            self.maybe(|this| this.block(block, &[items]));
        }
        value
    }

    /// The methods of Ruby and ActiveSupport.
    fn core_method(&mut self, site: &Site<'_>) -> Option<Value> {
        match (site.receiver.as_ref(), site.name, &site.arguments[..]) {
            (None, "eval", [Value::Text(code)]) => {
                self.route_helper(code.split(['(', ' ']).next()?)
            }
            (None, "raise" | "fail" | "pending", _) => {
                Some(self.value(&Expr::Return(Box::default())))
            }
            (_, "last_match", index) => self.variable("$~").apply("[]", index),
            (Some(text), "=~" | "match" | "match?", [regex @ Value::Regex(_)])
            | (Some(regex @ Value::Regex(_)), "=~" | "match" | "match?", [text]) => {
                Some(if self.matches(regex, text)? {
                    self.variable("$~")
                } else {
                    Value::Nil
                })
            }
            (Some(text), "constantize", []) => Some(self.constant(text.exact()?)),
            (Some(receiver @ (Value::Text(text) | Value::Symbol(text))), name, []) => {
                let transformed = strings::transform(text, name, &self.app.inflector);
                transformed
                    .map(|text| Value::Text(text.into()))
                    .or_else(|| receiver.apply(name, &[]))
            }
            (receiver, name, arguments) => receiver?.apply(name, arguments),
        }
    }
}

/// A call with its receiver and arguments worked out.
pub struct Site<'a> {
    pub call: &'a Call,
    pub name: &'a str,
    /// `None` for `self`.
    pub receiver: Option<Value>,
    pub arguments: Vec<Value>,
    pub is_used: bool,
}

impl Site<'_> {
    pub fn option(&self, key: &str) -> Option<&Value> {
        self.arguments
            .iter()
            .rev()
            .find_map(|argument| argument.get(key))
    }
}
