//! Says what is wrong with a document in the user's terms, where the parsers would use their own.

use serde_saphyr::{Error, ExternalMessageSource, granit_parser::ErrorKind};

use crate::base::spelling::nearest;

const TOO_LARGE: &str =
    "the YAML is too large or too deep once its aliases are filled in; simplify or split it";

/// The line of a fault in `yaml`, its cause, and how to mend it.
pub fn explain_yaml(error: &Error, yaml: &str) -> String {
    let has_no_break_space = |line: &str| {
        line.contains(":\u{a0}") || line.trim_start_matches([' ', '-']).starts_with('\u{a0}')
    };
    let explanation = match (cause(error.original_error()), error.location()) {
        (Some(cause), Some(place)) => format!("line {}: {cause}", place.line()),
        (Some(cause), None) => cause,
        (None, _) => with_nearest_key(&error.to_string()),
    };
    match yaml.lines().position(has_no_break_space) {
        Some(index) => format!(
            "{explanation}; line {} has a no-break space, so replace it with a plain one",
            index + 1
        ),
        None => explanation,
    }
}

/// `None` where the YAML is sound, and only does not fit what it is read into.
fn cause(error: &Error) -> Option<String> {
    let cause = match error {
        Error::ExternalMessage { source, .. } => match &**source {
            ExternalMessageSource::Parser(error) => syntax_fault(error.kind()),
            _ => return None,
        },
        Error::Budget { .. }
        | Error::AliasReplayLimitExceeded { .. }
        | Error::AliasExpansionLimitExceeded { .. }
        | Error::AliasReplayStackDepthExceeded { .. } => TOO_LARGE,
        Error::DuplicateMappingKey { key: Some(key), .. } => {
            return Some(format!(
                "`{key}` is a duplicate of an earlier key; keep one"
            ));
        }
        Error::MultipleDocuments { .. } => "a second document starts here; remove the `---`",
        Error::UnknownAnchor { .. } => syntax_fault(&ErrorKind::UnknownAnchor),
        Error::MergeValueNotMapOrSeqOfMaps { .. } => "`<<` must name an anchor that holds keys",
        Error::NullIntoString { .. } => "a text is missing here",
        Error::UnsupportedTag { .. } | Error::TaggedScalarCannotDeserializeIntoString { .. } => {
            "a text that starts with `!` must be in quotes"
        }
        _ => return None,
    };
    Some(cause.to_owned())
}

fn syntax_fault(kind: &ErrorKind) -> &'static str {
    use ErrorKind::*;
    match kind {
        TabNotAllowed
        | TabInBlockIndentation
        | TabInIndentation
        | TabInPlainScalar
        | TabAtBlockScalarStart => "YAML allows no tab here; use spaces",
        UnclosedQuotedScalar | InvalidQuotedScalarIndent | DocumentIndicatorInQuotedScalar => {
            "a quotation mark is not closed"
        }
        InvalidTrailingSingleQuotedScalar | InvalidTrailingDoubleQuotedScalar => {
            "text follows a closing quotation mark; put the whole value in the other kind of quotes"
        }
        UnknownQuotedScalarEscape | InvalidQuotedScalarHexEscape => {
            "a backslash in double quotes must be doubled; or use single quotes"
        }
        UnclosedFlowCollection { .. }
        | MismatchedFlowCollectionEnd { .. }
        | MisplacedFlowCollectionEnd
        | UnexpectedEofFlowSequence
        | UnexpectedEofFlowMapping
        | ExpectedFlowMappingSeparator
        | ExpectedFlowSequenceSeparator => {
            "a bracket is not closed, or a comma is missing between two values"
        }
        MappingValueNotAllowed | InvalidColonPlacement => {
            "a colon is out of place; put a text that has one in quotes, and line up the keys"
        }
        UnknownAnchor => "no anchor has this name; put a text that starts with `*` in quotes",
        UnexpectedCharacter { .. } => "a text that starts with a symbol must be in quotes",
        RecursionLimitExceeded => TOO_LARGE,
        _ => "this is not valid YAML; check the indentation, and put texts with symbols in quotes",
    }
}

/// Adds the nearest known key to serde's "unknown field `a`, expected one of b, c".
pub fn with_nearest_key(message: &str) -> String {
    let suggestion = || {
        let (_, rest) = message.split_once("unknown field `")?;
        let (key, known) = rest.split_once("`, expected one of ")?;
        let known = known.split(" at line").next()?;
        nearest(key, known.split(", ").map(|name| name.trim_matches('`')))
    };
    match suggestion() {
        Some(key) => format!("{message}; did you mean `{key}`?"),
        None => message.to_owned(),
    }
}
