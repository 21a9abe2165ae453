//! Works out which locale keys a call uses, whether it names them or Rails derives them.

use itertools::Itertools;

use super::{Node, Value, Via, calls::Site, evaluate::Evaluation};
use crate::{
    rails::{ConstantId, layout::Area, routes::UNKNOWN},
    syntax::ruby::{Expr, Role},
};

impl Evaluation<'_> {
    /// The text that a call of `t` gives. `None` if its argument is no key.
    pub fn translate(&mut self, site: &Site<'_>) -> Option<Value> {
        let scope = site.option("scope").map_or_else(String::new, dotted);
        let keys = site
            .arguments
            .first()?
            .alternatives()
            .iter()
            .flat_map(Value::items);
        let mut texts = Vec::new();
        for key in keys.filter_map(Value::text) {
            let mut full_keys = self.full_keys(key, &scope);
            let mut fallback = Value::Unknown;
            for default in site.option("default").map_or(&[][..], Value::items) {
                match default {
                    Value::Symbol(key) => full_keys.extend(self.full_keys(key, &scope)),
                    text => {
                        fallback = text.clone();
                        break;
                    }
                }
            }
            texts.push(self.look_up(&full_keys).unwrap_or(fallback));
        }
        let texts = texts.iter().flat_map(Value::alternatives);
        let texts = texts.map(|text| interpolated(text, site)).collect_vec();
        (!texts.is_empty()).then(|| Value::either(texts))
    }

    /// The text of a call for which Rails derives the key, such as `Post.human_attribute_name(:title)`.
    pub fn translate_implied(&mut self, site: &Site<'_>) -> Option<Value> {
        let receiver = match &site.call.receiver {
            Some(Expr::Call(receiver)) => Some(receiver),
            _ => None,
        };
        let receiver_name = receiver.map_or("", |receiver| receiver.name.as_str());
        let keys = match (receiver_name, site.name, &site.arguments[..]) {
            (_, "human_attribute_name", [attribute, ..]) => {
                let model = site
                    .receiver
                    .as_ref()
                    .map_or_else(|| self.own_class(), Value::class)?;
                let attribute = attribute.text()?;
                let mut keys = self.model_keys(model, "attributes", &[format!(".{attribute}")]);
                keys.push(format!("attributes.{attribute}"));
                keys
            }
            ("model_name", "human", _) => {
                let Some(Expr::Constant(constant)) = &receiver?.receiver else {
                    return None;
                };
                let model = self.constant(&constant.0).class()?;
                self.model_keys(model, "models", &[String::new()])
            }
            ("errors", "add", [attribute, Value::Symbol(error), ..]) => {
                let on_attribute = format!(".attributes.{}.{error}", attribute.text()?);
                let endings = [on_attribute.clone(), format!(".{error}")];
                let mut keys = self.model_keys(self.own_class()?, "errors.models", &endings);
                keys.extend([
                    format!("activerecord.errors.messages.{error}"),
                    format!("errors{on_attribute}"),
                    format!("errors.messages.{error}"),
                ]);
                keys
            }
            (_, "l" | "localize", _) => {
                let Some(Value::Symbol(format)) = site.option("format") else {
                    return None;
                };
                // Whether the value is a date or a time is not known, and nor is the text.
                for kind in ["date", "time"] {
                    self.look_up(&[format!("{kind}.formats.{format}")]);
                }
                return None;
            }
            _ => return None,
        };
        self.look_up(&keys)
    }

    /// Notes the locale files of the first of `keys` that exists, and gives its text.
    pub fn look_up(&mut self, keys: &[String]) -> Option<Value> {
        let found = keys
            .iter()
            .find_map(|key| self.app.translations.find(&self.app.files, key))?;
        for file in found.files {
            self.add(Via::Translation, Node::File(file));
        }
        let texts = found
            .texts
            .into_iter()
            .map(|text| Value::Text(text.into()))
            .collect_vec();
        Some(if texts.is_empty() {
            Value::Unknown
        } else {
            Value::either(texts)
        })
    }

    /// The keys that `key` may mean here, in the order in which Rails tries them.
    fn full_keys(&self, key: &str, scope: &str) -> Vec<String> {
        let places = if key.starts_with('.') {
            self.lazy_scopes()
        } else {
            vec![String::new()]
        };
        let full_key = |place: &String| {
            let place = place.replace("/_", ".").replace('/', ".");
            let parts = [scope, &place, key]
                .into_iter()
                .flat_map(|part| part.split('.'));
            parts.filter(|part| !part.is_empty()).join(".")
        };
        places.iter().map(full_key).collect()
    }

    /// What stands before a key such as `.title`: the view's name, or the class with its action or alone.
    fn lazy_scopes(&self) -> Vec<String> {
        if let Some(view) = self.own_view_name().filter(|_| self.area == Area::View) {
            return vec![view.to_owned()];
        }
        let Some(class) = self.rendered_by.or_else(|| self.own_class()) else {
            return Vec::new();
        };
        let folder = self.app.view_folder(class);
        match &self.app.files.body(self.body).role {
            Role::Method { name, .. } if self.area == Area::Controller => {
                // A filter or a private method has the key of whichever action is running.
                vec![
                    format!("{folder}/{name}"),
                    folder.clone(),
                    format!("{folder}/{UNKNOWN}"),
                ]
            }
            Role::Method { name, .. } => vec![format!("{folder}/{name}"), folder],
            _ => vec![folder],
        }
    }

    /// The keys under which ActiveModel seeks a text of `model` or of an ancestor.
    fn model_keys(&self, model: ConstantId, section: &str, endings: &[String]) -> Vec<String> {
        let mut keys = Vec::new();
        for &class in self.app.constants.ancestors(model) {
            let name = self
                .app
                .inflector
                .underscore(&self.app.constants.full_name(class));
            for (ending, library) in endings
                .iter()
                .cartesian_product(["activerecord", "activemodel"])
            {
                keys.push(format!("{library}.{section}.{name}{ending}"));
            }
        }
        keys
    }
}

/// A scope, written as a text or as a list.
fn dotted(scope: &Value) -> String {
    Value::join(scope.items(), ".").into()
}

/// Fills in each `%{name}` for which the call gives a known text.
fn interpolated(text: &Value, site: &Site<'_>) -> Value {
    let (Value::Text(text), Some(Value::Map(options))) = (text, site.arguments.last()) else {
        return text.clone();
    };
    let mut filled = Value::Text(text.clone());
    for (name, value) in options {
        if let (Some(text), Some(value)) = (filled.text(), value.exact()) {
            filled = Value::Text(text.replace(&format!("%{{{name}}}"), value).into()).bounded();
        }
    }
    filled
}
