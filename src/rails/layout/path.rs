//! What the path of a file says in any repository.

pub fn is_feature(path: &str) -> bool {
    path.ends_with(".feature")
}

/// Whether RSpec or Minitest would run a file of this name.
pub fn holds_examples(path: &str) -> bool {
    path.ends_with("_spec.rb") || path.ends_with("_test.rb")
}

pub fn file_name(path: &str) -> &str {
    &path[path
        .bytes()
        .rposition(|byte| byte == b'/')
        .map_or(0, |slash| slash + 1)..]
}

/// The folder of `path`, with its final slash.
pub fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// `path` without any of its extensions.
pub fn stem(path: &str) -> &str {
    &path[..file_name(path)
        .find('.')
        .map_or(path.len(), |dot| folder(path).len() + dot)]
}

pub fn is_template(path: &str) -> bool {
    [".erb", ".haml", ".slim", ".rhtml"]
        .iter()
        .any(|extension| path.ends_with(extension))
}

/// ERB makes any kind of text, so it must say `html` or name no format. Haml and Slim make HTML unless they
/// say otherwise.
pub fn is_html_view(path: &str) -> bool {
    const OTHER_FORMATS: [&str; 9] = [
        "js", "json", "xml", "text", "atom", "rss", "svg", "jst", "pdf",
    ];
    let mut formats = file_name(path)
        .split('.')
        .skip(1)
        .filter(|it| !["erb", "haml", "slim", "rhtml"].contains(it));
    let is_other = |format| path.ends_with(".erb") || OTHER_FORMATS.contains(&format);
    is_template(path)
        && (formats.clone().any(|it| it.starts_with("html")) || !formats.any(is_other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_templates_that_make_html_are_html_views() {
        assert!(
            [
                "a.html.erb",
                "a.de.html.erb",
                "_a.erb",
                "a.haml",
                "a.mobile.haml"
            ]
            .into_iter()
            .all(is_html_view)
        );
        assert!(
            !["a.js.erb", "a.svg.erb", "a.pdf.haml", "a.json.jbuilder"]
                .into_iter()
                .any(is_html_view)
        );
    }
}
