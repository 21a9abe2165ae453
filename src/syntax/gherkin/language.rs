//! Decides which spoken language a text is in.

use super::{
    keywords::Language,
    lines::{Line, Shape},
};
use crate::base::diagnostic::Problem;

/// The declared language, or else English, or else the one whose keywords the text uses.
pub(super) fn of_feature(lines: &[Line]) -> (&'static Language, Option<Problem>) {
    let mut problem = None;
    let mut comments = lines
        .iter()
        .take_while(|line| matches!(line.shape, Shape::Comment | Shape::Tags));
    if let Some((line, code)) = comments.find_map(|line| Some((line.number, line.language()?))) {
        if let Some(language) = Language::named(code) {
            return (language, None);
        }
        let message =
            format!("Gherkin has no language `{code}`; `cucumber --i18n-languages` lists them");
        problem = Some(Problem::new(line, message));
    }

    // Early Cucumber took the language from its command line.
    let first = lines.iter().find(|line| line.shape == Shape::Text);
    let english = Language::english();
    let Some(first) = first.filter(|first| english.keyword(first.text).is_none()) else {
        return (english, problem);
    };
    let heads = |language: &&Language| {
        language
            .exact_keyword(first.text)
            .is_some_and(|keyword| !keyword.role.is_step())
    };
    let language = Language::all()
        .iter()
        .filter(heads)
        .chain([english])
        .max_by_key(|language| count_keywords(language, lines));
    match language.filter(|language| language.code != english.code) {
        Some(language) => {
            let message = format!(
                "this is not English; start the file with `# language: {}`",
                language.code
            );
            (
                language,
                problem.or(Some(Problem::new(first.number, message))),
            )
        }
        None => (english, problem),
    }
}

/// Nested steps are in the language of the calling feature, which is not known here.
pub(super) fn of_steps(lines: &[Line]) -> &'static Language {
    let english = Language::english();
    if lines
        .iter()
        .any(|line| english.keyword(line.text).is_some())
    {
        return english;
    }
    Language::all()
        .iter()
        .rev()
        .max_by_key(|language| count_keywords(language, lines))
        .unwrap_or(english)
}

fn count_keywords(language: &Language, lines: &[Line]) -> usize {
    lines
        .iter()
        .filter_map(|line| language.exact_keyword(line.text))
        .count()
}
