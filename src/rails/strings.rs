//! The methods of Ruby and ActiveSupport that turn one string into another. Both the interpreter of
//! routes and the evaluator of other code use them.

use super::{inflector::Inflector, routes::UNKNOWN};

/// The result of a method without arguments, if it is one of these and can be worked out.
pub fn transform(text: &str, method: &str, inflector: &Inflector) -> Option<String> {
    Some(match method {
        "to_s" | "to_str" => text.to_owned(),
        "strip" | "chomp" | "squish" => text.trim().to_owned(),
        "downcase" => text.to_lowercase(),
        "upcase" => text.to_uppercase(),
        "dasherize" => text.replace('_', "-"),
        "capitalize" => capitalize(text),
        // The remaining methods depend on whole words, which an unknown part could change.
        _ if text.contains(UNKNOWN) => return None,
        "pluralize" => inflector.pluralize(text),
        "singularize" => inflector.singularize(text),
        "underscore" => inflector.underscore(text),
        "camelize" | "camelcase" => inflector.camelize(text),
        "classify" => inflector.classify(text),
        "tableize" => inflector.pluralize(&inflector.underscore(text)),
        _ => return None,
    })
}

fn capitalize(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters.flat_map(char::to_lowercase)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn capitalize_is_not_camelize() {
        let apply = |text, method| transform(text, method, &Inflector::default()).unwrap();
        assert_eq!(apply("sign_UP", "capitalize"), "Sign_up");
        assert_eq!(apply("sign_up", "camelize"), "SignUp");
    }
}
