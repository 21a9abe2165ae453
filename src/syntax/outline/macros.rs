//! The calls that give a class its methods, and the symbols by which its body names them.

use compact_str::format_compact;

use super::{
    COMPUTED, Defined, Method, Receiver, Signature, Used,
    code::{Walker, options, text_pattern, texts},
    receiver::{is_identifier, is_one_of},
};
use crate::syntax::{
    Name,
    ruby::{Call, Expr},
};

const READERS: &str = "attr attr_reader cattr_reader mattr_reader";
const ACCESSORS: &str = "attr_accessor cattr_accessor mattr_accessor class_attribute attribute";
const ASSOCIATIONS: &str = "belongs_to has_one has_many has_and_belongs_to_many";

/// Macros that define no method, whatever names they are given.
const INERT: &str = "private public protected private_class_method private_constant module_function \
    include extend prepend require require_relative require_dependency layout helper respond_to \
    protect_from_forgery default default_scope queue_as retry_on discard_on \
    attr_accessible attr_protected included \
    caches_page caches_action class_methods lambda proc with_options test setup teardown";

/// Options that say when a macro applies, and so name methods that exist already.
const CONDITIONS: &str = "only except if unless on";

/// Macros whose symbols are existing methods or attributes of the class.
const NAMING_PREFIXES: [&str; 11] = [
    "validate",
    "before_",
    "after_",
    "around_",
    "prepend_before_",
    "prepend_after_",
    "prepend_around_",
    "append_before_",
    "append_after_",
    "append_around_",
    "accepts_nested_attributes_for",
];

/// Whether the block of a call in a class or a factory is kept for later, so that it holds no macros.
pub fn runs_later(name: &str, is_in_factory: bool) -> bool {
    if is_in_factory {
        return !is_one_of("factory trait define Fabricator", name);
    }
    const KEEPERS: &str = "lambda proc define_method default_scope rescue_from test it should setup \
        teardown before after let";
    is_one_of(KEEPERS, name)
        || NAMING_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

impl Walker<'_, '_> {
    pub(super) fn read_macro(&mut self, call: &Call) {
        self.read_metaprogramming(call);
        let is_on_self = match &call.receiver {
            Some(Expr::Variable(name)) => name == "self",
            other => other.is_none(),
        };
        if !is_on_self {
            // `%w[draft sent].each { |state| define_method(state) }` lists its names in the receiver.
            if self.is_in_class_body() && call.block.is_some() {
                self.define_macro_arguments(
                    call.receiver.as_slice(),
                    &Defined::MacroArgument,
                    call.line,
                );
            }
            return;
        }
        let (name, line) = (call.name.as_str(), call.line);
        let first = call.arguments.first();
        match name {
            "alias_method" => self.use_own(call.arguments.get(1), line),
            "alias_attribute" => {
                self.define_accessors(first.and_then(Expr::text), line);
                self.use_own(call.arguments.get(1), line);
            }
            "rescue_from" => self.use_own(call.option("with"), line),
            "normalizes" | "encrypts" | "serialize" | "attr_readonly" => self.use_own(first, line),
            "delegate" => self.read_delegation(call),
            "table_name=" | "set_table_name" => {
                let table = first.map(text_pattern).unwrap_or_default();
                self.out.define_member(&table, Defined::TableName, line);
                self.out.add_use(&table, Used::Table, line);
            }
            "helper_method" => {
                for helper in texts(&call.arguments) {
                    self.out.define_member(helper, Defined::Local, line);
                }
            }
            "scope" | "named_scope" if self.out.scope != 0 => match first {
                Some(Expr::Symbol(scope)) => {
                    let signature = call.arguments.get(1).and_then(Signature::of_lambda);
                    self.out
                        .define_member(scope, Defined::Scope { signature }, line);
                }
                computed => self.define_generated(computed.map(text_pattern), line),
            },
            "attr_writer" => {
                for attribute in texts(&call.arguments) {
                    self.define_generated(Some(format_compact!("{attribute}=")), line);
                }
            }
            _ if is_one_of(READERS, name) => {
                for attribute in texts(&call.arguments) {
                    self.define_generated(Some(attribute.into()), line);
                }
            }
            "attribute" => {
                self.define_accessors(first.and_then(Expr::text), line);
                self.define_macro_arguments(
                    first.map_or(&[], Expr::items),
                    &Defined::MacroArgument,
                    line,
                );
            }
            _ if is_one_of(ACCESSORS, name) => self.define_accessors(texts(&call.arguments), line),
            _ if is_one_of(ASSOCIATIONS, name) => self.read_association(call),
            _ if !self.is_in_class_body() || name.ends_with('=') || is_one_of(INERT, name) => {}
            "enum" => self.define_macro_arguments(&call.arguments, &Defined::EnumValue, line),
            _ if name.starts_with("skip_") => {}
            _ if NAMING_PREFIXES
                .iter()
                .any(|prefix| name.starts_with(prefix)) =>
            {
                self.read_callback(call);
            }
            _ => {
                self.out.define_member(name, Defined::UnknownMacro, line);
                self.define_macro_arguments(&call.arguments, &Defined::MacroArgument, line);
            }
        }
        // What a splat hands to an accessor cannot be listed.
        let has_computed_name = matches!(first, Some(Expr::Call(_) | Expr::Variable(_)));
        let makes_methods = [READERS, ACCESSORS, "attr_writer delegate"]
            .iter()
            .any(|list| is_one_of(list, name));
        if has_computed_name && makes_methods {
            self.define_generated(first.map(text_pattern), line);
        }
    }

    /// Records a symbol that names a method or an attribute of the class's instances.
    fn use_own(&mut self, symbol: Option<&Expr>, line: u32) {
        if let Some(Expr::Symbol(name)) = symbol {
            let instance = Receiver::Own {
                is_singleton: Some(false),
            };
            self.use_member(name, &instance, line);
        }
    }

    /// Whether the code runs while a class is defined.
    fn is_in_class_body(&self) -> bool {
        self.out.scope != 0 && self.method.is_none() && self.deferred_depth == 0
    }

    /// The calls that define a method or constant by name, wherever they stand.
    fn read_metaprogramming(&mut self, call: &Call) {
        let (name, arguments) = match (call.name.as_str(), &call.arguments[..]) {
            ("send", [Expr::Symbol(name), rest @ ..]) => (name.as_str(), rest),
            other => other,
        };
        let first = arguments.first().map(text_pattern);
        match (name, first) {
            ("define_method" | "define_singleton_method" | "alias_method", first) => {
                self.define_generated(first, call.line);
            }
            ("class_eval" | "module_eval" | "instance_eval", Some(source)) => {
                for definition in source.split("def ").skip(1) {
                    let mut words = definition
                        .trim_start_matches("self.")
                        .split(['(', ' ', '\n', ';']);
                    self.define_generated(words.next().map(Name::from), call.line);
                }
            }
            ("delegate_missing_to", _) => {
                self.out.define_member(
                    name,
                    Defined::MethodMissing {
                        is_singleton: false,
                    },
                    call.line,
                );
            }
            ("const_set" | "stub_const", Some(constant)) => {
                self.out.define_member(&constant, Defined::Local, call.line);
            }
            _ => {}
        }
    }

    fn define_generated(&mut self, name: Option<Name>, line: u32) {
        let Some(name) = name else { return };
        let what = if name.contains(COMPUTED) {
            Defined::ComputedMethod
        } else {
            Defined::Method(Method {
                is_singleton: false,
                signature: None,
                calls_super: false,
                makes_instance: false,
            })
        };
        self.out.define_member(&name, what, line);
    }

    fn define_accessors<'a>(&mut self, attributes: impl IntoIterator<Item = &'a str>, line: u32) {
        for attribute in attributes {
            for suffix in ["", "=", "?"] {
                self.define_generated(Some(format_compact!("{attribute}{suffix}")), line);
            }
        }
    }

    fn define_macro_arguments(&mut self, arguments: &[Expr], what: &Defined, line: u32) {
        for argument in arguments {
            match argument {
                Expr::Symbol(name) | Expr::String(name) if is_identifier(name) => {
                    self.out.define_member(name, what.clone(), line);
                }
                Expr::Array(items) => self.define_macro_arguments(items, what, line),
                Expr::Hash(pairs) => {
                    for (key, value) in pairs {
                        let inner = match (key.text(), what) {
                            (Some(key), _) if is_one_of(CONDITIONS, key) => continue,
                            (Some("accessors"), _) | (_, Defined::EnumValue) => what,
                            _ => &Defined::MacroOption,
                        };
                        self.define_macro_arguments(std::slice::from_ref(key), what, line);
                        self.define_macro_arguments(std::slice::from_ref(value), inner, line);
                    }
                }
                _ => {}
            }
        }
    }

    fn read_delegation(&mut self, call: &Call) {
        let target = call.option("to").and_then(Expr::text);
        let prefix = match call.option("prefix") {
            Some(Expr::Bool(true)) => target,
            other => other.and_then(Expr::text),
        };
        for method in texts(&call.arguments) {
            let name = match prefix {
                Some(prefix) => format_compact!("{prefix}_{method}"),
                None => method.into(),
            };
            self.define_generated(Some(name), call.line);
            if let Some(target) = target {
                let receiver = Receiver::Named(target.trim_start_matches('@').into());
                self.use_member(method, &receiver, call.line);
            }
        }
    }

    fn read_association(&mut self, call: &Call) {
        let Some(Expr::Symbol(name)) = call.arguments.first() else {
            return self.define_generated(call.arguments.first().map(text_pattern), call.line);
        };
        let class = match call.option("class_name") {
            Some(Expr::String(class)) => {
                self.out.add_use(class, Used::Constant, call.line);
                Some(class.clone())
            }
            Some(computed) => Some(text_pattern(computed)),
            // Such an association may hold records of a class that its name does not tell.
            None => (call.option("polymorphic").or(call.option("source")))
                .map(|_| text_pattern(&Expr::UNKNOWN)),
        };
        self.out
            .define_member(name, Defined::Association { class }, call.line);
        self.use_own(call.option("through"), call.line);
        let tells_class = ["class_name", "polymorphic", "through"];
        if tells_class.iter().all(|key| call.option(key).is_none()) {
            let class: String = name.split('_').map(capitalised).collect();
            self.out.add_use(&class, Used::AssociatedClass, call.line);
        }
    }

    fn read_callback(&mut self, call: &Call) {
        // A confirmation or an acceptance is an attribute that the validation itself makes.
        let makes_attribute =
            call.name.contains("acceptance") || call.option("acceptance").is_some();
        if makes_attribute {
            return self.define_accessors(texts(&call.arguments), call.line);
        }
        let conditions = options(call)
            .iter()
            .filter(|(key, _)| matches!(key.text(), Some("if" | "unless")))
            .flat_map(|(_, condition)| condition.items());
        for argument in call.arguments.iter().chain(conditions) {
            self.use_own(Some(argument), call.line);
        }
    }
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    let first = letters.next().map(|letter| letter.to_ascii_uppercase());
    first.into_iter().chain(letters).collect()
}
